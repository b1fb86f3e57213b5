"""Runs real programs, unmodified, on our library, and proves each time that it was ours."""

import argparse
import importlib
import sys
import textwrap
from collections import Counter
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[2]))

from scripts import conda_env, witness
from tests.programs.case import Case, Setting, Skip


def find_cases(setting: Setting) -> list[Case]:
    cases: list[Case] = []
    for suite in sorted(Path(__file__).with_name("suites").glob("*.py")):
        module = importlib.import_module(f"tests.programs.suites.{suite.stem}")
        cases += module.cases(setting)
    return cases


def outcome_of(case: Case) -> tuple[str, str]:
    try:
        case.check()
    except Skip as reason:
        return "skipped", f": {reason}"
    except witness.RunError as error:
        return "FAILED", "\n" + textwrap.indent(str(error).rstrip(), "    ")
    return "passed", ""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("names", nargs="*", metavar="CASE", help="only cases whose name contains this")
    add(
        "--library", type=witness.existing_library, default=str(witness.DEFAULT_LIBRARY)
    )
    arguments = parser.parse_args()
    names = [name.lower() for name in arguments.names] or [""]
    every_case = find_cases(Setting(conda_env.install(), arguments.library))
    cases = [case for case in every_case if any(name in case.name for name in names)]
    if not cases:
        sys.exit(f"No such case. There are: {', '.join(c.name for c in every_case)}")

    tally: Counter[str] = Counter()
    for case in cases:
        outcome, detail = outcome_of(case)
        tally[outcome] += 1
        print(f"{outcome:8}{case.name}{detail}", flush=True)
    print(f"{tally['passed']} passed, {tally['FAILED']} failed")
    sys.exit(1 if tally["FAILED"] else 0)


if __name__ == "__main__":
    main()
