"""luv on LuaJIT, from conda-forge."""

from collections.abc import Iterator

from scripts.witness import Command
from tests.programs.case import SCENARIOS, Case, Setting, scenario

PROCESSES = {"timers": 1, "tcp": 1, "files": 1, "work": 1, "spawn": 2}


def cases(setting: Setting) -> Iterator[Case]:
    lua = [str(setting.conda / "bin/luajit"), str(SCENARIOS / "luv.lua")]
    for name, processes in PROCESSES.items():
        yield scenario(
            f"luv/{name}", Command([*lua, name], setting.library, processes=processes)
        )
