-- Pumps standard input to standard output, which are pipes, and then reports through each task queue.

package.path = arg[0]:gsub("[^/]*$", "?.lua;", 1) .. package.path
local loop = require "event_loop"
local uvite = require "uvite"
local ffi, lib = uvite.ffi, uvite.lib

local function stream(descriptor)
  local pipe = loop.handle("pipe", 0)
  loop.check(lib.uv_pipe_open(pipe, descriptor))
  return ffi.cast("uv_stream_t *", pipe)
end

local function printing(text)
  return loop.callback("uvite_task_cb", function() print(text) end)
end

local on_end = loop.callback("uvite_pump_cb", function(pump, status)
  loop.check(status)
  -- `print` cannot wait for a pipe that does not block.
  loop.check(lib.uv_stream_set_blocking(pump.sink, 1))
  print("\npumped " .. tonumber(pump.bytes) .. " bytes")
  loop.check(lib.uvite_set_immediate(loop.pointer, printing "immediate", nil))
  loop.check(lib.uvite_queue_microtask(loop.pointer, printing "microtask", nil))
  loop.check(lib.uvite_next_tick(loop.pointer, printing "tick", nil))
end)

-- A global, so that the collector leaves it alone while the loop runs.
PUMP = ffi.new "uvite_pump_t"
loop.check(lib.uvite_pump_start(PUMP, stream(0), stream(1), lib.UVITE_PUMP_KEEP_OPEN, on_end))
loop.run()
loop.finish()
