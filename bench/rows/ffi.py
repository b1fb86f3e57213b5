"""Python's cffi and LuaJIT's FFI, calling the library as `ffi-examples/` does."""

from collections.abc import Iterator

from bench.model import BENCH, Row, Setting

HEADER = BENCH.parent / "include/uvite/ffi.h"
PROGRAMS = {"cffi": ("python", "cffi_rows.py"), "luajit": ("luajit", "luajit_rows.lua")}


def rows(setting: Setting) -> Iterator[Row]:
    for name, (interpreter, script) in PROGRAMS.items():
        program = (setting.conda / "bin" / interpreter, BENCH / "programs" / script)
        for workload in ("timers", "stat"):
            yield Row(f"{name}/{workload}", *setting.both(*program, HEADER, workload))
