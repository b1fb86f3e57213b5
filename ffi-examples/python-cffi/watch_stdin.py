"""Waits with uv_poll until a pipe or terminal on standard input has data, and counts it."""

import os
from typing import Any

from uvite import lib

from event_loop import Loop, check

total = 0

with Loop() as loop:

    @loop.callback("uv_poll_cb")
    def on_readable(watcher: Any, status: int, _events: int) -> None:
        global total
        check(status)
        data = os.read(0, 65536)
        total += len(data)
        if not data:
            loop.close(watcher)

    check(lib.uv_poll_start(loop.handle("poll", 0), lib.UV_READABLE, on_readable))
    loop.run()
print("read", total, "bytes")
