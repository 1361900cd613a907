"""Every wrapper survives its spec, copying and subprocesses."""

import copy
import pickle

import gymnasium as gym
import pytest
from gymnasium.envs.registration import EnvSpec
from gymnasium.utils.env_checker import check_env

from exapt_envs import TaskBlend, TaskProbe, TaskSwitch
from tests.envs.vector.helpers import assert_same, random_actions

EXPLORE, MAZE = "Exapt/MazeExplore-v0", "Exapt/Maze-v0"


def wrapped(make):
    env = TaskSwitch(make(EXPLORE, arrows="blocking"), MAZE, after_episodes=3, options={"maze": 6})
    env = TaskSwitch(env, make(EXPLORE, maze=5), after_episodes=3)
    return TaskProbe(TaskBlend(env, MAZE, over_episodes=8), EXPLORE, "explored")


def make_vec(task_id, **options):
    return gym.make_vec(task_id, 2, autoreset_mode="SameStep", **options)


def play(env, actions):
    results = []
    for action in actions:
        results.append(env.step(action))
        if isinstance(env, gym.Env) and results[-1][2]:
            results.append(env.reset())
    return results


@pytest.mark.parametrize(("make", "remake"), [(gym.make, gym.make), (make_vec, gym.make_vec)])
def test_the_spec_remakes_the_whole_schedule(make, remake):
    env = wrapped(make)
    actions = random_actions(env, 150)
    expected = env.reset(seed=1), play(env, actions)
    assert env.unwrapped.task.maze == 5
    for spec in (env.spec, EnvSpec.from_json(env.spec.to_json()), remake(env.spec).spec):
        again = remake(spec)
        assert_same((again.reset(seed=1), play(again, actions)), expected)


@pytest.mark.parametrize("make", [gym.make, make_vec])
@pytest.mark.parametrize("clone", [copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))])
def test_a_copy_continues_identically(make, clone):
    env = wrapped(make)
    env.reset(seed=1)
    actions = random_actions(env, 150)
    play(env, actions[:15])
    twin = clone(env)
    assert_same(play(env, actions), play(twin, actions))


def test_spawned_subprocesses():
    spec = wrapped(gym.make).spec
    here = gym.make_vec(spec, 1, "sync")
    there = gym.make_vec(spec, 1, "async", {"context": "spawn"})
    actions = random_actions(here, 100)
    assert_same(*((env.reset(seed=0), play(env, actions)) for env in (here, there)))
    there.close()


@pytest.mark.filterwarnings("ignore:.*different from the unwrapped")
def test_check_env():
    check_env(TaskProbe(TaskBlend(gym.make(EXPLORE), MAZE, 10, after=100), MAZE))
