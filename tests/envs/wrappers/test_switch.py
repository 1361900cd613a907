import copy

import gymnasium as gym
import pytest
from gymnasium.utils.env_checker import check_env

from exapt_envs import TaskSwitch

BALL, LEA, SIEVE = "Exapt/BallGame-v0", "Exapt/LEA-v0", "Exapt/Sieve-v0"
FINISH = (0, 0, 4)
SCORING = [(0, 5, 2), (0, 6, 1), (0, 7, 1)]  # 17 points


def episode(env, boxes=(), seed=None):
    """Play an episode, and give the one task that all its infos name."""
    names = {env.reset(seed=seed)[1]["task"]}
    names |= {env.step(action)[4]["task"] for action in [*boxes, FINISH]}
    (name,) = names
    return name


def test_after_episodes_ignores_abandoned_ones_and_reseeding():
    env = TaskSwitch(gym.make(BALL), to=LEA, after_episodes=2)
    env.reset()
    assert [episode(env, seed=0) for _ in range(4)] == [BALL, BALL, LEA, LEA]


def test_after_steps_waits_for_the_episode_to_end():
    env = TaskSwitch(gym.make(BALL), to=LEA, after_steps=5)
    assert [episode(env, SCORING) for _ in range(3)] == [BALL, BALL, LEA]


def test_after_return_needs_a_full_window_at_the_mean():
    env = TaskSwitch(gym.make(BALL), to=LEA, after_return=2.8, window=2)  # log(18) is 2.89
    plays = [SCORING, (), SCORING, SCORING, ()]
    assert [episode(env, boxes) for boxes in plays] == [BALL, BALL, BALL, BALL, LEA]


def test_by_hand_waits_for_the_next_reset_and_can_be_undone():
    env = TaskSwitch(gym.make(BALL), to=LEA)
    env.reset()
    env.switch()
    assert (env.step(FINISH)[4]["task"], env.stage) == (BALL, 0)
    assert (episode(env), env.stage) == (LEA, 1)
    env.stage = 0
    assert episode(env) == BALL
    with pytest.raises(ValueError, match="0 to 1"):
        env.stage = 2


def test_a_third_stage_counts_from_the_second():
    inner = TaskSwitch(gym.make(BALL), to=LEA, after_episodes=2)
    env = TaskSwitch(gym.wrappers.RecordEpisodeStatistics(inner), to=SIEVE, after_episodes=1)
    assert [(episode(env), env.stage) for _ in range(4)] == [
        (BALL, 0),
        (BALL, 0),
        (LEA, 1),
        (SIEVE, 2),
    ]
    env.stage = 1
    assert [episode(env) for _ in range(2)] == [LEA, SIEVE]


def test_an_id_inherits_the_world_but_not_the_task():
    first = gym.make(BALL, min_boxes=3, penalty=7, render_mode="ansi")
    env = TaskSwitch(first, to=LEA, after_episodes=0)
    env.reset()
    assert env.unwrapped.task.given_options() == {"min_boxes": 3}
    assert "enclosed area" in env.render()


def test_one_seed_fixes_both_stages_of_other_peoples_envs():
    def start_of_second_stage(seed):
        env = TaskSwitch(gym.make("CartPole-v1"), to=gym.make("CartPole-v1"), after_steps=1)
        env.reset(seed=seed)
        env.step(0)
        return env.reset()[0].tolist(), env.stage

    assert start_of_second_stage(1) == start_of_second_stage(1) != start_of_second_stage(2)
    assert start_of_second_stage(1)[1] == 1


@pytest.mark.parametrize("make", [gym.make, gym.make_vec])
def test_a_seeded_action_space_carries_on_past_the_switch(make):
    plain, env = make(BALL), TaskSwitch(make(BALL), to=LEA, after_episodes=0)
    for each in plain, env:
        each.action_space.seed(0)
        each.reset()
    assert env.stage == 1
    for _ in range(5):
        assert (env.action_space.sample() == plain.action_space.sample()).all()


def test_unequal_spaces_are_refused_with_both_shown():
    with pytest.raises(ValueError, match=r"(?s)observation spaces differ.*421.*CartPole-v1: Box"):
        TaskSwitch(gym.make(BALL), to="CartPole-v1")


def test_spec_and_copies_keep_the_schedule():
    env = TaskSwitch(gym.make(BALL), to=LEA, after_episodes=1)
    episode(env)
    assert episode(copy.deepcopy(env)) == episode(env) == LEA
    again = gym.make(env.spec)
    assert [episode(again) for _ in range(2)] == [BALL, LEA]


@pytest.mark.filterwarnings("ignore:.*different from the unwrapped")
def test_check_env():
    check_env(TaskSwitch(gym.make(BALL), to=LEA, after_episodes=100))
