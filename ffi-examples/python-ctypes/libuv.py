"""libuv through the standard library alone. The examples share it.

ctypes reads no header, so this asks the library for sizes and uses its accessors.
"""

import ctypes
import os
import signal
from collections.abc import Callable
from ctypes import c_char_p, c_int, c_size_t, c_ssize_t, c_uint, c_uint64, c_void_p
from typing import Any, NoReturn, Self

# CDLL releases the GIL during each call, so other threads run while uv_run sleeps.
lib = ctypes.CDLL(os.environ.get("UVITE_PREFIX", "/opt/uvite") + "/lib/libuv.so.1")

HANDLE_TYPES = {"poll": 8, "tcp": 12, "timer": 13, "signal": 16}
UV_WRITE, UV_FS = 3, 6
UV_READABLE = 1
UV_RUN_DEFAULT = 0

# Undeclared, an argument or a result is an int, which would cut a pointer in half.
P = c_void_p
for name, (result, *parameters) in {
    "accept": (c_int, P, P),
    "close": (None, P, P),
    "fs_close": (c_int, P, P, c_int, P),
    "fs_get_result": (c_ssize_t, P),
    "fs_open": (c_int, P, P, c_char_p, c_int, c_int, P),
    "fs_read": (c_int, P, P, c_int, P, c_uint, ctypes.c_int64, P),
    "handle_size": (c_size_t, c_int),
    "is_closing": (c_int, P),
    "loop_size": (c_size_t,),
    "read_start": (c_int, P, P, P),
    "read_stop": (c_int, P),
    "req_get_data": (P, P),
    "req_set_data": (None, P, P),
    "req_size": (c_size_t, c_int),
    "strerror": (c_char_p, c_int),
    "timer_start": (c_int, P, P, c_uint64, c_uint64),
    "write": (c_int, P, P, P, c_uint, P),
}.items():
    getattr(lib, f"uv_{name}").restype = result
    getattr(lib, f"uv_{name}").argtypes = parameters


class Buf(ctypes.Structure):
    _fields_ = (("base", c_void_p), ("len", c_size_t))


def allocate(size: int) -> Any:
    """Memory that is aligned for any of libuv's structs."""
    return (c_uint64 * -(-size // 8))()


def check(status: int) -> int:
    if status < 0:
        raise OSError(-status, lib.uv_strerror(status).decode())
    return status


class Loop:
    def __init__(self) -> None:
        self.memory = allocate(lib.uv_loop_size())
        check(lib.uv_loop_init(self.memory))
        self._handles: dict[int, Any] = {}
        self._callbacks: list[Any] = []
        self._error: BaseException | None = None
        self._on_close = self.callback(P)(self._handles.pop)

        # Python's own handler for Ctrl-C could not run while uv_run sleeps.
        watcher = self.handle("signal")
        on_signal = self.callback(P, c_int)(_interrupt)
        check(lib.uv_signal_start(watcher, on_signal, signal.SIGINT))
        lib.uv_unref(watcher)

    def handle(self, kind: str, *arguments: Any) -> Any:
        """The loop keeps a handle's memory alive until its close callback."""
        handle = allocate(lib.uv_handle_size(HANDLE_TYPES[kind]))
        check(getattr(lib, f"uv_{kind}_init")(self.memory, handle, *arguments))
        self._handles[ctypes.addressof(handle)] = handle
        return handle

    def callback(self, *types: Any) -> Callable[[Callable[..., object]], Any]:
        """A decorator. The loop keeps the callback alive, so make each one once."""

        def wrap(function: Callable[..., object]) -> Any:
            def guarded(*arguments: Any) -> None:
                try:
                    function(*arguments)
                except BaseException as error:  # noqa: BLE001
                    # ctypes would print it and carry on. Now `run` raises it.
                    self._error = self._error or error
                    lib.uv_stop(self.memory)

            self._callbacks.append(ctypes.CFUNCTYPE(None, *types)(guarded))
            return self._callbacks[-1]

        return wrap

    def close(self, handle: Any) -> None:
        if not lib.uv_is_closing(handle):
            lib.uv_close(handle, self._on_close)

    def run(self) -> None:
        lib.uv_run(self.memory, UV_RUN_DEFAULT)
        error, self._error = self._error, None
        if error is not None:
            raise error

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_exception: object) -> None:
        for address in self._handles:
            self.close(address)
        self.run()
        check(lib.uv_loop_close(self.memory))
        signal.signal(signal.SIGINT, signal.default_int_handler)


def _interrupt(_watcher: int, _number: int) -> NoReturn:
    raise KeyboardInterrupt
