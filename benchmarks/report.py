"""`exapt report` on 1,000 runs, and what recording lineage costs a study."""

import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from benchmarks.command import EXAPT
from benchmarks.harness import Row, report, seconds
from exapt_evolve import load_study, run_study
from exapt_evolve.running.run import Run

PLAYED, SEEDS = 2, 100  # for each of ten arms
LIMIT_SECONDS, LIMIT_MEGABYTES = 15, 1000


def thousand_runs(path: Path) -> None:
    """`board-combination` at full length. Most seeds are copies, which cost as much to read."""
    folder = run_study("board-combination", path, runs=PLAYED, quiet=True)
    for arm in folder.stored.arms:
        for seed in range(PLAYED, SEEDS):
            shutil.copytree(folder.run(arm, seed % PLAYED).path, folder.run(arm, seed).path)
    study = path / "study.toml"
    study.write_text(study.read_text().replace(f"runs = {PLAYED}\n", f"runs = {SEEDS}\n"))


def report_cost(path: Path) -> tuple[float, float]:
    """The whole command's seconds and peak megabytes."""
    start = time.perf_counter()
    process = subprocess.Popen([*EXAPT, "report", str(path)], stdout=subprocess.DEVNULL)
    _, process.returncode, usage = os.wait4(process.pid, 0)
    if process.returncode or b"1,000 finished runs" not in (path / "report.html").read_bytes():
        raise RuntimeError("the report failed")
    return time.perf_counter() - start, usage.ru_maxrss / 1024


def one_run(recorders: list[str]) -> float:
    study = load_study("board-combination", overrides={"recorders": recorders, "pictures": 0})

    def work() -> None:
        run = Run(study, "E1200", 0)
        while not run.finished:
            run.advance()

    return seconds(work)


def rows() -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as folder:
        thousand_runs(Path(folder))
        taken, megabytes = report_cost(Path(folder))
    yield Row("`exapt report` on 1,000 runs", taken, "the limit", LIMIT_SECONDS, at_most=1)
    print(f"Peak memory: {megabytes:.0f} MB (limit {LIMIT_MEGABYTES:,})", file=sys.stderr)
    yield Row("A board run that records lineage", one_run(["lineage"]), "without", one_run([]))


if __name__ == "__main__":
    report(rows())
