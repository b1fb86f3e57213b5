"""Echoes TCP on a free port of loopback, until Ctrl-C.

A connection does not read while it writes, so a slow client costs one buffer.
"""

from ctypes import POINTER, addressof, byref, c_int, c_size_t, c_ssize_t, c_void_p
from typing import Any

from libuv import UV_WRITE, Buf, Loop, allocate, check, lib

BUFFER_SIZE = 65536
SOCKADDR_IN_SIZE = 16

# A callback gets its handle as a plain address, under which its memory is kept here.
memories: dict[int, Any] = {}
requests: dict[int, Any] = {}

with Loop() as loop:

    def finish(stream: int) -> None:
        loop.close(stream)
        del memories[stream], requests[stream]

    def resume(stream: int, status: int) -> None:
        if status < 0 or lib.uv_read_start(stream, on_alloc, on_read) < 0:
            finish(stream)

    @loop.callback(c_void_p, c_int)
    def on_connection(listener: int, status: int) -> None:
        if status == 0:
            stream = addressof(loop.handle("tcp"))
            memories[stream] = allocate(BUFFER_SIZE)
            requests[stream] = allocate(lib.uv_req_size(UV_WRITE))
            lib.uv_req_set_data(requests[stream], stream)
            resume(stream, lib.uv_accept(listener, stream))

    @loop.callback(c_void_p, c_size_t, POINTER(Buf))
    def on_alloc(stream: int, _suggested_size: int, buffer: Any) -> None:
        buffer[0] = Buf(addressof(memories[stream]), BUFFER_SIZE)

    @loop.callback(c_void_p, c_ssize_t, POINTER(Buf))
    def on_read(stream: int, status: int, buffer: Any) -> None:
        if status > 0:
            lib.uv_read_stop(stream)
            filled = byref(Buf(buffer[0].base, status))
            status = lib.uv_write(requests[stream], stream, filled, 1, on_written)
        if status < 0:
            finish(stream)

    @loop.callback(c_void_p, c_int)
    def on_written(request: int, status: int) -> None:
        resume(lib.uv_req_get_data(request), status)

    address = allocate(SOCKADDR_IN_SIZE)
    server = loop.handle("tcp")
    check(lib.uv_ip4_addr(b"127.0.0.1", 0, address))
    check(lib.uv_tcp_bind(server, address, 0))
    check(lib.uv_listen(server, 128, on_connection))
    check(lib.uv_tcp_getsockname(server, address, byref(c_int(SOCKADDR_IN_SIZE))))
    print("listening on port", int.from_bytes(bytes(address)[2:4], "big"), flush=True)
    try:
        loop.run()
    except KeyboardInterrupt:
        print("interrupted")
print("closed")
