"""A `maze-runner` run against DEAP.

A DEAP run takes minutes. So by default DEAP evaluates one in fifty of the very programs that our
runs evaluate, which checks that the fitness is the same, and its breeding is counted as free.
With `--whole`, DEAP plays whole runs of its own.
"""

import math
import sys
import tempfile
from collections.abc import Iterator
from time import process_time
from typing import Any, ClassVar

from benchmarks.harness import Row, report
from benchmarks.peers import deap_maze
from exapt_envs.maze.text import BUILT_IN, built_in
from exapt_evolve import Recorder, run_study
from exapt_evolve.programs.text import labels

RUNS = 2
EXPLORING = {"E0": 0, "E20": 20}
MAZES = [deap_maze.Maze(built_in(number).text()) for number in BUILT_IN]


class DeapTimer(Recorder):
    """Gives DEAP one child of each generation. It would not evaluate the elite again."""

    total: ClassVar[list[float]] = []

    def after_generation(self) -> None:
        niche = self.run.outcome_niche
        children = len(niche.agents) - 1
        row = 1 + self.run.generation % children
        program, explore = niche.agents[row], "visited" in niche.results.measure.name
        tree = deap_maze.from_names(labels(program.nodes, program.language.primitives))
        start = process_time()
        fitness = deap_maze.evaluate(tree, MAZES, explore)
        self.total.append((process_time() - start) * children)
        if not math.isclose(fitness, niche.results.fitness[row]):
            raise AssertionError(f"DEAP gives {fitness}, not {niche.results.fitness[row]}")


def our_seconds(arm: str, runs: int = RUNS, **overrides: Any) -> float:
    """For a run of the study as shipped, with its records and tests, but no pictures."""
    with tempfile.TemporaryDirectory() as folder:
        changes = {"arms": [arm], "runs": runs, "overrides": {"pictures": 0, **overrides}}
        results = run_study("maze-runner", folder, workers=0, quiet=True, **changes).results()
        return sum(row["seconds"] for row in results) / runs


def deap_seconds(arm: str, whole: bool) -> float:
    if whole:
        start = process_time()
        for seed in range(RUNS):
            deap_maze.run(MAZES, seed, EXPLORING[arm])
        return (process_time() - start) / RUNS
    DeapTimer.total.clear()
    our_seconds(arm, recorders=[f"{__name__}:DeapTimer"])
    return sum(DeapTimer.total) / RUNS


def rows(whole: bool = False) -> Iterator[Row]:
    our_seconds("E20", runs=1)  # loads the compiled code
    peer = "DEAP" if whole else "DEAP, from a sample of the same evaluations"
    for arm in EXPLORING:
        ours, theirs = our_seconds(arm), deap_seconds(arm, whole)
        yield Row(f"A maze-runner run, {arm}", ours, peer, theirs, at_least=150)


if __name__ == "__main__":
    report(rows(whole="--whole" in sys.argv))
