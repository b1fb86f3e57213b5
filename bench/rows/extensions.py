"""The rows of `bench/extensions`: uvite.h against the same thing by hand on stock."""

import subprocess
from collections.abc import Iterator
from pathlib import Path

from bench.model import BENCH, Row, Setting
from scripts.witness import Command, compile_c

FOLDER = BENCH / "extensions"
SHARED = [
    *(BENCH / "c" / name for name in ("main.c", "timing.c", "fixtures.c", "bench.h")),
    FOLDER / "rows.c",
    FOLDER / "workloads.h",
]


def build(name: str, headers: Path, library: Path) -> Path:
    sources = [*SHARED, FOLDER / f"{name}.c"]
    return compile_c(name, sources, f"-I{headers}", library, "-pthread")


def rows(setting: Setting) -> Iterator[Row]:
    by_hand = build("by_hand", setting.conda / "include", setting.stock)
    with_uvite = build("with_uvite", BENCH.parent / "include", setting.ours)
    on_stock = {"LD_PRELOAD": str(setting.stock)}
    for name in subprocess.check_output([by_hand], env=on_stock, text=True).split():
        kind = name.split("/")[0]
        yield Row(
            name,
            Command([by_hand, name], setting.stock),
            Command([with_uvite, name], setting.ours),
            target=3 if kind == "channel" else 1,
            cpu_target=2 if kind == "pump" else 1,
            most_ns=15 if kind == "task" else None,
            length=3 if kind == "pump" else 1,
            limit=(lambda _: 0) if kind == "memory" else None,
        )
