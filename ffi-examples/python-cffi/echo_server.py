"""Echoes TCP on a free port of loopback, until Ctrl-C.

A connection does not read while it writes, so a slow client costs one buffer.
"""

from typing import Any

from uvite import ffi, lib

from event_loop import Loop, check


class Connection:
    def __init__(self, tcp: Any) -> None:
        self.stream = ffi.cast("uv_stream_t *", tcp)
        self.request = ffi.new("uv_write_t *")
        self.memory = ffi.new("char[]", 65536)
        self.buffer = ffi.new("uv_buf_t *", (self.memory, 0))


# Pointers are equal when their addresses are, so a callback's argument finds its object.
connections: dict[Any, Connection] = {}

with Loop() as loop:

    def read_or_close(stream: Any, status: int) -> None:
        if status < 0 or lib.uv_read_start(stream, on_alloc, on_read) < 0:
            loop.close(stream)
            del connections[stream]

    @loop.callback("uv_connection_cb")
    def on_connection(listener: Any, status: int) -> None:
        if status == 0:
            connection = Connection(loop.handle("tcp"))
            connections[connection.stream] = connection
            read_or_close(connection.stream, lib.uv_accept(listener, connection.stream))

    @loop.callback("uv_alloc_cb")
    def on_alloc(handle: Any, _suggested_size: int, buffer: Any) -> None:
        memory = connections[handle].memory
        buffer[0] = (memory, len(memory))

    @loop.callback("uv_read_cb")
    def on_read(stream: Any, status: int, _buffer: Any) -> None:
        if status > 0:
            it = connections[stream]
            it.buffer.len = status
            lib.uv_read_stop(stream)
            status = lib.uv_write(it.request, stream, it.buffer, 1, on_written)
        if status < 0:
            read_or_close(stream, status)

    @loop.callback("uv_write_cb")
    def on_written(request: Any, status: int) -> None:
        read_or_close(request.handle, status)

    address = ffi.new("struct sockaddr_in *")
    any_address = ffi.cast("struct sockaddr *", address)
    size = ffi.new("int *", ffi.sizeof(address[0]))
    server = loop.handle("tcp")
    check(lib.uv_ip4_addr(b"127.0.0.1", 0, address))
    check(lib.uv_tcp_bind(server, any_address, 0))
    check(lib.uv_listen(ffi.cast("uv_stream_t *", server), 128, on_connection))
    check(lib.uv_tcp_getsockname(server, any_address, size))
    print("listening on port", lib.ntohs(address.sin_port), flush=True)
    try:
        loop.run()
    except KeyboardInterrupt:
        print("interrupted")
print("closed")
