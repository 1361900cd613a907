import gymnasium as gym
import numpy as np
import pytest

from exapt_envs import task_ids

BLUE, BLACK = (44, 110, 214), (24, 28, 36)


def colour_near(frame, body, ahead):
    x, y = body["x"] + ahead * body["cos"], body["y"] + ahead * body["sin"]
    return tuple(frame[int(488 - y), int(8 + x)])


@pytest.mark.parametrize("task_id", task_ids("navigator"))
def test_a_frame_shows_the_navigator_where_it_is(task_id):
    env = gym.make(task_id, render_mode="rgb_array").unwrapped
    env.reset(seed=0)
    before = env.render()
    for _ in range(4):
        env.step([0.3, 1, 0])
    frame = env.render()
    assert frame.shape == (528, 656, 3) and frame.dtype == np.uint8
    assert colour_near(frame, env.state.bodies[0], 0) == BLUE
    assert colour_near(before, env.state.bodies[0], 0) != BLUE


def test_a_loaded_navigator_is_black():
    env = gym.make("Exapt/Navigator-v0", render_mode="rgb_array").unwrapped
    env.reset(seed=0)
    env.state.episode["carrying"] = 1
    assert colour_near(env.render(), env.state.bodies[0], -6) == BLACK


def test_a_navigator_out_of_sight_is_pointed_to():
    env = gym.make("Exapt/NavigatorPushTiers-v0", render_mode="rgb_array").unwrapped
    env.reset(seed=0)
    for _ in range(300):
        env.step([0, 1, 0])
    assert (env.render() == (126, 165, 226)).all(axis=2).sum() > 20  # the arrow is a paler blue
