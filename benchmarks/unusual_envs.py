"""`gym.make` and `gym.make_vec`, far from the defaults. Give parts of names to time only those.

Actions are random. "Compiled" is the same steps and observations with no Python between them.
"""

import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import gymnasium as gym
import numpy as np

from benchmarks.doors import (
    CARTPOLE,
    best_of_each,
    compiled_step_seconds,
    random_actions,
    step_seconds,
    vector_seconds,
    wrapper_rows,
)
from benchmarks.harness import Row, report, seconds
from exapt_envs import task_ids
from exapt_envs.creature.body import UPRIGHT, Body
from exapt_envs.maze import generate_maze
from exapt_envs.registry import WORLDS

MANY = 1000
# The least that a process does to step a compiled environment.
BARE_START = """
import gymnasium, numba
@numba.njit(cache=True)
def step(): return 1
step()
"""


def chain(count: int) -> Body:
    centres = np.outer(np.arange(count), [2.0, 0, 0])
    sizes, rotations = np.tile([1.0, 1.0, 2.0], (count, 1)), np.tile(UPRIGHT, (count, 1, 1))
    colours = np.zeros(count, np.int64)
    return Body(np.arange(count) - 1, sizes, centres, rotations, centres - [1, 0, 0], colours)


def table(rows: int) -> np.ndarray:
    return np.random.default_rng(0).normal(size=(rows, 10))


def cases() -> dict[str, tuple[str, dict[str, Any], int]]:
    """For each, the task, its options, and how many copies make a large vector."""
    return {
        "Board of 3 boxes": ("CRD", {"horizon": 3}, MANY),
        "Board filled many times": ("BallGameLEA", {"horizon": 5000, "min_boxes": 5000}, MANY),
        "Maze, a new one each episode": ("Maze", {"maze": "generated"}, MANY),
        "Maze of 500 by 500": ("MazeExplore", {"maze": generate_maze(500, 500, seed=0)}, 64),
        "Regression on 100,000 rows": ("Regression", {"data": table(100_000)}, 16),
        "Regression, 32 of those rows": ("Regression", {"data": table(100_000), "horizon": 32}, 64),
        "Navigator with 3 fast targets": ("Navigator", {"targets": 3, "wander": 10}, MANY),
        "Eel of 80 substeps": ("EelSeek", {"substeps": 80, "side": "either"}, MANY),
        "Creature snake": ("Water", {"body": "snake"}, MANY),
        "Creature hexapod": ("RoughTerrain", {"body": "hexapod"}, 64),
        "Creature of 40 segments": ("FlatTerrain", {"body": chain(40)}, 16),
    }


def single_rows(name: str, task_id: str, options: dict[str, Any]) -> Iterator[Row]:
    make, cartpole = partial(gym.make, task_id, render_mode="rgb_array"), gym.make(CARTPOLE)
    env = make(**options)
    env.reset(seed=0)
    made = seconds(lambda: make(**options).close(), 2, warm_up=False)
    yield Row(f"{name}: make", made, CARTPOLE, seconds(partial(gym.make, CARTPOLE)))
    actions = random_actions(env.action_space, 60 if "Creature" in name else 600)
    ours, floor, theirs = best_of_each(
        partial(step_seconds, env, actions),
        partial(compiled_step_seconds, env, actions),
        partial(step_seconds, cartpole, random_actions(cartpole.action_space, 300)),
    )
    yield Row(f"{name}: step", ours, "compiled + CartPole's", floor + theirs, at_most=1.1)
    yield Row(f"{name}: frame", seconds(env.render), "a frame at 30 a second", 1 / 30, at_least=1)
    yield Row(f"{name}: reset", seconds(env.reset), CARTPOLE, seconds(cartpole.reset, 10))
    env.close()


def vector_rows(name: str, task_id: str, options: dict[str, Any], many: int) -> Iterator[Row]:
    """Steps include autoresets. Gymnasium's vector is timed on a few copies, and scaled up."""
    for count in (1, many):
        few = min(count, 4)
        ours = gym.make_vec(task_id, count, threads=1, **options)
        theirs = gym.make_vec(task_id, few, "sync", **options)
        resets = [seconds(partial(env.reset, seed=0), 2) for env in (ours, theirs)]
        steps = 2 if "Creature" in name and count > 1 else 20
        actions = random_actions(ours.action_space, steps)
        timers = (
            partial(vector_seconds, ours, actions),
            partial(vector_seconds, theirs, [each[:few] for each in actions]),
        )
        times = best_of_each(*timers, repeats=2)
        what, peer = f"{name}, {count:,} in a vector", "SyncVectorEnv"
        yield Row(f"{what}: step", times[0], peer, times[1] * count / few)
        if count > 1:
            yield Row(f"{what}: seeded reset", resets[0], peer, resets[1] * count / few)
        ours.close()
        theirs.close()


def file_rows() -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "table.csv")
        np.savetxt(path, table(100_000), "%.6g", ",")
        ours = seconds(lambda: gym.make("Exapt/Regression-v0", data=path), 1, warm_up=False)
        theirs = seconds(partial(np.loadtxt, path, delimiter=","), 1, warm_up=False)
    yield Row("Regression on a file of 100,000 rows: make", ours, "NumPy's loadtxt", theirs)


def process_seconds(*arguments: str | Path, repeats: int = 1) -> float:
    return seconds(
        partial(subprocess.run, [sys.executable, *arguments], check=True), repeats, False
    )


def start_rows() -> Iterator[Row]:
    """Whole processes."""
    ours, theirs = (
        process_seconds("-c", f"import {name}", repeats=4) for name in ("exapt_envs", "gymnasium")
    )
    yield Row("Start: import", ours, "importing Gymnasium", theirs, at_most=1.2)
    with tempfile.TemporaryDirectory() as folder:
        script = Path(folder, "bare.py")
        script.write_text(BARE_START)
        floor = process_seconds(script, repeats=3)
    for world in WORLDS:
        ours = process_seconds(
            "-c",
            f"import gymnasium; env = gymnasium.make('exapt_envs:{task_ids(world)[0]}');"
            "env.reset(); env.step(env.action_space.sample())",
        )
        yield Row(f"Start: to a first {world} step", ours, "Gymnasium and Numba", floor)


def rows(wanted: Sequence[str] = ("",)) -> Iterator[Row]:
    def asked(name: str) -> bool:
        return any(part in name for part in wanted)

    for name, (task, options, many) in cases().items():
        if asked(name):
            yield from single_rows(name, f"Exapt/{task}-v0", options)
            yield from vector_rows(name, f"Exapt/{task}-v0", options, many)
    if asked("Regression"):
        yield from file_rows()
    if asked("Wrappers"):
        yield from wrapper_rows(MANY)
    if asked("Start"):
        yield from start_rows()


if __name__ == "__main__":
    report(rows(sys.argv[1:] or [""]))
