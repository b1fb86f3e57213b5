"""Runs the sides of a row in turn, and compares them."""

import json
import statistics
import time
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace

from bench.model import Row
from bench.ratio import Ratio
from scripts import witness
from scripts.witness import Command

STOCK, OURS, NO_SPIN, FLOOR = "stock", "ours", "no spin", "floor"
CONTRACT_FLOOR = "floor by contract"
TIME, CPU, P99, AMOUNT = "time", "CPU", "p99", "amount"


@dataclass(frozen=True)
class Effort:
    seconds: float
    repeats: int
    #: For how many seconds a row that is in doubt gets more repeats.
    patience: float


@dataclass(frozen=True)
class Result:
    row: Row
    #: By side and figure, a value from each repeat.
    figures: dict[tuple[str, str], list[float]]

    def median(self, side: str, figure: str) -> float | None:
        values = self.figures.get((side, figure))
        return statistics.median(values) if values else None

    def ratio(self, side: str, figure: str, against: str = STOCK) -> Ratio | None:
        """Above 1 if `side` is the better."""
        above, below = (self.figures.get((each, figure)) for each in (against, side))
        return Ratio.of(above, below) if above and below else None


def run_once(row: Row, command: Command, seconds: float) -> dict[str, float]:
    timed = replace(command, argv=[*command.argv, str(seconds * row.length)])
    output = witness.run(timed, timeout=60 + 5 * seconds * row.length)
    printed: dict[str, float] = json.loads(output.splitlines()[-1])
    if row.limit:
        return {AMOUNT: printed["amount"]}
    operations = printed["operations"]
    figures = {
        TIME: printed["p50_ns"] if row.paced else printed["wall_ns"] / operations,
        CPU: printed["cpu_ns"] / operations,
    }
    if "p99_ns" in printed:
        figures[P99] = printed["p99_ns"]
    return figures


def sides_of(row: Row, normal: bool) -> dict[str, Command]:
    sides = {STOCK: row.stock, OURS: row.ours}
    if normal and not row.limit:
        environment = {**row.ours.environment, "UVITE_SPIN": "0"}
        sides[NO_SPIN] = replace(row.ours, environment=environment)
    if normal and row.floor:
        sides[FLOOR] = row.floor
    if normal and row.contract_floor:
        sides[CONTRACT_FLOOR] = row.contract_floor
    return sides


def measure(
    row: Row,
    sides: dict[str, Command],
    effort: Effort,
    is_in_doubt: Callable[[Result], bool],
) -> Result:
    result = Result(row, {})
    order = list(sides)
    for _ in range(1 if row.limit else effort.repeats):
        _repeat(result, sides, order, effort.seconds)
    # No goal depends on these.
    idle = {NO_SPIN} if row.hugs_floor else {NO_SPIN, FLOOR, CONTRACT_FLOOR}
    order = [side for side in order if side not in idle]
    deadline = time.monotonic() + effort.patience
    while time.monotonic() < deadline and is_in_doubt(result):
        _repeat(result, sides, order, effort.seconds)
    return result


def _repeat(
    result: Result, sides: dict[str, Command], order: list[str], seconds: float
) -> None:
    for side in order:
        try:
            figures = run_once(result.row, sides[side], seconds)
        except witness.RunError as error:
            raise witness.RunError(f"on {side}: {error}") from None
        if side == FLOOR:
            figures[TIME] /= result.row.floor_cores
        for figure, value in figures.items():
            result.figures.setdefault((side, figure), []).append(value)
    order.reverse()


def ratios_by_kind(
    results: Iterable[Result], side: str, figure: str
) -> dict[str, float]:
    kinds = defaultdict(list)
    for result in results:
        if ratio := result.ratio(side, figure):
            kinds[result.row.kind or result.row.name].append(ratio.median)
    return {kind: statistics.geometric_mean(ratios) for kind, ratios in kinds.items()}


def by_suite(results: Iterable[Result]) -> dict[str, list[Result]]:
    suites = defaultdict(list)
    for result in results:
        if result.row.suite:
            suites[result.row.suite].append(result)
    return suites
