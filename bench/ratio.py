"""How two series of runs compare, and how sure that is."""

import math
import statistics
from collections.abc import Sequence
from dataclasses import dataclass

#: How often the true median may lie beyond each end of an interval.
RISK = 0.025


@dataclass(frozen=True)
class Ratio:
    """A median, and its 95% confidence interval: with under 9 runs, their whole range."""

    median: float
    lowest: float
    highest: float

    @staticmethod
    def of(above: Sequence[float], below: Sequence[float]) -> "Ratio":
        """Only runs made next to each other are compared, so drift cancels out."""
        pairs = zip(above, below, strict=False)
        ratios = sorted(top / bottom if bottom else math.inf for top, bottom in pairs)
        outside = _outside_interval(len(ratios))
        return Ratio(statistics.median(ratios), ratios[outside], ratios[-1 - outside])


def _outside_interval(runs: int) -> int:
    """Each run falls on either side of the true median as a coin does, whatever the noise."""
    ways = 1
    for outside in range(runs):
        ways += math.comb(runs, outside + 1)
        if ways / 2**runs > RISK:
            return outside
    return 0
