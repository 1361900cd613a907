"""The board study through `exapt run`, against DEAP and SciPy, and the command's start-up."""

import os
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from benchmarks.command import EVENTS, command, run_command, run_until
from benchmarks.harness import Row, report, seconds
from benchmarks.peers import deap_board

E0 = ("board-combination", "--arms", "E0")
RUNS = 200


def rows() -> Iterator[Row]:
    run_command(*E0, "--runs", 1)  # fills the compile cache
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {min(cores)})
    few = run_command(*E0, "--runs", 10, "--workers", 1)
    one = run_command(*E0, "--runs", RUNS, "--workers", 1)
    peer = sum(seconds(lambda s=seed: deap_board.run(s), 1, False) for seed in range(2)) / 2
    os.sched_setaffinity(0, cores)
    what = f"An E0 run on one core: `exapt run` of {RUNS}, start-up included"
    yield Row(what, one.seconds / RUNS, "DEAP and SciPy", peer, at_least=60)
    two = run_command(*E0, "--runs", RUNS, "--workers", 2)
    yield Row(f"{RUNS} E0 runs on two workers", two.seconds, "one", one.seconds, at_least=1.8)
    listing = seconds(lambda: command("list"))
    yield Row("`exapt list`", listing, "the limit", 0.5, at_most=1)
    with tempfile.TemporaryDirectory() as folder:
        first = run_until(EVENTS, Path(folder), *E0)
    yield Row("To the first generation", first, "the limit", 2, at_most=1)
    with tempfile.TemporaryDirectory() as cache:
        cold = run_command(*E0, "--runs", 2, NUMBA_CACHE_DIR=cache)
    yield Row("Two runs on a cold compile cache", cold.seconds, "the limit", 30, at_most=1)
    memory = f"{few.megabytes:.0f} MB for 10 runs and {one.megabytes:.0f} MB for {RUNS}"
    print(f"Peak memory of the largest process: {memory}", file=sys.stderr)


if __name__ == "__main__":
    report(rows())
