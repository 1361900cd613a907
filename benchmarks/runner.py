"""What the runner adds to a search on every id, and what resuming costs."""

import os
import tempfile
import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from benchmarks.command import EVENTS, command, run_until
from benchmarks.harness import Row, report, seconds
from exapt_envs.registry import WORLDS, task_ids
from exapt_evolve import load_study, run_study
from exapt_evolve.running.run import Run
from exapt_evolve.study.schema import Study

# Each world's usual method, a population, generations and options, for runs of under a second.
SEARCHES = {
    "board": ("board-ga", 50, 5000, {}),
    "maze": ("gp", 200, 50, {}),
    "regression": ("gp", 500, 300, {}),
    "creature": ("creature-ga", 10, 40, {"horizon": 20}),
    "navigator": ("gp", 50, 40, {"horizon": 150}),
    "eel": ("spatial-ctrnn", 16, 40, {"horizon": 100}),
}


def bare_loop(study: Study) -> tuple[float, float]:
    """The seconds of a run's asks, evaluations and tells, and those of its evaluations alone."""
    niche = Run(study, "only", 0).outcome_niche
    method, evaluator, evaluating = niche.method, niche.evaluator, 0.0
    start = time.perf_counter()
    for generation in range(study.arms["only"].planned_generations):
        agents, asked = method.ask(), time.perf_counter()
        results = evaluator.evaluate(agents, niche.episode_seed + generation)
        evaluating += time.perf_counter() - asked
        method.tell(results)
    return time.perf_counter() - start, evaluating


def overhead_row(world: str, task_id: str) -> Row:
    """With the default records: a row of history for each generation, and held-out tests."""
    method, population, generations, options = SEARCHES[world]
    stage = {"task": task_id, "options": options, "generations": generations}
    keys = {"method": method, "population": population, "runs": 1, "pictures": 0}
    study = load_study({**keys, "arms": {"only": {"stages": [stage]}}})
    with tempfile.TemporaryDirectory() as folder:
        run = partial(run_study, study, workers=0, quiet=True)
        run(Path(folder, "warm"), scale=0.1)  # loads the compiled code
        ours = seconds(partial(run, Path(folder, "timed")), 1, warm_up=False)
    bare, evaluating = bare_loop(study)
    peer = f"a bare loop, {evaluating / bare:.0%} of it evaluations"
    return Row(f"A run on {task_id}", ours, peer, bare)


def resume_rows(folder: Path) -> Iterator[Row]:
    brief = "board-combination", "--scale", 0.001, "--set", "pictures=0", "--workers", 1
    command("run", *brief, "--runs", 100, "--out", folder / "many")
    again = command("run", *brief, "--runs", 100, "--out", folder / "many")
    least = command("run", *brief, "--runs", 1, "--arms", "E0,E1200", "--out", folder / "few")
    what = "Resuming a finished study of 1,000 runs"
    yield Row(what, again.seconds, "start-up and two brief runs", least.seconds, at_most=1.5)

    for name in ("board-four-niches", "regression-derivative"):
        study = name, "--runs", 1, "--scale", 1000, "--workers", 1, "--checkpoint-seconds", 0.5
        fresh = run_until(EVENTS, folder / name, *study)
        run_until("runs/*/*/checkpoint.zip", folder / name, *study)
        resumed = run_until(EVENTS, folder / name, *study)
        what = f"From a killed run of {name} to its next generation"
        yield Row(what, resumed, "from nothing to its first", fresh, at_most=1.5)


def rows() -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as folder:
        yield from resume_rows(Path(folder))
    os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
    for world in WORLDS:
        for task_id in task_ids(world):
            yield overhead_row(world, task_id)


if __name__ == "__main__":
    report(rows())
