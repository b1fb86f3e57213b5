"""Runs the sides of a row in turn, and compares them."""

import json
import math
import statistics
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace

from bench.model import Row
from scripts import witness
from scripts.witness import Command

STOCK, OURS, NO_SPIN, FLOOR = "stock", "ours", "no spin", "floor"
TIME, CPU, P99, AMOUNT = "time", "CPU", "p99", "amount"


@dataclass(frozen=True)
class Ratio:
    """Stock's figure divided by another side's: above 1 is better than stock."""

    median: float
    lowest: float
    highest: float


@dataclass(frozen=True)
class Result:
    row: Row
    #: By side and figure, a value from each repeat.
    figures: dict[tuple[str, str], list[float]]

    def median(self, side: str, figure: str) -> float | None:
        values = self.figures.get((side, figure))
        return statistics.median(values) if values else None

    def ratio(self, side: str, figure: str) -> Ratio | None:
        """Only runs made next to each other are compared, so drift cancels out."""
        if (side, figure) not in self.figures or (STOCK, figure) not in self.figures:
            return None
        pairs = zip(
            self.figures[STOCK, figure], self.figures[side, figure], strict=True
        )
        ratios = [stock / other if other else math.inf for stock, other in pairs]
        return Ratio(statistics.median(ratios), min(ratios), max(ratios))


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
    return sides


def measure(
    row: Row, sides: dict[str, Command], repeats: int, seconds: float
) -> Result:
    figures = defaultdict(list)
    order = list(sides)
    for _ in range(1 if row.limit else repeats):
        for side in order:
            try:
                for figure, value in run_once(row, sides[side], seconds).items():
                    figures[side, figure].append(value)
            except witness.RunError as error:
                raise witness.RunError(f"on {side}: {error}") from None
        order.reverse()
    return Result(row, dict(figures))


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
