import copy
import pickle

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.vector import AutoresetMode

import exapt_envs
from tests.envs.vector.helpers import assert_same, random_actions, step_and_restart

COPIES = 3
# Also a maze that is reset from Python, and a task that is not fused.
CASES = [(task_id, {}) for task_id in exapt_envs.task_ids()]
CASES += [("Exapt/Maze-v0", {"maze": "generated"}), ("Exapt/Jump-v0", {"engine": "pybullet"})]


def pair(task_id, mode, count=COPIES, threads=None, **options):
    native = gym.make_vec(task_id, count, autoreset_mode=mode, threads=threads, **options)
    singles = gym.make_vec(task_id, count, "sync", {"autoreset_mode": mode}, **options)
    return native, singles


def play_alike(native, singles, steps, prepare=lambda result: result):
    assert_same(native.reset(seed=7), singles.reset(seed=7))
    endings = 0
    for actions in random_actions(native, steps):
        result = step_and_restart(native, actions)
        assert_same(prepare(result), prepare(step_and_restart(singles, actions)))
        endings += (result[2] | result[3]).sum()
    native.close()
    singles.close()
    return endings


@pytest.mark.parametrize("mode", AutoresetMode)
@pytest.mark.parametrize(("task_id", "options"), CASES)
def test_a_vector_equals_that_many_singles(task_id, options, mode):
    if "engine" in options:
        pytest.importorskip(options["engine"])
    native, singles = pair(task_id, mode, horizon=6, **options)
    assert type(native).__name__ == "TaskVectorEnv"
    assert (native.observation_space, native.action_space) == (
        singles.observation_space,
        singles.action_space,
    )
    assert play_alike(native, singles, 2 * native.task.max_steps + 3) >= 2 * COPIES


@pytest.mark.parametrize("task_id", [exapt_envs.task_ids(w)[0] for w in exapt_envs.registry.WORLDS])
def test_threads_change_nothing(task_id):
    native, singles = pair(task_id, AutoresetMode.NEXT_STEP, 18, threads=3, horizon=4)
    assert play_alike(native, singles, 7) >= 18


def test_seeds_stay_in_step_over_many_episodes():
    assert play_alike(*pair("Exapt/Maze-v0", AutoresetMode.SAME_STEP, horizon=2), 600) > 900


@pytest.mark.parametrize("mode", AutoresetMode)
def test_max_episode_steps(mode):
    native, singles = pair("Exapt/Maze-v0", mode, max_episode_steps=4)
    assert play_alike(native, singles, 60, prepare=lambda result: result[:4]) > 30


def test_a_truncated_episode_reports_its_fitness():
    env = gym.make_vec("Exapt/MazeExplore-v0", 2, maze=1, max_episode_steps=1)
    env.reset()
    *_, terminated, truncated, info = env.step([0, 1])
    assert truncated.all() and not terminated.any()
    assert info["fitness"].tolist() == [200, 100]


@pytest.mark.parametrize(
    ("actions", "message"),
    [
        ([0, 11], "copy 1: .* value 0 is 11"),
        ([0, np.nan], "copy 1: .* is nan"),
        ([0], r"needs shape \(2,\)"),
        ([0, [1]], "not made of numbers"),
        (["a", "b"], "not made of numbers"),
        (["1", "2"], "not made of numbers"),
    ],
)
def test_an_illegal_action_changes_no_copy(actions, message):
    env, twin = (gym.make_vec("Exapt/Maze-v0", 2) for _ in range(2))
    assert_same(env.reset(seed=0), twin.reset(seed=0))
    with pytest.raises(ValueError, match=message):
        env.step(actions)
    assert_same(env.step([0, 0]), twin.step([0, 0]))


@pytest.mark.parametrize("seed", [-1, 1.5, "7", [0, -1], [0, 0.5]])
def test_a_bad_seed_is_named(seed):
    with pytest.raises(ValueError, match="a seed is a whole number"):
        gym.make_vec("Exapt/Maze-v0", 2).reset(seed=seed)


def test_stepping_needs_a_running_episode():
    env = gym.make_vec("Exapt/Maze-v0", 2, autoreset_mode="disabled")
    with pytest.raises(gym.error.ResetNeeded):
        env.step([0, 0])
    with pytest.raises(gym.error.ResetNeeded):
        env.reset(options={"reset_mask": np.array([True, False])})
    env.reset()
    env.step([0, 10])
    with pytest.raises(gym.error.ResetNeeded, match=r"copies \[1\]"):
        env.step([0, 0])
    env.close()
    env.close()
    with pytest.raises(gym.error.ResetNeeded):
        env.step([0, 0])
    assert env.reset(seed=[1, None])[0] in env.observation_space


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"num_envs": 0}, "num_envs"),
        ({"autoreset_mode": "same"}, "did you mean 'SameStep'"),
        ({"max_episode_steps": 0}, "max_episode_steps"),
        ({"render_mode": "rgb"}, "did you mean 'rgb_array'"),
        ({"arows": "blocking"}, "did you mean 'arrows'"),
    ],
)
def test_bad_settings_are_named(settings, message):
    with pytest.raises(ValueError, match=message):
        gym.make_vec("Exapt/Maze-v0", **settings)


@pytest.mark.parametrize("clone", [copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))])
@pytest.mark.parametrize("task_id", [exapt_envs.task_ids(w)[0] for w in exapt_envs.registry.WORLDS])
def test_a_copy_continues_identically_or_is_refused(task_id, clone):
    env = gym.make_vec(task_id, 2, horizon=5)
    env.reset(seed=3)
    actions = random_actions(env, 12)
    env.step(actions[0])
    try:
        twin = clone(env)
    except TypeError:
        assert env.task.world in ("creature", "navigator")  # whose engines live outside Python
        return
    results = [env.step(each) for each in actions]
    env.close()
    assert_same(results, [twin.step(each) for each in actions])


def test_each_copy_renders():
    native, singles = pair("Exapt/Maze-v0", AutoresetMode.NEXT_STEP, render_mode="ansi")
    assert_same(native.reset(seed=0), singles.reset(seed=0))
    assert native.render() == singles.render()
