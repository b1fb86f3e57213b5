"""uvloop and luv from conda-forge."""

from collections.abc import Iterator
from dataclasses import replace

from bench.model import BENCH, Row, Setting


def rows(setting: Setting) -> Iterator[Row]:
    python = (setting.conda / "bin/python", BENCH / "programs/uvloop_rows.py")
    for workload in ("timers", "executor", "tcp-echo"):
        # The scheduler takes some 0.1 s to forget the start of the pool's threads.
        length = 5 if workload == "tcp-echo" else 1
        yield Row(f"uvloop/{workload}", *setting.both(*python, workload), length=length)
    stock, ours = (
        replace(side, processes=2) for side in setting.both(*python, "round-trip")
    )
    yield Row("uvloop/round-trip", stock, ours)
    lua = (setting.conda / "bin/luajit", BENCH / "programs/luv_rows.lua")
    for workload in ("timers", "stat", "tcp-echo"):
        yield Row(f"luv/{workload}", *setting.both(*lua, workload))
