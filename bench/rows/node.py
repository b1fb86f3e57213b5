"""Unmodified Node.js from conda-forge."""

import os
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from bench.model import BENCH, Row, Setting
from scripts.witness import compile_c

WORKLOADS = (
    "fs-alone",
    "fs-many",
    "zlib",
    "crypto",
    "spawn",
    "worker-messages",
    "http-1",
    "http-50",
)
#: The compiler needs a longer warm-up than C does.
LENGTH = 3


def arguments(workload: str) -> list[str | Path]:
    """What to give any `node` so that it runs a workload."""
    client = compile_c("http_client", [BENCH / "programs/http_client.c"])
    return [BENCH / "programs/node.js", client, workload]


def rows(setting: Setting) -> Iterator[Row]:
    source = BENCH / "programs/no_waiting.c"
    flags = ("-shared", "-fPIC", f"-I{setting.conda}/include", "-ldl")
    no_waiting = compile_c("no_waiting.so", [source], *flags)
    for workload in WORKLOADS:
        stock, ours = setting.both(setting.conda / "bin/node", *arguments(workload))
        yield Row(
            f"node/{workload}",
            stock,
            ours,
            floor=replace(ours, shims=[no_waiting]),
            floor_cores=len(os.sched_getaffinity(0)) if workload == "fs-many" else 1,
            suite="Node.js",
            length=LENGTH,
        )
