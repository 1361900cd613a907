"""Whole regression runs on one core against pyoperon and DEAP, and memory.

pyoperon's trees grow to its length limit, so that is set to make them as large as ours.
"""

import csv
import os
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import tomli_w

from benchmarks.command import run_command
from benchmarks.harness import Row, report, seconds
from benchmarks.peers import deap_regression, operon_regression
from exapt_envs.regression.targets import TARGETS
from exapt_envs.spaces import Floats
from exapt_evolve import Evaluator, Setup, load_study, run_study
from exapt_evolve.programs.encoding import GeneticProgramming

ID, GENERATIONS = "Exapt/Regression-v0", 300
FILL = 0.87  # pyoperon's mean size, as a share of its limit


def _per_run(study: Any, **changes: Any) -> float:
    """Seconds for each run of a study, with all its logging, testing and files."""
    study = load_study(study, overrides={"pictures": 0}, **changes)

    with tempfile.TemporaryDirectory() as folder:
        best = seconds(
            lambda: run_study(study, tempfile.mkdtemp(dir=folder), workers=0, quiet=True), 2, False
        )
    return best / (study.runs * len(study.arms))


def _search(options: dict[str, Any], seed: int, **settings: Any) -> float:
    """Evolve through `ask` and `tell` alone, and give the mean size of the trees."""
    evaluator, nodes = Evaluator(ID, options), 0
    arena = evaluator.arenas[0]
    method = GeneticProgramming(Setup(*arena.spaces, seed, 100, arena.task), **settings)
    for _ in range(GENERATIONS):
        programs = method.ask()
        method.tell(evaluator.evaluate(programs, seed))
        nodes += len(programs.nodes)
    return nodes / GENERATIONS / 100


def _operon(inputs: Floats, targets: Floats, size: float, seed: int, check: bool) -> float:
    arguments = inputs, targets, GENERATIONS, round(size / FILL), seed
    if check:
        sizes: list[float] = []
        operon_regression.run(inputs[:40], targets[:40], *arguments[2:], sizes)
        print(f"Mean nodes: ours {size:.0f}, pyoperon's {np.mean(sizes):.0f}", file=sys.stderr)
    return seconds(lambda: operon_regression.run(*arguments), 1, warm_up=False)


def _published() -> Iterator[Row]:
    runs = [({"target": f"f{1 + seed % 5}"}, seed) for seed in range(50)]
    size = float(np.mean([_search(*run) for run in runs]))
    x = np.random.default_rng(0).random((40, 1))
    problems = [(x, TARGETS[f"f{number}"].values(x)) for number in range(1, 6)]
    operon = float(np.mean([_operon(*p, size, n, n == 0) for n, p in enumerate(problems)]))
    whole = _per_run("regression-derivative", runs=10)
    what = "A `regression-derivative` run, with its logs, tests and files"
    yield Row(what, whole, "pyoperon", operon, at_least=10)
    bare = seconds(lambda: [_search(*run) for run in runs], 2, warm_up=False) / len(runs)
    yield Row("The search alone, through `ask` and `tell`", bare, "pyoperon", operon, at_least=50)
    deap = seconds(lambda: deap_regression.run(*problems[0], GENERATIONS, 0), 1, warm_up=False)
    yield Row(what, whole, "DEAP with NumPy", deap)


def _table(folder: Path, rows: int) -> tuple[Path, Floats, Floats]:
    """Friedman's first function, with noise."""
    random = np.random.default_rng(rows)
    x = random.random((rows, 5))
    y = 10 * np.sin(np.pi * x[:, 0] * x[:, 1]) + 20 * (x[:, 2] - 0.5) ** 2
    y += 10 * x[:, 3] + 5 * x[:, 4] + random.normal(size=rows)
    path = folder / f"{rows}.csv"
    with path.open("w", newline="") as file:
        csv.writer(file).writerows([list("abcdey"), *np.column_stack([x, y]).tolist()])
    return path, x, y


def _study(path: Path, generations: int, **settings: Any) -> dict[str, Any]:
    stage = {"task": ID, "options": {"data": str(path)}, "generations": generations}
    method = {"name": "gp", **settings}
    return {"population": 100, "method": method, "arms": {"fit": {"stages": [stage]}}}


def _own_data(folder: Path) -> Iterator[Row]:
    path, x, y = _table(folder, 10_000)
    like = {"functions": ["+", "-", "*"], "crossover": 0.9, "mutations": "koza"}
    size = float(np.mean([_search({"data": str(path)}, seed, **like) for seed in range(3)]))
    ours = _per_run(_study(path, GENERATIONS, **like), runs=3)
    yield Row("A run on 10,000 rows", ours, "pyoperon", _operon(x, y, size, 0, True), at_least=2)


def _memory(folder: Path) -> None:
    file = folder / "large.toml"
    file.write_text(tomli_w.dumps(_study(_table(folder, 100_000)[0], 60)))
    cost = run_command(file, "--runs", 3, "--workers", 1)
    print(f"Peak memory at 100,000 rows: {cost.megabytes:.0f} MB (limit 1,000)", file=sys.stderr)


def rows() -> Iterator[Row]:
    os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
    with tempfile.TemporaryDirectory() as folder:
        _memory(Path(folder))  # first, since a child's peak starts at its parent's size
        yield from _published()
        yield from _own_data(Path(folder))


if __name__ == "__main__":
    report(rows())
