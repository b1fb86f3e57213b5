"""The rows of `bench/c`. One that is not named here is to be no slower than stock."""

import subprocess
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TypeVar

from bench.model import BENCH, Row, Setting
from scripts.witness import Command, compile_c

MIB = 1 << 20
KERNEL_BOUND = "bound by the kernel"

# Each table is keyed by how a row's name begins, and the first match counts.
KINDS_AND_TARGETS: dict[str, tuple[str, float]] = {
    "timer/": ("timers", 3),
    "pool/round-trip": ("pool round trip", 20),
    "pool/in-flight": ("pool, hundreds in flight", 2),
    "async/one-thread": ("async", 3),
    "async/among": ("async", 30),
    "async/two-loops": ("async", 15),
    "file/open-to-close": ("file calls one at a time", 15),
    "file/stat": ("file calls one at a time", 15),
    "file/write": ("file calls one at a time", 15),
    "file/in-flight": ("file calls, tens in flight", 1.5),
    "poll/restart": ("uv_poll with a restart", 2.5),
    "poll/stop-start": ("uv_poll with a restart", 2.5),
    "spawn/small": ("spawn", 1.2),
    "spawn/500MiB": ("spawn", 15),
    "udp/round-trip": ("socket round trip", 4),
    "tcp/round-trip": ("socket round trip", 4),
    "pipe/round-trip": ("socket round trip", 4),
    "loop/empty-turn": (KERNEL_BOUND, 1),
    "tcp/": (KERNEL_BOUND, 1),
    "pipe/": (KERNEL_BOUND, 1),
    "udp/": (KERNEL_BOUND, 1),
}
SHARED_FLOORS = {"spawn/": "floor/spawn"}
LIMITS: dict[str, Callable[[float], float]] = {
    "memory/allocations/": lambda _: 0,
    "memory/resident/": lambda stock: stock * 1.05 + MIB,
}
# A 99th percentile takes more than a hundred events.
LENGTHS = {
    "call/": 0.2,
    "light/pool/1ms": 4,
    "light/async/1ms": 4,
    "light/socket/1ms": 4,
}
SLOW = ("/1000000", "/500MiB", "/queued-writes", "/behind-slow-jobs")

Value = TypeVar("Value")


def look_up(table: dict[str, Value], name: str) -> Value | None:
    return next((table[start] for start in table if name.startswith(start)), None)


def build(setting: Setting) -> Path:
    """Against stock's headers, as a program that is to get ours as a drop-in."""
    return compile_c(
        "bench",
        sorted((BENCH / "c").glob("*.[ch]")),
        f"-I{setting.conda}/include",
        f"-Wl,-rpath,{setting.stock.parent}",
        setting.stock,
        "-pthread",
        "-ldl",
    )


def stripped_size(library: Path) -> Command:
    script = """strip -o copy "$0" && printf '{"amount": %d}' "$(wc -c < copy)" """
    return Command(["sh", "-c", script, library], library=None)


def rows(setting: Setting) -> Iterator[Row]:
    program = build(setting)
    names = subprocess.check_output([program], text=True).split()
    for name in names:
        if name.startswith(("floor/", "contract/")):
            continue
        kind, target = look_up(KINDS_AND_TARGETS, name) or (None, 1)
        floor, contract_floor = (
            Command([program, bare], library=None) if bare in names else None
            for bare in (
                look_up(SHARED_FLOORS, name) or f"floor/{name}",
                f"contract/{name}",
            )
        )
        yield Row(
            name,
            *setting.both(program, name),
            floor=floor,
            contract_floor=contract_floor,
            hugs_floor=kind == KERNEL_BOUND,
            target=target,
            suite="C" if kind else None,
            kind=kind,
            paced=name.startswith("light/"),
            length=2 if name.endswith("/10ms") else look_up(LENGTHS, name) or 1,
            slow=name.endswith(SLOW),
            limit=look_up(LIMITS, name),
        )
    yield Row(
        "memory/stripped-library",
        stripped_size(setting.stock),
        stripped_size(setting.ours),
        limit=lambda _: MIB,
    )
