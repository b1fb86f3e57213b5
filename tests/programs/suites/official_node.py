"""The official Node.js builds, taken over by `uvite run`."""

from collections.abc import Iterator
from pathlib import Path

from scripts import official_node
from scripts.official_node import under_uvite, uvite_near
from scripts.witness import compile_c
from tests.programs.case import SCENARIOS, Case, Setting, scenario
from tests.programs.suites.node import PROCESSES

OWN = SCENARIOS / "official_node"


def arguments(setting: Setting, name: str, node: Path) -> list[str | Path]:
    if name == "addon":
        headers = f"-I{node.parents[1]}/include/node"
        addon = f"addon-{node.parents[1].name}.node"
        built = compile_c(addon, [OWN / "addon.c"], headers, "-shared", "-fPIC")
        return [OWN / "addon.js", built]
    if name == "command":
        return [
            OWN / "command.js",
            uvite_near(setting.library),
            setting.conda / "bin/npm",
        ]
    return [SCENARIOS / f"node/{name}.js"]


def case(setting: Setting, major: int, name: str) -> Case:
    def check() -> None:
        node = official_node.install(major, setting.conda)
        argv = [node, *arguments(setting, name, node)]
        processes = PROCESSES.get(name, 1)
        scenario(name, under_uvite(setting.library, *argv, processes=processes)).check()

    return Case(f"official-node-{major}/{name}", check)


def cases(setting: Setting) -> Iterator[Case]:
    if official_node.IS_AVAILABLE:
        for major in official_node.RELEASES:
            for name in (*PROCESSES, "addon", "command"):
                yield case(setting, major, name)
