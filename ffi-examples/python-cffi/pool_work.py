"""Hashes on the pool's threads.

A work callback holds the GIL like any Python code, so pure Python gains nothing there.
Work runs in parallel only inside calls that release the GIL, as hashlib's do.
"""

import hashlib
from concurrent.futures import Future
from typing import Any

from uvite import ffi, lib

from event_loop import Loop, check

jobs = {ffi.new("uv_work_t *"): (word, Future[bytes]()) for word in (b"one", b"two")}

with Loop() as loop:

    @loop.callback("uv_work_cb")
    def on_pool_thread(request: Any) -> None:
        # Only uv_async_send may touch the loop from here, so an error goes with the job.
        word, key = jobs[request]
        try:
            key.set_result(hashlib.pbkdf2_hmac("sha256", word, b"salt", 10_000))
        except ValueError as error:
            key.set_exception(error)

    @loop.callback("uv_after_work_cb")
    def on_loop_thread(request: Any, status: int) -> None:
        check(status)
        word, key = jobs[request]
        print(word.decode(), key.result().hex())

    for job in jobs:
        check(lib.uv_queue_work(loop.pointer, job, on_pool_thread, on_loop_thread))
    loop.run()
