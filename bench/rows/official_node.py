"""An official Node.js on its built-in libuv and under `uvite run`, and what `--report` costs it."""

from collections.abc import Iterator

from bench.model import Row, Setting
from bench.rows.node import LENGTH, arguments
from scripts import official_node
from scripts.official_node import under_uvite
from scripts.witness import Command

#: Its built-in libuv is 1.52.1.
MAJOR = 26
WORKLOADS = ("fs-alone", "crypto", "spawn", "http-1", "http-50")


def rows(setting: Setting) -> Iterator[Row]:
    if not official_node.IS_AVAILABLE:
        return
    node = official_node.install(MAJOR, setting.conda)
    for workload in WORKLOADS:
        argv = [node, *arguments(workload)]
        built_in = Command(argv, node, preload=False)
        ours = under_uvite(setting.ours, *argv)
        yield Row(f"official-node/{workload}", built_in, ours, length=LENGTH)

    # Both sides of this row are on uvite: without the report, and with it.
    server = [node, *arguments("http-50")]
    plain = under_uvite(setting.ours, *server)
    watched = under_uvite(setting.ours, "--report", *server)
    yield Row("official-node/report-cost", plain, watched, target=0.95, length=LENGTH)
