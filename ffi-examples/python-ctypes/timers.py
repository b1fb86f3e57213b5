"""A repeating timer, whose callback raises an exception that the program catches."""

from ctypes import c_void_p

from libuv import Loop, check, lib

ticks = 0

with Loop() as loop:

    @loop.callback(c_void_p)
    def on_tick(_timer: int) -> None:
        global ticks
        ticks += 1
        print("tick", ticks)
        if ticks == 3:
            raise RuntimeError("enough")

    check(lib.uv_timer_start(loop.handle("timer"), on_tick, 10, 10))
    try:
        loop.run()
    except RuntimeError as error:
        print("caught:", error)
print("closed")
