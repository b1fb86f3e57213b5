"""What a row of the benchmark is. Each file in `rows/` gives some."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from scripts.witness import Command

BENCH = Path(__file__).resolve().parent


@dataclass(frozen=True)
class Setting:
    conda: Path
    ours: Path

    @property
    def stock(self) -> Path:
        return self.conda / "lib/libuv.so.1"

    def both(self, *argv: str | Path) -> tuple[Command, Command]:
        """One program, on stock and on ours."""
        return Command(argv, self.stock), Command(argv, self.ours)


@dataclass(frozen=True)
class Row:
    """Each command gets the seconds to measure as its last argument, and prints
    a line of JSON: `operations`, `wall_ns`, `cpu_ns`, and for round trips
    `p50_ns` and `p99_ns`. A row with a `limit` prints `amount` instead."""

    name: str
    stock: Command
    ours: Command
    #: The same work with no library in the way.
    floor: Command | None = None
    #: As `floor`, with what libuv's API adds to the work.
    contract_floor: Command | None = None
    #: The floor runs on one core, and its time is as if shared perfectly among this many.
    floor_cores: int = 1
    #: Ours is to be within 5% of the floor.
    hugs_floor: bool = False
    #: How many times as fast as stock ours is to be.
    target: float = 1
    #: How many times less CPU ours is to use.
    cpu_target: float = 1
    #: The longest that an operation of ours may take.
    most_ns: float | None = None
    #: The geometric mean that the row counts in.
    suite: str | None = None
    #: Rows of one kind of work are averaged first, and count as one in the mean.
    kind: str | None = None
    #: Events come at a set pace, so "time" is an event's median delay.
    paced: bool = False
    #: Multiplies the time measured.
    length: float = 1
    #: A run takes seconds, so by default the row is run under one condition only.
    slow: bool = False
    #: The largest amount allowed, given stock's.
    limit: Callable[[float], float] | None = None
