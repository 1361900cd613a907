import gymnasium as gym
import numpy as np
import pytest

import exapt_envs  # noqa: F401

FINISH = (0, 0, 4)


def started(name="BallGame", **options):
    env = gym.make(f"Exapt/{name}-v0", **options)
    env.reset(seed=0)
    return env


def test_a_later_box_overwrites_an_earlier_one_and_both_count():
    env = started()
    env.step((2, 3, 0))
    observation, *_ = env.step((2, 3, 2))
    assert np.flatnonzero(observation[:-1]).tolist() == [2 * 14 + 3]
    assert observation[2 * 14 + 3] == 0.75
    assert observation[-1] == pytest.approx(398 / 400)
    assert env.step(FINISH)[4]["boxes"] == 2


def test_the_last_box_terminates():
    env = started()
    assert [env.step((0, 0, 1))[2] for _ in range(400)] == [False] * 399 + [True]


def test_finish_is_masked_and_ignored_until_min_boxes():
    env = started(min_boxes=1)
    masks = env.get_wrapper_attr("action_masks")
    assert masks().tolist() == [True] * 48 + [False]
    assert not env.step(FINISH)[2]
    env.step((0, 0, 0))
    assert masks().all()
    assert env.step(FINISH)[2]


@pytest.mark.parametrize(
    ("action", "message"),
    [
        ((30, 0, 0), "value 0 is 30"),
        ((0, -1, 0), "value 1 is -1"),
        ((0, 0, 1.5), "whole number"),
        ((0, 0, float("nan")), "value 2 is nan"),
        ((0, 0), "shape"),
        ("box", "not made of numbers"),
        (("1", "2", "3"), "not made of numbers"),
        (None, "not made of numbers"),
    ],
)
def test_an_illegal_action_changes_nothing(action, message):
    env = started()
    with pytest.raises(ValueError, match=message):
        env.step(action)
    observation, *_, info = env.step(FINISH)
    assert info["boxes"] == 0
    assert observation[-1] == pytest.approx(399 / 400)


def test_text_shows_boxes_paths_and_the_enclosure():
    env = started("BallGameLEA", render_mode="ansi")
    for box in [(0, 5, 2), (0, 6, 1), (0, 7, 1), (1, 1, 0), (2, 0, 0), (2, 2, 0), (3, 1, 0)]:
        env.step(box)
    assert env.render().splitlines()[:4] == [
        ".....LAA|.....",
        ".S......|.....",
        "SoS.....|.....",
        ".S......|.....",
    ]
