-- Echoes TCP on a free port of loopback, until Ctrl-C.
-- A connection does not read while it writes, so a slow client costs one buffer.

package.path = arg[0]:gsub("[^/]*$", "?.lua;", 1) .. package.path
local loop = require "event_loop"
local ffi, lib = require "ffi", require("uvite").lib

local Connection = ffi.typeof "struct { uv_write_t request; uv_buf_t filled; char memory[65536]; }"
local connections = {}
local on_alloc, on_read, on_written

local function read_or_close(stream, status)
  if status < 0 or lib.uv_read_start(stream, on_alloc, on_read) < 0 then
    loop.close(stream)
    connections[loop.key(stream)] = nil
  end
end

local on_connection = loop.callback("uv_connection_cb", function(listener, status)
  if status == 0 then
    local stream = ffi.cast("uv_stream_t *", loop.handle "tcp")
    connections[loop.key(stream)] = Connection()
    read_or_close(stream, lib.uv_accept(listener, stream))
  end
end)

on_alloc = loop.callback("uv_alloc_cb", function(handle, _, buffer)
  local memory = connections[loop.key(handle)].memory
  buffer.base, buffer.len = memory, ffi.sizeof(memory)
end)

on_read = loop.callback("uv_read_cb", function(stream, status)
  if status > 0 then
    local it = connections[loop.key(stream)]
    it.filled.base, it.filled.len = it.memory, status
    lib.uv_read_stop(stream)
    status = lib.uv_write(it.request, stream, it.filled, 1, on_written)
  end
  if status < 0 then
    read_or_close(stream, status)
  end
end)

on_written = loop.callback("uv_write_cb", function(request, status)
  read_or_close(request.handle, status)
end)

local address = ffi.new "struct sockaddr_in"
local any_address = ffi.cast("struct sockaddr *", address)
local server = loop.handle "tcp"
loop.check(lib.uv_ip4_addr("127.0.0.1", 0, address))
loop.check(lib.uv_tcp_bind(server, any_address, 0))
loop.check(lib.uv_listen(ffi.cast("uv_stream_t *", server), 128, on_connection))
loop.check(lib.uv_tcp_getsockname(server, any_address, ffi.new("int[1]", ffi.sizeof(address))))
print("listening on port " .. lib.ntohs(address.sin_port))
io.flush()

local _, message = pcall(loop.run)
print(message)
loop.finish()
print "closed"
