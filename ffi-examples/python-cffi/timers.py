"""A repeating timer, whose callback raises an exception that the program catches."""

from itertools import count
from typing import Any

from uvite import lib

from event_loop import Loop, check

ticks = count(1)

with Loop() as loop:

    @loop.callback("uv_timer_cb")
    def on_tick(_timer: Any) -> None:
        tick = next(ticks)
        print("tick", tick)
        if tick == 3:
            raise RuntimeError("enough")

    check(lib.uv_timer_start(loop.handle("timer"), on_tick, 10, 10))
    try:
        loop.run()
    except RuntimeError as error:
        print("caught:", error)
print("closed")
