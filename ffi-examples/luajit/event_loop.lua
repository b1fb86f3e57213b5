-- A loop that avoids the traps of calling libuv from LuaJIT. The examples share it.

local uvite = require "uvite"
local ffi, lib = uvite.ffi, uvite.lib

local loop = { pointer = lib.uv_default_loop() }
local handles = {}
local failure

function loop.check(status)
  if status < 0 then
    error(ffi.string(lib.uv_strerror(status)), 0)
  end
  return tonumber(status)
end

-- Two pointers to one address are different keys in a table, so the key is the number.
function loop.key(pointer)
  return tonumber(ffi.cast("uintptr_t", ffi.cast("void *", pointer)))
end

-- The collector frees what Lua has no reference to, even while C still points to it.
-- So the loop keeps each handle until its close callback.
function loop.handle(kind, ...)
  local handle = ffi.new("uv_" .. kind .. "_t")
  loop.check(lib["uv_" .. kind .. "_init"](loop.pointer, handle, ...))
  handles[loop.key(handle)] = handle
  return handle
end

-- Callbacks are never collected and there is room for few, so make each one once.
-- An error must not unwind through the loop: this stops it, and `run` raises the error.
function loop.callback(c_type, action)
  return ffi.cast(c_type, function(...)
    local ok, message = pcall(action, ...)
    if not ok then
      failure = failure or message
      lib.uv_stop(loop.pointer)
    end
  end)
end

local on_close = loop.callback("uv_close_cb", function(handle)
  handles[loop.key(handle)] = nil
end)

function loop.close(handle)
  handle = ffi.cast("uv_handle_t *", handle)
  if lib.uv_is_closing(handle) == 0 then
    lib.uv_close(handle, on_close)
  end
end

function loop.run()
  lib.uv_run(loop.pointer, lib.UV_RUN_DEFAULT)
  local message = failure
  failure = nil
  if message then
    error(message, 0)
  end
end

-- A callback entered from compiled code ends the process with "bad callback".
-- So a function that calls uv_run or uv_walk must stay interpreted.
jit.off(loop.run)

-- Closing is asynchronous: close every handle, run their callbacks, then close the loop.
function loop.finish()
  for _, handle in pairs(handles) do
    loop.close(handle)
  end
  loop.run()
  loop.check(lib.uv_loop_close(loop.pointer))
end

local function on_signal(number, action)
  local watcher = loop.handle "signal"
  loop.check(lib.uv_signal_start(watcher, loop.callback("uv_signal_cb", action), number))
  lib.uv_unref(ffi.cast("uv_handle_t *", watcher))
end

-- luajit's own handler for Ctrl-C only acts when Lua next runs, not while uv_run sleeps.
on_signal(lib.SIGINT, function() error("interrupted", 0) end)
-- By default, writing to a peer that has gone would end the process.
on_signal(lib.SIGPIPE, function() end)

return loop
