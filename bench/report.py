"""Results as tables, for the terminal and for the manual."""

import os
import platform
import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from statistics import geometric_mean

from bench.conditions import NORMAL
from bench.goals import goals_of
from bench.measure import (
    AMOUNT,
    CONTRACT_FLOOR,
    CPU,
    FLOOR,
    NO_SPIN,
    OURS,
    P99,
    STOCK,
    TIME,
    Result,
    by_suite,
    ratios_by_kind,
)
from bench.ratio import Ratio

#: By condition, then by row name.
Results = dict[str, dict[str, Result]]

LEGEND = (
    "Ratios are stock's figure divided by ours, so above 1 is better: the median of the "
    "repeats, with its 95% confidence interval in brackets. A pair is time / CPU per "
    "operation. Beside a floor is how much longer ours takes. A shortfall is marked ? "
    "when the interval reaches the goal, and ! when even the last floor does not."
)
TIMING_COLUMNS = {
    "row": 30,
    "stock": 8,
    "ours": 8,
    "floor": 15,
    "time": 18,
    "CPU": 18,
    "p99": 5,
    "UVITE_SPIN=0": 12,
    "target": 6,
    "short on": 0,
}
AMOUNT_COLUMNS = {"row": 30, "stock": 10, "ours": 10, "at most": 10, "short on": 0}
MEAN_COLUMNS = {
    "geometric mean": 30,
    "condition": 9,
    "kinds": 5,
    "time / CPU": 12,
    "UVITE_SPIN=0": 12,
    "floors": 6,
    "rows": 4,
    "time, all rows alike": 0,
}
BEGIN, END = "<!-- bench:begin -->", "<!-- bench:end -->"


def number(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.{1 if value >= 10 else 2}f}"


def duration(nanoseconds: float | None) -> str:
    if nanoseconds is None:
        return ""
    units = ((1e6, "ms"), (1e3, "µs"))
    scale, unit = next((pair for pair in units if nanoseconds >= pair[0]), (1, "ns"))
    return f"{number(nanoseconds / scale)} {unit}"


def spread(ratio: Ratio | None) -> str:
    if ratio is None:
        return ""
    return f"{number(ratio.median)} ({number(ratio.lowest)}-{number(ratio.highest)})"


def medians(result: Result | None, side: str, *figures: str) -> str:
    ratios = [result.ratio(side, figure) for figure in figures] if result else []
    return " / ".join(number(ratio.median) for ratio in ratios if ratio)


def floors(result: Result) -> str:
    return "; ".join(
        f"{duration(result.median(side, TIME))} ({ratio.median - 1:+.0%})"
        for side in (FLOOR, CONTRACT_FLOOR)
        if (ratio := result.ratio(side, TIME, against=OURS))
    )


def shortfalls(result: Result, condition: str) -> list[str]:
    normal = condition == NORMAL
    floor = result.ratio(CONTRACT_FLOOR, TIME) or result.ratio(FLOOR, TIME)
    short = []
    for goal in goals_of(result, normal):
        is_past_floor = goal.name == TIME and floor and floor.median < goal.least
        if not goal.is_met:
            mark = "?" if goal.is_in_doubt else "!" if is_past_floor else ""
            short.append(goal.name + mark)
    ours = result.median(OURS, TIME)
    if normal and ours and result.row.most_ns and ours > result.row.most_ns:
        short.append(duration(result.row.most_ns))
    return short


def timing_cells(result: Result, condition: str) -> list[str]:
    target = result.row.target if condition == NORMAL else 1
    return [
        result.row.name,
        *(duration(result.median(side, TIME)) for side in (STOCK, OURS)),
        floors(result),
        *(spread(result.ratio(OURS, figure)) for figure in (TIME, CPU)),
        medians(result, OURS, P99),
        medians(result, NO_SPIN, TIME, CPU),
        f"{target:g}",
        ", ".join(shortfalls(result, condition)),
    ]


def summary(result: Result | None, condition: str) -> str:
    """A row under another condition, in one cell."""
    short = ", ".join(shortfalls(result, condition)) if result else ""
    return medians(result, OURS, TIME, CPU) + (f" (short on {short})" if short else "")


def amount_lines(results: Iterable[Result]) -> list[list[str]]:
    lines = []
    for result in results:
        if result.row.limit:
            stock, ours = (result.figures[side, AMOUNT][0] for side in (STOCK, OURS))
            limit = result.row.limit(stock)
            amounts = [
                f"{amount / 2**20:.2f} MiB" if amount > 2**10 else f"{amount:g}"
                for amount in (stock, ours, limit)
            ]
            lines.append([result.row.name, *amounts, AMOUNT if ours > limit else ""])
    return lines


def mean_pair(results: Sequence[Result], side: str) -> str:
    kinds = [ratios_by_kind(results, side, figure) for figure in (TIME, CPU)]
    return " / ".join(number(geometric_mean(each.values())) for each in kinds if each)


def mean_of_floors(results: Sequence[Result]) -> str:
    """The most that any library could reach, if every row has a floor."""
    if not all(result.ratio(FLOOR, TIME) for result in results):
        return ""
    ours, floor = (ratios_by_kind(results, side, TIME) for side in (OURS, FLOOR))
    return number(geometric_mean(max(ours[kind], floor[kind]) for kind in ours))


def mean_lines(results: Results) -> list[list[str]]:
    lines = []
    for condition, by_name in results.items():
        for suite, members in by_suite(by_name.values()).items():
            times = [r.median for each in members if (r := each.ratio(OURS, TIME))]
            kinds = len(ratios_by_kind(members, OURS, TIME))
            pairs = [mean_pair(members, side) for side in (OURS, NO_SPIN)]
            pairs.append(mean_of_floors(members))
            flat = number(geometric_mean(times))
            lines.append([suite, condition, str(kinds), *pairs, str(len(times)), flat])
    return lines


def print_line(columns: dict[str, int], cells: Iterable[str]) -> None:
    padded = map(str.ljust, cells, columns.values())
    print("  ".join(padded).rstrip(), flush=True)


def print_table(columns: dict[str, int], lines: Sequence[Sequence[str]]) -> None:
    if lines:
        print()
        for cells in (columns, *lines):
            print_line(columns, cells)


def markdown_table(columns: Iterable[str], lines: Sequence[Sequence[str]]) -> str:
    header = list(columns)
    table = (header, ["---"] * len(header), *lines)
    return "\n".join(f"| {' | '.join(cells)} |" for cells in table)


def machine() -> str:
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    processor = model[1] if model else platform.machine()
    kernel = platform.release().split("-")[0]
    return f"{len(os.sched_getaffinity(0))} CPUs ({processor}), Linux {kernel}"


def write_page(page: Path, chart: Path, results: Results, method: str) -> None:
    """Replaces what stands between the page's markers, or else adds it at the end."""
    others = [condition for condition in results if condition != NORMAL]
    timings = [
        timing_cells(result, NORMAL)
        + [summary(results[other].get(name), other) for other in others]
        for name, result in results[NORMAL].items()
        if not result.row.limit
    ]
    parts = [
        BEGIN,
        f"![Speed relative to stock libuv, by kind of work]({chart.name})",
        f"Measured on {machine()}, with {method}. {LEGEND}",
        markdown_table(MEAN_COLUMNS, mean_lines(results)),
        markdown_table([*TIMING_COLUMNS, *others], timings),
        markdown_table(AMOUNT_COLUMNS, amount_lines(results[NORMAL].values())),
        END,
    ]
    text = page.read_text() if page.exists() else "# Performance\n"
    before, _, rest = text.partition(BEGIN)
    after = rest.partition(END)[2] or "\n"
    page.write_text(before.rstrip() + "\n\n" + "\n\n".join(parts) + after)
