"""Neovim from conda-forge, and Debian's, which was built against an older libuv."""

from collections.abc import Iterator
from pathlib import Path

from scripts.witness import Command
from tests.programs.case import SCENARIOS, Case, Setting, scenario

PROCESSES = {"jobs": 1, "terminal": 1, "rpc": 2}


def cases(setting: Setting) -> Iterator[Case]:
    for label, prefix in (("neovim", setting.conda), ("debian-neovim", Path("/usr"))):
        for name, processes in PROCESSES.items():
            start = "lua dofile(vim.env.SCRIPT)"
            argv = [
                str(prefix / "bin/nvim"),
                "--clean",
                "--headless",
                "-n",
                "-c",
                start,
            ]
            environment = {"SCRIPT": str(SCENARIOS / "neovim.lua"), "SCENARIO": name}
            command = Command(
                argv, setting.library, processes=processes, environment=environment
            )
            yield scenario(f"{label}/{name}", command)
