"""What safety and size cost: checkpoints, a Dask cluster, and ten times the work."""

import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from benchmarks.command import run_command
from benchmarks.harness import Row, report, seconds
from exapt_evolve import load_study, run_study
from exapt_evolve.running.run import Run
from exapt_evolve.storage import checkpoint
from exapt_evolve.storage.files import write_atomically

INTERVAL = 30.0
STUDIES = ("board-four-niches", "regression-derivative", "navigator-push", "eel-symmetry")


def checkpoint_row(name: str, generations: int = 20, **changes: object) -> Row:
    study = load_study(name, **changes)
    run = Run(study, list(study.arms)[-1], 0)
    for _ in range(generations):
        run.advance()
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "checkpoint.zip")
        cost = seconds(lambda: write_atomically(path, checkpoint.pack(run.get_state()), True))
    what = " ".join(["A checkpoint of", name, *filter(None, [changes.get("method")])])
    return Row(what, cost, "the time between two", INTERVAL, at_most=0.03)


def cluster_row() -> Row:
    import distributed

    def elapsed(runs: int, **where: object) -> float:
        with tempfile.TemporaryDirectory() as folder:
            changes = {"arms": ["E0"], "runs": runs, "scale": 14, "overrides": {"pictures": 0}}
            start = time.perf_counter()
            run_study("board-combination", folder, quiet=True, **changes, **where)
            return time.perf_counter() - start

    elapsed(2, workers=2)
    local = elapsed(16, workers=2)
    options = {"host": "127.0.0.1", "dashboard_address": None, "threads_per_worker": 1}
    with distributed.LocalCluster(n_workers=2, **options) as cluster:
        elapsed(6, scheduler=cluster.scheduler_address)  # both workers import Exapt
        remote = elapsed(16, scheduler=cluster.scheduler_address)
    what = f"16 runs of {local / 8:.1f} s on two Dask workers"
    return Row(what, remote, "two local workers", local, at_most=round(1 / 0.9, 2))


def growth_rows() -> Iterator[Row]:
    study = "board-combination", "--arms", "E0", "--workers", 1, "--runs", 10
    usual = run_command(*study)
    for what, change in (
        ("population", ("--set", "population=500")),
        ("generations", ("--scale", 10)),
        ("runs", ("--runs", 100)),
    ):
        larger = run_command(*study, *change)
        yield Row(f"Ten times the {what}", larger.seconds, "the usual", usual.seconds, at_most=10)
        print(f"{what}: {larger.megabytes:.0f} MB, from {usual.megabytes:.0f}", file=sys.stderr)


def rows() -> Iterator[Row]:
    yield from growth_rows()  # first, since a child's peak memory counts its parent's
    yield from map(checkpoint_row, STUDIES)
    yield checkpoint_row("creature-rough-terrain", 2, overrides={"options.horizon": 10})
    yield checkpoint_row("navigator-push", 10, method="neat")
    yield cluster_row()


if __name__ == "__main__":
    report(rows())
