"""uvite for Python: `lib` has all of uv.h and uvite.h, and `ffi` makes their types."""

from pathlib import Path
from typing import Any

import cffi

__all__ = ["ffi", "lib"]

_PACKAGE = Path(__file__).parent

ffi: Any = cffi.FFI()
ffi.cdef((_PACKAGE / "ffi.h").read_text(encoding="utf-8"))
# The pool's threads run the library's code until the process ends, so it must stay loaded.
lib: Any = ffi.dlopen(str(_PACKAGE / "libuv.so.1"), ffi.RTLD_NOW | ffi.RTLD_NODELETE)
