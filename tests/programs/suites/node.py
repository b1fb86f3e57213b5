"""Node.js from conda-forge."""

from collections.abc import Iterator

from scripts.witness import Command
from tests.programs.case import SCENARIOS, Case, Setting, scenario

#: How many Node.js processes each scenario has.
PROCESSES = {
    "http": 2,
    "files": 1,
    "children": 4,
    "workers": 1,
    "cluster": 5,
    "signals": 2,
}


def cases(setting: Setting) -> Iterator[Case]:
    for name, processes in PROCESSES.items():
        argv = [setting.conda / "bin/node", SCENARIOS / f"node/{name}.js"]
        yield scenario(
            f"node/{name}", Command(argv, setting.library, processes=processes)
        )
