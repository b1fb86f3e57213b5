"""What a test of a real program is. Each file in `suites/` gives some."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from scripts import witness
from scripts.witness import Command, RunError

SCENARIOS = Path(__file__).resolve().parent / "scenarios"


class Skip(Exception):
    """The case cannot run on this machine, for the reason given."""


@dataclass(frozen=True)
class Setting:
    conda: Path
    library: Path


@dataclass(frozen=True)
class Case:
    name: str
    #: Raises `RunError` to fail, or `Skip`.
    check: Callable[[], None]


def scenario(name: str, command: Command) -> Case:
    """A scenario ends by printing "ok", since a loop that stops early also exits with 0."""

    def check() -> None:
        program = Path(command.argv[0])
        if program.parent == Path("/usr/bin") and not program.exists():
            raise Skip(f"{program} is not installed")
        output = witness.run(command)
        if output.split()[-1:] != ["ok"]:
            raise RunError(f"the scenario did not reach its end\n{output}")

    return Case(name, check)
