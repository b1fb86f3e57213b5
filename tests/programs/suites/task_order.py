"""Seeded random nestings of tasks and timers run in the same order as in Node.js.

A program has a line for each callback: the number of the line that starts it, and how.
Line 0 is the main script. Lines started by -1 are the roots of later rounds, each of
which begins when all before it has run.
"""

import random
import tempfile
from collections.abc import Iterator
from functools import partial
from itertools import zip_longest

from scripts import witness
from scripts.conda_env import ROOT
from scripts.witness import Command, RunError
from tests.programs.case import SCENARIOS, Case, Setting

FOLDER = SCENARIOS / "task_order"
SEEDS, ROUNDS, DEPTH = 8, 25, 5
TASKS = ["tick", "microtask", "immediate"]


def generate(seed: int) -> list[str]:
    """Leaves out what Node.js itself decides by the clock: when a file request ends
    among other work, and whether a timer started among timers runs with them."""
    chance = random.Random(seed)
    lines: list[str] = []

    def add(parent: int, kind: str, depth: int, among_timers: bool) -> None:
        number = len(lines)
        lines.append(f"{parent} {kind}")
        if kind not in ("tick", "microtask"):
            among_timers = kind == "timer"
        kinds = TASKS if among_timers else [*TASKS, "timer"]
        for _ in range(chance.randint(0, DEPTH - depth) + 2 * (depth == 0)):
            add(number, chance.choice(kinds), depth + 1, among_timers)

    add(-1, "main", 0, False)
    for _ in range(ROUNDS):
        add(-1, chance.choice(["file", "timer", "immediate"]), 1, False)
    return lines


def compare(setting: Setting, seed: int) -> None:
    ours = witness.compile_c(
        "task_order", [FOLDER / "run.c"], f"-I{ROOT}/include", setting.library
    )
    node = [setting.conda / "bin/node", FOLDER / "run.js"]
    lines = generate(seed)
    with tempfile.NamedTemporaryFile("w") as program:
        print(*lines, sep="\n", file=program, flush=True)
        stock = setting.conda / "lib/libuv.so.1"
        expected = witness.run(Command([*node, program.name], stock)).split()
        actual = witness.run(Command([ours, program.name], setting.library)).split()
    if len(expected) != len(lines):
        raise RunError(f"Node.js ran {len(expected)} of {len(lines)} callbacks")
    for step, (wanted, got) in enumerate(zip_longest(expected, actual)):
        if wanted != got:
            raise RunError(f"step {step}: Node.js ran line {wanted}, and we ran {got}")


def cases(setting: Setting) -> Iterator[Case]:
    for seed in range(SEEDS):
        yield Case(f"task-order/{seed}", partial(compare, setting, seed))
