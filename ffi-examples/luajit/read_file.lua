-- read_file.lua PATH: copies a file to standard output, without blocking the loop.
--
-- The pool does the reading, and Lua is called on the thread of the loop, as it must be: a Lua
-- state belongs to one thread. So never give uv_queue_work a Lua function as its work.

package.path = arg[0]:gsub("[^/]*$", "?.lua;", 1) .. package.path
local loop = require "event_loop"
local ffi, lib = require "ffi", require("uvite").lib

-- The request and the memory that it reads into must live until its callback.
local request = ffi.new "uv_fs_t"
local memory = ffi.new "char[65536]"
local resume, on_done

-- Starts a request, and sleeps until its callback.
local function wait_for(start, ...)
  local arguments = { ... }
  table.insert(arguments, on_done)
  loop.check(start(loop.pointer, request, unpack(arguments)))
  coroutine.yield()
  lib.uv_fs_req_cleanup(request)
  return loop.check(request.result)
end

resume = coroutine.wrap(function()
  local buffer = ffi.new("uv_buf_t", memory, ffi.sizeof(memory))
  local file = wait_for(lib.uv_fs_open, arg[1], lib.UV_FS_O_RDONLY, 0)
  repeat
    local length = wait_for(lib.uv_fs_read, file, buffer, 1, -1)
    io.write(ffi.string(memory, length))
  until length == 0
  wait_for(lib.uv_fs_close, file)
end)
on_done = loop.callback("uv_fs_cb", resume)

resume()
loop.run()
loop.finish()
