-- Waits with uv_poll until a pipe or terminal on standard input has data, and counts it.

package.path = arg[0]:gsub("[^/]*$", "?.lua;", 1) .. package.path
local loop = require "event_loop"
local ffi, lib = require "ffi", require("uvite").lib

ffi.cdef "ssize_t read(int fd, void *memory, size_t size);"
local memory = ffi.new "char[65536]"
local total = 0

local on_readable = loop.callback("uv_poll_cb", function(watcher, status)
  loop.check(status)
  local length = tonumber(ffi.C.read(0, memory, ffi.sizeof(memory)))
  total = total + loop.check(length < 0 and -ffi.errno() or length)
  if length == 0 then
    loop.close(watcher)
  end
end)

loop.check(lib.uv_poll_start(loop.handle("poll", 0), lib.UV_READABLE, on_readable))
loop.run()
loop.finish()
print("read " .. total .. " bytes")
