"""What a row has to reach, and whether its result does."""

from dataclasses import dataclass

from bench.measure import CPU, FLOOR, OURS, P99, TIME, Result
from bench.ratio import Ratio

FLOOR_MARGIN = 1.05
#: More runs would add nothing to an interval this narrow.
FINEST = 1.01


@dataclass(frozen=True)
class Goal:
    name: str
    ratio: Ratio
    least: float

    @property
    def is_met(self) -> bool:
        return self.ratio.median >= self.least

    @property
    def is_in_doubt(self) -> bool:
        return self.ratio.lowest < self.least <= self.ratio.highest


def goals_of(result: Result, normal: bool) -> list[Goal]:
    row = result.row
    # Off the normal condition, stock's speed is all that is asked.
    targets = (row.target, row.cpu_target) if normal else (1, 1)
    goals = [
        Goal(figure, ratio, least)
        for figure, least in zip((TIME, CPU, P99), (*targets, 1), strict=True)
        if (ratio := result.ratio(OURS, figure))
    ]
    if row.hugs_floor and (ratio := result.ratio(OURS, TIME, against=FLOOR)):
        goals.append(Goal(FLOOR, ratio, 1 / FLOOR_MARGIN))
    return goals


def needs_more_runs(result: Result, normal: bool) -> bool:
    return any(
        goal.is_in_doubt and goal.ratio.highest > goal.ratio.lowest * FINEST
        for goal in goals_of(result, normal)
    )
