import gymnasium as gym
import numpy as np
import pytest
from gymnasium.vector import AutoresetMode

import exapt_envs
from exapt_envs import TaskSwitch
from tests.envs.vector.helpers import assert_same, random_actions

sb3 = pytest.importorskip("stable_baselines3")

from stable_baselines3.common.env_checker import check_env  # noqa: E402
from stable_baselines3.common.vec_env import DummyVecEnv  # noqa: E402

from exapt_envs.sb3 import to_sb3  # noqa: E402

EXPLORE, MAZE = "Exapt/MazeExplore-v0", "Exapt/Maze-v0"


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("task_id", exapt_envs.task_ids())
def test_check_env(task_id):
    with gym.make(task_id) as env:
        check_env(env)


@pytest.mark.parametrize("mode", AutoresetMode)
def test_the_adapter_equals_sb3s_own_vector(mode):
    vector = gym.make_vec(MAZE, 3, autoreset_mode=mode, max_episode_steps=8)
    ours, theirs = to_sb3(vector), DummyVecEnv([lambda: gym.make(MAZE, max_episode_steps=8)] * 3)
    assert ours.seed(4) == theirs.seed(4)
    assert_same(ours.reset(), theirs.reset())
    truncations = []
    for actions in random_actions(vector, 60):
        (*results, infos), (*expected, their_infos) = ours.step(actions), theirs.step(actions)
        assert_same(results, expected)
        for row in results[2].nonzero()[0]:
            assert_same({key: infos[row][key] for key in their_infos[row]}, their_infos[row])
            assert infos[row]["episode"]["r"] == pytest.approx(np.log(infos[row]["fitness"]))
            assert infos[row]["is_success"] is False
            truncations.append(infos[row]["TimeLimit.truncated"])
    assert set(truncations) == {True, False}


@pytest.mark.parametrize("mode", AutoresetMode)
def test_a_switch_counts_the_steps_that_ppo_counts(mode):
    vector = gym.make_vec(EXPLORE, 4, autoreset_mode=mode, horizon=1)
    env, tasks = to_sb3(TaskSwitch(vector, MAZE, after_steps=40)), []

    def note(names, _):
        tasks.extend(info["task"] for info in names["infos"])
        return True

    sb3.PPO("MlpPolicy", env, n_steps=16, n_epochs=1, seed=0, device="cpu").learn(64, note)
    assert tasks == [EXPLORE] * 40 + [MAZE] * 24
    assert env.get_attr("stage") == [1] * 4


def test_methods_and_action_masks_reach_through():
    env = to_sb3(TaskSwitch(gym.make_vec("Exapt/BallGame-v0", 2, min_boxes=1), "Exapt/LEA-v0"))
    env.reset()
    assert [mask[-1] for mask in env.env_method("action_masks")] == [False, False]
    env.step(np.array([[0, 0, 1], [0, 0, 1]]))
    assert [mask[-1] for mask in env.env_method("action_masks", indices=1)] == [True]
    env.env_method("switch")
    env.reset()
    assert env.get_attr("stage", 0) == [1]
