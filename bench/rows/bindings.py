"""uvloop and luv from conda-forge."""

from collections.abc import Iterator

from bench.model import BENCH, Row, Setting


def rows(setting: Setting) -> Iterator[Row]:
    python = (setting.conda / "bin/python", BENCH / "programs/uvloop_rows.py")
    for workload in ("timers", "executor", "tcp-echo", "round-trip"):
        yield Row(f"uvloop/{workload}", *setting.both(*python, workload))
    lua = (setting.conda / "bin/luajit", BENCH / "programs/luv_rows.lua")
    for workload in ("timers", "stat", "tcp-echo"):
        yield Row(f"luv/{workload}", *setting.both(*lua, workload))
