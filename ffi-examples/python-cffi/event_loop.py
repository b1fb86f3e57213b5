"""A loop that avoids the traps of calling libuv from Python. The examples share it."""

import signal
from collections.abc import Callable
from typing import Any, NoReturn, Self

from uvite import ffi, lib


def check(status: int) -> int:
    if status < 0:
        raise OSError(-status, ffi.string(lib.uv_strerror(status)).decode())
    return status


class Loop:
    def __init__(self) -> None:
        self.pointer = ffi.new("uv_loop_t *")
        check(lib.uv_loop_init(self.pointer))
        self._handles: set[Any] = set()
        self._callbacks: list[Any] = []
        self._error: BaseException | None = None
        self._on_close = self.callback("uv_close_cb")(self._handles.discard)

        # Python runs its own signal handlers only between bytecodes, so Ctrl-C would do
        # nothing while uv_run sleeps. The loop has to watch for the signal itself.
        watcher = self.handle("signal")
        on_signal = self.callback("uv_signal_cb")(_interrupt)
        check(lib.uv_signal_start(watcher, on_signal, signal.SIGINT))
        lib.uv_unref(ffi.cast("uv_handle_t *", watcher))

    def handle(self, kind: str, *arguments: Any) -> Any:
        """Python frees what it has no reference to, even while C still points to it.
        So the loop keeps each handle until its close callback."""
        handle = ffi.new(f"uv_{kind}_t *")
        check(getattr(lib, f"uv_{kind}_init")(self.pointer, handle, *arguments))
        self._handles.add(handle)
        return handle

    def callback(self, c_type: str) -> Callable[[Callable[..., object]], Any]:
        """A decorator. The loop keeps the callback alive, so make each one once."""

        def wrap(function: Callable[..., object]) -> Any:
            self._callbacks.append(ffi.callback(c_type, function, onerror=self._stop))
            return self._callbacks[-1]

        return wrap

    def close(self, handle: Any) -> None:
        handle = ffi.cast("uv_handle_t *", handle)
        if not lib.uv_is_closing(handle):
            lib.uv_close(handle, self._on_close)

    def run(self) -> None:
        lib.uv_run(self.pointer, lib.UV_RUN_DEFAULT)
        error, self._error = self._error, None
        if error is not None:
            raise error

    def _stop(self, _type: object, error: BaseException, _traceback: object) -> None:
        """An exception cannot pass through C: cffi would print it and carry on.
        This saves it and stops the loop, and `run` raises it."""
        self._error = self._error or error
        lib.uv_stop(self.pointer)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_exception: object) -> None:
        """Closing is asynchronous: close every handle, run their callbacks, then the loop."""
        for handle in self._handles:
            self.close(handle)
        while lib.uv_run(self.pointer, lib.UV_RUN_DEFAULT):
            pass
        check(lib.uv_loop_close(self.pointer))
        # Closing the watcher left SIGINT at the system's default.
        signal.signal(signal.SIGINT, signal.default_int_handler)
        if self._error is not None:
            raise self._error


def _interrupt(_watcher: Any, _number: int) -> NoReturn:
    raise KeyboardInterrupt
