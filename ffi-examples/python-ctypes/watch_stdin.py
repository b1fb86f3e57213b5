"""Waits with uv_poll until a pipe or terminal on standard input has data, and counts it."""

import os
from ctypes import c_int, c_void_p

from libuv import UV_READABLE, Loop, check, lib

total = 0

with Loop() as loop:

    @loop.callback(c_void_p, c_int, c_int)
    def on_readable(watcher: int, status: int, _events: int) -> None:
        global total
        check(status)
        if data := os.read(0, 65536):
            total += len(data)
        else:
            loop.close(watcher)

    check(lib.uv_poll_start(loop.handle("poll", 0), UV_READABLE, on_readable))
    loop.run()
print("read", total, "bytes")
