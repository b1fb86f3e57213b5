"""Passes Python objects to a worker and back, and reports from a tick and a precise timer.

A worker's callbacks hold the GIL like any Python code. It adds a second loop, not a
second interpreter.
"""

from typing import Any

from uvite import ffi, lib

from event_loop import Loop, check

# A message is only a pointer, so something must keep its object until it is read.
in_flight: set[Any] = set()


def send(channel: Any, value: object) -> None:
    message = ffi.new_handle(value)
    in_flight.add(message)
    check(lib.uvite_channel_send(channel, message))


def take(message: Any) -> Any:
    value = ffi.from_handle(message)
    in_flight.remove(message)
    return value


# These two run on the worker's thread, so they must not go through the parent's Loop.
def shout(channel: Any, status: int, message: Any) -> None:
    if status == 0:
        send(channel, take(message).upper())


def start(channel: Any, _argument: Any) -> None:
    check(lib.uvite_channel_read_start(channel, on_request))


on_request = ffi.callback("uvite_message_cb", shout)
on_start = ffi.callback("uvite_worker_start_cb", start)
worker = ffi.new("uvite_worker_t *")
timer = ffi.new("uvite_hrtimer_t *")

with Loop() as loop:

    @loop.callback("uvite_task_cb")
    def print_reply(message: Any) -> None:
        print(take(message))

    @loop.callback("uvite_message_cb")
    def on_reply(_channel: Any, status: int, message: Any) -> None:
        if status == 0:
            check(lib.uvite_next_tick(loop.pointer, print_reply, message))

    @loop.callback("uvite_hrtimer_cb")
    def on_timer(_timer: Any) -> None:
        print("250 microseconds later")

    @loop.callback("uvite_worker_exit_cb")
    def on_exit(_worker: Any, status: int) -> None:
        print("exited with", status)
        if status == 0:
            check(lib.uvite_hrtimer_start(timer, on_timer, 250_000, 0))

    check(lib.uvite_hrtimer_init(loop.pointer, timer))
    options = ffi.new("uvite_worker_options_t *", {"start_cb": on_start})
    options.exit_cb = on_exit
    check(lib.uvite_worker_start(loop.pointer, worker, options))
    try:
        parent = ffi.cast("uvite_channel_t *", worker)
        check(lib.uvite_channel_read_start(parent, on_reply))
        for word in ("one", "two"):
            send(parent, word)
        lib.uvite_worker_stop(worker)
        loop.run()
    finally:
        loop.close(worker)
        loop.close(timer)
