"""Unmodified Node.js from conda-forge."""

from collections.abc import Iterator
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
LENGTH = 2


def arguments(workload: str) -> list[str | Path]:
    """What to give any `node` so that it runs a workload."""
    client = compile_c("http_client", [BENCH / "programs/http_client.c"])
    return [BENCH / "programs/node.js", client, workload]


def rows(setting: Setting) -> Iterator[Row]:
    for workload in WORKLOADS:
        commands = setting.both(setting.conda / "bin/node", *arguments(workload))
        yield Row(f"node/{workload}", *commands, suite="Node.js", length=LENGTH)
