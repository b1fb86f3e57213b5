"""The proof of which library ran must fail whenever it was not ours."""

from collections.abc import Iterator

from scripts import witness
from scripts.witness import Command, RunError
from tests.programs.case import Case, Setting

BARE_CHILD = """require('child_process').execFileSync(
    process.execPath, ['-e', '0'], { env: {} })"""


def refused(name: str, command: Command, complaint: str) -> Case:
    def check() -> None:
        try:
            witness.run(command)
        except RunError as error:
            if complaint not in str(error):
                raise
        else:
            raise RunError("the proof was accepted")

    return Case(f"proof/{name}", check)


def cases(setting: Setting) -> Iterator[Case]:
    node = str(setting.conda / "bin/node")
    on_stock = Command([node, "-e", "0"], setting.library, preload=False)
    yield refused("another-library", on_stock, "ran on")
    yield refused("merely-mapped", Command(["true"], setting.library), "in 0 processes")
    parent_only = Command([node, "-e", BARE_CHILD], setting.library, processes=2)
    yield refused("lost-in-a-child", parent_only, "in 1 processes")
