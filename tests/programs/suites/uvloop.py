"""uvloop from conda-forge. PyPI's wheel has libuv built in."""

from collections.abc import Iterator

from scripts.witness import Command
from tests.programs.case import SCENARIOS, Case, Setting, scenario

PROCESSES = {"tcp": 1, "preexec_fn": 1, "child_loop": 2, "signals_and_threads": 1}


def cases(setting: Setting) -> Iterator[Case]:
    python = [str(setting.conda / "bin/python"), str(SCENARIOS / "on_uvloop.py")]
    for name, processes in PROCESSES.items():
        command = Command([*python, name], setting.library, processes=processes)
        yield scenario(f"uvloop/{name}", command)
