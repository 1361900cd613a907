"""Every id through `gym.make` and `gym.make_vec`. Give parts of ids to time only those.

Actions are random. A single step's time leaves out resets, and a vector's includes its autoresets.
"""

import sys
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from time import perf_counter
from typing import Any

import gymnasium as gym
import numpy as np

import exapt_envs
from benchmarks.harness import Row, report, seconds
from exapt_envs import TaskBlend, TaskProbe, TaskSwitch
from exapt_envs.compiled import join
from exapt_envs.spaces import Floats, action_buffer
from exapt_envs.task import RUNNING

PHYSICS = ("creature", "navigator", "eel")
COPIES = 64
CARTPOLE = "CartPole-v1"

step: Any = None
observe: Any = None


def _compiled_steps(rules: Any, state: Any, actions: Floats, observation: Floats) -> int:
    for taken in range(len(actions)):
        status = step(rules, state, actions[taken])[1]
        observe(rules, state, observation)
        if status != RUNNING:
            return taken + 1
    return len(actions)


def random_actions(space: gym.Space[Any], count: int) -> list[Any]:
    space.seed(0)
    return [space.sample() for _ in range(count)]


def step_seconds(env: gym.Env[Any, Any], actions: Sequence[Any]) -> float:
    env.reset(seed=0)
    total, start = 0.0, perf_counter()
    for action in actions:
        _, _, terminated, truncated, _ = env.step(action)
        if terminated or truncated:
            total += perf_counter() - start
            env.reset(seed=0)
            start = perf_counter()
    return (total + perf_counter() - start) / len(actions)


def compiled_step_seconds(env: Any, actions: Sequence[Any]) -> float:
    """The same steps and observations, with no Python between them."""
    task, state = env.unwrapped.task, env.unwrapped.state
    loop = join(_compiled_steps, step=task.kernels.step, observe=task.kernels.observe)
    left = np.array(actions, action_buffer(task.action_space).dtype).reshape(len(actions), -1)
    total = 0.0
    while len(left):
        observation, _ = env.reset(seed=0)
        start = perf_counter()
        left = left[loop(task.rules, state, left, observation) :]
        total += perf_counter() - start
    return total / len(actions)


def vector_seconds(env: Any, actions: Sequence[Any]) -> float:
    """For one step of the whole vector."""
    start = perf_counter()
    for each in actions:
        env.step(each)
    return (perf_counter() - start) / len(actions)


def best_of_each(*timers: Callable[[], float], repeats: int = 5) -> list[float]:
    """Taking turns, so that a busy moment cannot fall on one of them alone."""
    times = [[timer() for timer in timers] for _ in range(repeats + 1)]
    return [min(each) for each in zip(*times[1:], strict=True)]


def single_rows(task_id: str) -> Iterator[Row]:
    env, cartpole = gym.make(task_id, render_mode="rgb_array"), gym.make(CARTPOLE)
    physics = env.unwrapped.task.world in PHYSICS  # type: ignore[attr-defined]
    actions = random_actions(env.action_space, 60 if physics else 1000)
    timers = [
        partial(step_seconds, env, actions),
        partial(step_seconds, cartpole, random_actions(cartpole.action_space, 300)),
    ]
    if physics:
        timers.append(partial(compiled_step_seconds, env, actions))
        ours, theirs, floor = best_of_each(*timers, repeats=15)
        yield Row(f"{task_id} step", ours, "compiled step + CartPole's", floor + theirs, at_most=1)
    else:
        ours, theirs = best_of_each(*timers)
        yield Row(f"{task_id} step", ours, CARTPOLE, theirs, at_most=1.5)
    yield Row(f"{task_id} render", seconds(env.render), "a frame at 30 a second", 1 / 30)
    yield Row(f"{task_id} reset", seconds(env.reset, 10), CARTPOLE, seconds(cartpole.reset, 10))
    env.close()


def vector_rows(task_id: str) -> Iterator[Row]:
    kinds = {"threads": 1}, {}, {"vectorization_mode": "sync"}
    envs = [gym.make_vec(task_id, COPIES, **kind) for kind in kinds]  # type: ignore[arg-type]
    physics = envs[0].task.world in PHYSICS  # type: ignore[attr-defined]
    actions = random_actions(envs[0].action_space, 2 if physics else 40)
    for env in envs:
        env.reset(seed=0)
    timers = (partial(vector_seconds, env, actions) for env in envs)
    alone, threaded, singles = best_of_each(*timers, repeats=8)
    yield Row(f"{task_id}, {COPIES} copies, one thread", alone, "SyncVectorEnv", singles)
    yield Row(f"{task_id}, {COPIES} copies, by default", threaded, "one thread", alone)
    for env in envs:
        env.close()


def minigrid_rows() -> Iterator[Row]:
    import envpool

    for mode in ("NextStep", "SameStep"):
        ours = gym.make_vec("Exapt/Maze-v0", COPIES, threads=1, autoreset_mode=mode)
        # The simplest of its grids, and one of a maze's size.
        names = "MiniGrid-Empty-8x8-v0", "MiniGrid-FourRooms-v0"
        pools = [envpool.make_gymnasium(name, num_envs=COPIES, num_threads=1) for name in names]
        ours.reset(seed=0)
        timers = [partial(vector_seconds, ours, random_actions(ours.action_space, 100))]
        for pool in pools:
            pool.reset()
            actions = np.random.default_rng(0).integers(pool.action_space.n, size=(10, COPIES))
            timers.append(partial(vector_seconds, pool, list(actions.astype(np.int32))))
        # Short turns, because EnvPool's worker thread suffers most from a busy machine.
        time, *theirs = best_of_each(*timers, repeats=60)
        for name, each in zip(names, theirs, strict=True):
            yield Row(f"{COPIES} mazes, {mode}", time, f"EnvPool {name}", each, at_least=10)


def wrapper_rows(copies: int = COPIES) -> Iterator[Row]:
    """Around mazes, whose steps are so cheap that a wrapper's own cost shows most."""
    first, second = "Exapt/MazeExplore-v0", "Exapt/Maze-v0"
    for name, wrap in {
        "TaskSwitch": partial(TaskSwitch, to=second, after_steps=10**9),
        "TaskBlend": partial(TaskBlend, to=second, over_steps=1),
        "TaskProbe": partial(TaskProbe, task=second),
    }.items():
        singles = wrap(gym.make(first)), gym.wrappers.RecordEpisodeStatistics(gym.make(first))
        actions = random_actions(singles[0].action_space, 1000)
        ours, theirs = best_of_each(*(partial(step_seconds, env, actions) for env in singles))
        yield Row(f"A maze step in {name}", ours, "in RecordEpisodeStatistics", theirs)
        vectors = (
            wrap(gym.make_vec(first, copies)),
            gym.wrappers.vector.RecordEpisodeStatistics(gym.make_vec(first, copies)),
        )
        actions = random_actions(vectors[0].action_space, 40)
        for env in vectors:
            env.reset(seed=0)
        ours, theirs = best_of_each(*(partial(vector_seconds, env, actions) for env in vectors))
        yield Row(f"{copies:,} mazes in {name}", ours, "in RecordEpisodeStatistics", theirs)


def sb3_rows() -> Iterator[Row]:
    from stable_baselines3.common.vec_env import DummyVecEnv, VecMonitor

    from exapt_envs.sb3 import to_sb3

    vector = gym.make_vec("Exapt/Maze-v0", COPIES)
    envs = to_sb3(vector), VecMonitor(DummyVecEnv([partial(gym.make, "Exapt/Maze-v0")] * COPIES))
    actions = random_actions(vector.action_space, 40)
    for env in envs:
        env.reset()
    ours, theirs = best_of_each(*(partial(vector_seconds, env, actions) for env in envs))
    yield Row(f"{COPIES} mazes through to_sb3", ours, "SB3's DummyVecEnv", theirs)


def rows(wanted: Sequence[str] = ("",)) -> Iterator[Row]:
    ids = [each for each in exapt_envs.task_ids() if any(part in each for part in wanted)]
    for task_id in ids:
        yield from single_rows(task_id)
        yield from vector_rows(task_id)
    if "Exapt/Maze-v0" in ids:
        yield from wrapper_rows()
        yield from sb3_rows()
        yield from minigrid_rows()


if __name__ == "__main__":
    report(rows(sys.argv[1:] or [""]))
