"""`exapt report` on small studies and on 1,000 runs, and what recording lineage costs a study."""

import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from benchmarks.command import command
from benchmarks.harness import Row, report, seconds
from exapt_evolve import load_study, run_study
from exapt_evolve.running.run import Run

PLAYED, SEEDS = 2, 100  # for each of ten arms
LIMIT_SECONDS, LIMIT_MEGABYTES = 15, 1000
LIBRARIES = "import gymnasium, jinja2, matplotlib.figure, numba, pydantic, scipy.stats"


def thousand_runs(path: Path) -> None:
    """`board-combination` at full length. Most seeds are copies, which cost as much to read."""
    folder = run_study("board-combination", path, runs=PLAYED, quiet=True)
    for arm in folder.stored.arms:
        for seed in range(PLAYED, SEEDS):
            shutil.copytree(folder.run(arm, seed % PLAYED).path, folder.run(arm, seed).path)
    study = path / "study.toml"
    study.write_text(study.read_text().replace(f"runs = {PLAYED}\n", f"runs = {SEEDS}\n"))


def small_rows(folder: Path) -> Iterator[Row]:
    start_up = seconds(lambda: subprocess.run([sys.executable, "-c", LIBRARIES], check=True), 1)
    # Barely evolved creatures, of up to 40 segments, on episodes of full length.
    lean = {"population": 4, "pictures": 0, "recorders": [], "test.episodes": 0}
    brief = {"runs": 1, "scale": 0.003, "overrides": lean}
    for name, changes in {
        "board-combination": {"runs": 5, "scale": 0.1, "arms": ["E0", "E1200"]},
        "creature-sphere-transport": brief,
    }.items():
        run_study(name, folder / name, quiet=True, **changes)
        taken = command("report", folder / name).seconds
        yield Row(f"`exapt report` on a small {name}", taken, "importing its libraries", start_up)


def one_run(recorders: list[str]) -> float:
    study = load_study("board-combination", overrides={"recorders": recorders, "pictures": 0})

    def work() -> None:
        run = Run(study, "E1200", 0)
        while not run.finished:
            run.advance()

    return seconds(work)


def rows() -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as folder:
        yield from small_rows(Path(folder))
        thousand_runs(path := Path(folder, "large"))
        taken, megabytes = command("report", path)
        if b"1,000 finished runs" not in (path / "report.html").read_bytes():
            raise RuntimeError("the report left runs out")
    yield Row("`exapt report` on 1,000 runs", taken, "the limit", LIMIT_SECONDS, at_most=1)
    print(f"Peak memory: {megabytes:.0f} MB (limit {LIMIT_MEGABYTES:,})", file=sys.stderr)
    yield Row("A board run that records lineage", one_run(["lineage"]), "without", one_run([]))


if __name__ == "__main__":
    report(rows())
