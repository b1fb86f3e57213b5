"""Runs the benchmarks on stock libuv and on ours, in turn, and compares them."""

import argparse
import importlib
import os
import sys
from functools import partial
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))

from bench import chart, goals, report
from bench.conditions import CONDITIONS, NORMAL
from bench.measure import Effort, Result, measure, sides_of
from bench.model import BENCH, Row, Setting
from scripts import conda_env, witness

PAGE = conda_env.ROOT / "docs/performance.md"


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("names", nargs="*", metavar="ROW", help="only rows whose name contains this")
    add(
        "--library", type=witness.existing_library, default=str(witness.DEFAULT_LIBRARY)
    )
    add(
        "--condition",
        action="append",
        choices=CONDITIONS,
        help="may be repeated (default: all, or normal when rows are named)",
    )
    add("--repeats", type=int, default=5, help="runs of each side (default: 5)")
    add("--seconds", type=float, default=0.1, help="length of a run (default: 0.1)")
    add(
        "--patience",
        type=float,
        default=6,
        help="seconds of further runs for a row that is in doubt (default: 6)",
    )
    add("--list", action="store_true", help="print the rows' names")
    add(
        "--write-docs",
        action="store_true",
        help=f"update docs/{PAGE.name} and its chart",
    )
    arguments = parser.parse_args()
    if arguments.repeats < 1 or not arguments.seconds > 0:
        parser.error("--repeats and --seconds must be above 0")
    if arguments.write_docs and (arguments.names or arguments.condition):
        parser.error("--write-docs needs every row and every condition")
    return arguments


def find_rows(setting: Setting, names: list[str]) -> list[Row]:
    rows: list[Row] = []
    for module in sorted((BENCH / "rows").glob("*.py")):
        rows += importlib.import_module(f"bench.rows.{module.stem}").rows(setting)
    rows.sort(key=lambda row: (row.suite is None, row.suite or "", row.kind or ""))
    chosen = {
        name: [r for r in rows if name.lower() in r.name.lower()] for name in names
    }
    for name, matches in chosen.items():
        if not matches:
            sys.exit(f"No row's name contains {name!r}; --list prints them.")
    return [row for row in rows if not names or any(row in m for m in chosen.values())]


def run_rows(rows: list[Row], condition: str, effort: Effort) -> dict[str, Result]:
    print(f"\n{condition}")
    report.print_line(report.TIMING_COLUMNS, report.TIMING_COLUMNS)
    results = {}
    is_in_doubt = partial(goals.needs_more_runs, normal=condition == NORMAL)
    with CONDITIONS[condition]():
        for row in rows:
            sides = sides_of(row, normal=condition == NORMAL)
            try:
                result = measure(row, sides, effort, is_in_doubt)
            except witness.RunError as error:
                print(f"{row.name} FAILED {error}".rstrip(), flush=True)
                continue
            results[row.name] = result
            if not row.limit:
                cells = report.timing_cells(result, condition)
                report.print_line(report.TIMING_COLUMNS, cells)
    report.print_table(report.AMOUNT_COLUMNS, report.amount_lines(results.values()))
    return results


def main() -> None:
    arguments = parse_arguments()
    setting = Setting(conda_env.install(), arguments.library)
    rows = find_rows(setting, arguments.names)
    if arguments.list:
        print("\n".join(row.name for row in rows))
        return
    # Both libraries are measured with their default settings.
    for name in ("UVITE_SPIN", "UVITE_DIRECT", "UV_THREADPOOL_SIZE"):
        os.environ.pop(name, None)

    print(f"stock: {setting.stock}\nours:  {setting.ours}\n{report.LEGEND}")
    results: report.Results = {}
    effort = Effort(arguments.seconds, arguments.repeats, arguments.patience)
    failures = 0
    for condition in arguments.condition or (
        [NORMAL] if arguments.names else CONDITIONS
    ):
        due = [
            row
            for row in rows
            if condition == NORMAL
            or not (row.limit or row.slow and not arguments.names)
        ]
        results[condition] = run_rows(due, condition, effort)
        failures += len(due) - len(results[condition])
    report.print_table(report.MEAN_COLUMNS, report.mean_lines(results))
    if failures:
        sys.exit(f"{failures} rows failed to run.")

    if arguments.write_docs:
        picture = PAGE.with_suffix(".svg")
        PAGE.parent.mkdir(exist_ok=True)
        picture.write_text(chart.draw(results[NORMAL].values()))
        options = (f"--{name} {value:g}" for name, value in vars(effort).items())
        method = f"`{' '.join(options)}`"
        report.write_page(PAGE, picture, results, method)


if __name__ == "__main__":
    main()
