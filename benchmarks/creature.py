"""Creatures on rough terrain, with their senses and programs running.

`python -m benchmarks.creature memory` plays 2,000 random creatures on each engine instead.
"""

import functools
import resource
import sys
from collections.abc import Iterator
from typing import Any

import gymnasium as gym
import numpy as np

from benchmarks.harness import Row, report, seconds
from benchmarks.peers.mujoco_creature import Replay
from exapt_envs import task_ids
from exapt_envs.compiled import entry
from exapt_envs.compiled.rng import new_rng
from exapt_envs.creature.cycle import step
from exapt_envs.creature.senses import observe
from exapt_envs.creature.tasks import RoughTerrain
from exapt_envs.env import TaskEnv
from exapt_envs.spaces import Floats
from exapt_evolve.creatures.agent import Creature
from exapt_evolve.creatures.method import CreatureEncoding
from exapt_evolve.creatures.settings import CreatureSettings
from exapt_evolve.evaluation import Evaluator
from exapt_evolve.evaluation.episode import play_compiled
from exapt_evolve.evaluation.trial import no_cutoffs

SIZES = 4, 10, 20, 40
CREATURES = 4  # of each size
CYCLES = 1000
PYBULLET_CYCLES = {4: 1000, 10: 500, 20: 200, 40: 100}  # it is too slow for them all
PYBULLET_DEFAULTS = {"numSolverIterations": 50, "contactERP": 0.08}


def random_creatures() -> Iterator[Creature]:
    encoding, rng = CreatureEncoding(CreatureSettings()), new_rng(0)
    while True:
        yield from encoding.random(100, rng)


def actions_of(creature: Creature) -> Floats:
    env = TaskEnv(RoughTerrain, body=creature.body, horizon=CYCLES)
    observation, ended, actions = env.reset(seed=0)[0], False, []
    creature.reset()
    while not ended:
        actions.append(creature.act(observation))
        observation, _, ended, *_ = env.step(actions[-1])
    return np.array(actions)


def samples() -> dict[int, list[tuple[Creature, Floats]]]:
    """The first random creatures of each size that keep moving and do not explode."""
    found: dict[int, list[tuple[Creature, Floats]]] = {size: [] for size in SIZES}
    for creature in random_creatures():
        chosen = found.get(len(creature.body))
        if chosen is not None and len(chosen) < CREATURES:
            actions = actions_of(creature)
            if len(actions) == CYCLES and np.ptp(actions[CYCLES // 2 :, ::2], axis=0).max() > 0.5:
                chosen.append((creature, actions))
            if all(len(chosen) == CREATURES for chosen in found.values()):
                break
    return found


def episode_seconds(creature: Creature, cycles: int) -> float:
    task = RoughTerrain(body=creature.body, horizon=cycles)
    state = task.new_state()
    return seconds(lambda: play_compiled(task, state, creature, 0, no_cutoffs(1), 0))


def pybullet_seconds(creature: Creature, actions: Floats, time_step: float) -> float:
    """A Python loop with pybullet's default solver, which reads the senses but runs no programs."""
    options = {"engine": "pybullet", "time_step": time_step, "joint_strength": 1e30}
    env: Any = TaskEnv(RoughTerrain, body=creature.body, **options)
    env.reset(seed=0)
    env.state.engine.client.setPhysicsEngineParameter(**PYBULLET_DEFAULTS)
    env.step(actions[0])
    return seconds(lambda: [env.step(action) for action in actions[1:]], 1, warm_up=False)


def cycle_rows(size: int, chosen: list[tuple[Creature, Floats]]) -> Iterator[Row]:
    what, ours, bare = f"A control cycle, {size} segments", 0.0, 0.0
    for creature, _ in chosen:
        task = RoughTerrain(body=creature.body, horizon=CYCLES)
        replay = Replay(task, actions_of(creature))
        ours += episode_seconds(creature, CYCLES) / (CYCLES * CREATURES)
        bare += seconds(replay.play) / (CYCLES * CREATURES)
    yield Row(what, ours, "MuJoCo's bare stepping", bare, at_most=1.2)
    cycles = PYBULLET_CYCLES[size]
    ours = sum(episode_seconds(creature, cycles) for creature, _ in chosen) / (cycles * CREATURES)
    for time_step in 0.001, 0.005:
        theirs = sum(pybullet_seconds(one, actions[:cycles], time_step) for one, actions in chosen)
        peer = f"a pybullet loop at {time_step * 1000:g} ms, over the first {cycles} cycles"
        target = 30 if (size, time_step) == (10, 0.001) else None
        yield Row(what, ours, peer, theirs / (cycles * CREATURES), at_least=target)


def building_row(size: int, creature: Creature) -> Row:
    task = RoughTerrain()

    def build() -> None:
        own = task.with_options(body=creature.body)
        own.reset(own.new_state(), 0)

    episode = episode_seconds(creature, CYCLES) * task.horizon / CYCLES
    return Row(f"Building a model, {size} segments", seconds(build, 9), "its episode", episode)


@entry
def _replay(rules: Floats, state: Any, actions: Floats, observation: Floats) -> None:
    for action in actions:
        step(rules, state, action)
        observe(rules, state, observation)


def gym_row() -> Row:
    def play(env: gym.Env[Any, Any], actions: list[Any]) -> None:
        env.reset(seed=0)
        for action in actions:
            if env.step(action)[2]:
                env.reset()

    env: Any = gym.make("Exapt/RoughTerrain-v0")
    task, state = env.unwrapped.task, env.unwrapped.state
    actions = np.random.default_rng(0).uniform(-1, 1, (CYCLES, 32)).astype(np.float32)

    def compiled() -> None:
        task.reset(state, 0)
        _replay(task.rules, state, actions, task.observe(state))

    theirs = seconds(compiled, 9)
    theirs += seconds(functools.partial(play, gym.make("CartPole-v1"), [0, 1] * (CYCLES // 2)), 9)
    ours = seconds(functools.partial(play, env, list(actions)), 9)
    peer = "the compiled step and a CartPole-v1 step"
    return Row("A `gym.make` step, quadruped", ours / CYCLES, peer, theirs / CYCLES, at_most=1)


def frame_row(name: str, creature: Creature, actions: Floats) -> Row:
    env = gym.make(f"Exapt/{name}-v0", body=creature.body, render_mode="rgb_array")
    env.reset(seed=0)
    for action in actions[:300]:
        if env.step(action)[2]:
            break
    what = f"A 480 by 360 frame of {name}, {len(creature.body)} segments"
    return Row(what, seconds(env.render, 5), "30 frames a second", 1 / 30, at_least=1)


def rows() -> Iterator[Row]:
    found = samples()
    for size, chosen in found.items():
        yield from cycle_rows(size, chosen)
        yield building_row(size, chosen[0][0])
    yield gym_row()
    for name in "RoughTerrain", "SphereCatch", "Water":
        for size in SIZES[0], SIZES[-1]:
            yield frame_row(name, *found[size][0])


def report_memory() -> None:
    """The process's peak memory as ever more bodies are built and played, in every task."""
    for engine, horizon in ("mujoco", 200), ("pybullet", 5):
        creatures, peaks, exploded = random_creatures(), [], 0
        for batch in range(20):
            task_id = task_ids("creature")[batch % 6]
            evaluator = Evaluator(task_id, {"engine": engine, "horizon": horizon})
            results = evaluator.evaluate([next(creatures) for _ in range(100)], seed=batch)
            exploded += int(results.components["exploded"].sum())
            peaks.append(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024)
        print(f"{engine}: {exploded} of 2,000 exploded; peak MB after each 500: {peaks[4::5]}")


if __name__ == "__main__":
    report_memory() if sys.argv[1:] == ["memory"] else report(rows())
