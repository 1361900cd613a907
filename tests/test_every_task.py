"""The promises that every registered id keeps."""

import copy
import random
import subprocess
import sys

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

from exapt_envs import task_ids
from exapt_envs.registry import WORLDS
from exapt_evolve import Evaluator

every_id = pytest.mark.parametrize("task_id", task_ids())


def make(task_id, **options):
    return gym.make(task_id, horizon=40, **options)


def script(env, seed=0):
    env.action_space.seed(seed)
    return [env.action_space.sample() for _ in range(50)]


def steps(env, actions):
    """Each step's observation, reward, flags and info, until the episode ends."""
    for action in actions:
        observation, *rest = env.step(action)
        assert observation in env.observation_space
        yield observation.tobytes(), *rest
        if rest[1] or rest[2]:
            return


def episode(env, seed, actions):
    env.reset(seed=seed)
    return list(steps(env, actions))


@every_id
@pytest.mark.filterwarnings("error")
def test_check_env(task_id):
    check_env(gym.make(task_id).unwrapped)


@pytest.mark.parametrize("world", WORLDS)
def test_the_tasks_of_a_world_have_equal_spaces(world):
    first, *others = map(gym.make, task_ids(world))
    for env in [first, *others]:
        assert env.observation_space == first.observation_space
        assert env.action_space == first.action_space
        assert env.unwrapped.task.world == world


@every_id
def test_rewards_add_up_to_an_increasing_function_of_the_fitness(task_id):
    env, pairs = make(task_id), []
    task = env.unwrapped.task
    for seed in range(4):
        played = episode(env, 0, script(env, seed))
        *_, terminated, truncated, info = played[-1]
        assert terminated or truncated
        assert len(played) <= 40
        total = sum(step[1] for step in played)
        outcome = task.judge(env.unwrapped.state)
        assert total == pytest.approx(task.episode_return(outcome), abs=1e-6)
        assert info["fitness"] == outcome[0]
        assert abs(total) < 1000
        pairs.append((info["fitness"] * (1 if task.measure.maximise else -1), total))
    assert (np.diff([total for _, total in sorted(pairs)]) >= -1e-6).all()


@every_id
def test_the_runner_agrees_with_gym_make(task_id):
    env = make(task_id)
    actions = script(env)
    played, remaining = episode(env, 7, actions), iter(actions)
    results = Evaluator(task_id, {"horizon": 40}).evaluate([lambda _: next(remaining)], seed=7)
    assert results.fitness[0] == played[-1][-1]["fitness"]


@every_id
def test_a_seed_fixes_an_episode_whatever_else_runs(task_id):
    used, other = make(task_id), make(task_id)
    actions = script(used)
    before = random.getstate(), np.random.get_state()[1].tobytes()  # noqa: NPY002
    alone = episode(make(task_id), 3, actions)
    episode(used, 4, script(used, 1))
    used.reset(seed=3)
    interleaved = []
    for step in steps(used, actions):
        interleaved.append(step)
        other.reset(seed=5)
        other.step(actions[0])
        other.close()
        other.close()
    assert interleaved == alone
    assert before == (random.getstate(), np.random.get_state()[1].tobytes())  # noqa: NPY002


@every_id
def test_a_copy_continues_identically_or_is_refused(task_id):
    env = make(task_id)
    actions = script(env)
    whole = episode(env, 0, actions)
    half = len(whole) // 2
    episode(env, 0, actions[:half])
    try:
        twins = [env, copy.deepcopy(env)]
    except TypeError:
        twins = [env]
    for twin in twins:
        assert list(steps(twin, actions[half:])) == whole[half:]


@every_id
def test_an_illegal_action_is_refused_and_changes_nothing(task_id):
    env = make(task_id)
    actions = script(env)
    expected = episode(env, 0, actions)
    env.reset(seed=0)
    shape = env.action_space.shape
    for action in (np.full(shape, np.nan), np.full(shape, np.inf), np.zeros((2, 1, *shape)), "x"):
        with pytest.raises(ValueError, match="action"):
            env.step(action)
    assert list(steps(env, actions)) == expected


def test_nothing_is_printed_and_no_display_is_needed():
    code = """
import gymnasium as gym, exapt_envs, sys
for task_id in exapt_envs.task_ids():
    env = gym.make(f"exapt_envs:{task_id}", render_mode="rgb_array")
    env.reset(seed=0)
    env.step(env.action_space.sample())
    assert env.render().std() > 0
    env.close()
assert "exapt_evolve" not in sys.modules
"""
    command = [sys.executable, "-c", f"import os; os.environ.pop('DISPLAY', '')\n{code}"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert (done.returncode, done.stdout, done.stderr) == (0, "", "")
