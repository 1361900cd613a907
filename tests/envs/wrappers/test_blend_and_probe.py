import math

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.vector import AutoresetMode

import exapt_envs
from exapt_envs import TaskBlend, TaskProbe, TaskSwitch
from exapt_envs.maze import Act
from exapt_envs.registry import WORLDS
from tests.envs.vector.helpers import assert_same, random_actions, step_and_restart

EXPLORE, MAZE = "Exapt/MazeExplore-v0", "Exapt/Maze-v0"
HOOK = "#####\n#..E#\n#S###\n#####\n"
WALK = [Act.MOVE_FORWARD, Act.FACE_RIGHT, Act.MOVE_FORWARD, Act.STOP]  # 3 cells; 1 from the end


def walk(env):
    env.reset()
    steps = [env.step(act) for act in WALK]
    return sum(step[1] for step in steps), steps[-1][4]


@pytest.mark.parametrize("ramp", [{"over_episodes": 4, "after": 1}, {"over_steps": 16, "after": 4}])
def test_a_blend_moves_the_return_evenly(ramp):
    env = TaskBlend(gym.make(EXPLORE, maze=HOOK), to=MAZE, **ramp)
    for weight in [0, 0, 0.25, 0.5, 0.75, 1, 1]:
        total, info = walk(env)
        assert total == pytest.approx((1 - weight) * math.log(60) + weight * math.log(10))
        assert (info["blend"], info["fitness"]) == (weight, 60)


def test_a_probe_reports_and_changes_nothing():
    total, info = walk(TaskProbe(gym.make(EXPLORE, maze=HOOK), MAZE))
    assert info.pop("probe")["fitness"] == 10
    assert (total, info) == walk(gym.make(EXPLORE, maze=HOOK))


def test_probes_stack_and_see_truncated_episodes():
    inner = TaskProbe(gym.make(EXPLORE, maze=HOOK, max_episode_steps=1), MAZE, "solving")
    env = TaskProbe(inner, gym.make(EXPLORE))
    env.reset()
    info = env.step(Act.MOVE_FORWARD)[4]
    assert (info["solving"]["fitness"], info["probe"]["fitness"]) == (20 / 3, 40)
    with pytest.raises(ValueError, match="another `name`"):
        TaskProbe(env, MAZE, "solving")


@pytest.mark.parametrize("world", WORLDS)
def test_a_full_blend_pays_the_other_tasks_return_in_every_world(world):
    first, *_, last = exapt_envs.task_ids(world) * 2
    env = TaskBlend(TaskProbe(gym.make(first, horizon=20), last), last, over_episodes=1)
    env.episodes = 1
    env.reset(seed=0)
    env.action_space.seed(0)
    total, over = 0.0, False
    while not over:
        _, reward, terminated, truncated, info = env.step(env.action_space.sample())
        total, over = total + reward, terminated or truncated
    outcome = env.judge.judge(env.unwrapped.state)
    assert total == pytest.approx(env.judge.episode_return(outcome))
    assert info["probe"]["fitness"] == outcome[0]


@pytest.mark.parametrize("mode", AutoresetMode)
def test_a_vector_of_one_equals_the_single_wrappers(mode):
    def wrap(env):
        switch = TaskSwitch(env, MAZE, after_episodes=5)
        return TaskProbe(TaskBlend(switch, MAZE, over_steps=150), EXPLORE)

    env = wrap(gym.make_vec(EXPLORE, 1, autoreset_mode=mode))
    single = gym.make_vec(EXPLORE, 1, "sync", {"autoreset_mode": mode}, wrappers=[wrap])
    assert_same(env.reset(seed=2), single.reset(seed=2))
    for actions in random_actions(env, 250):
        assert_same(step_and_restart(env, actions), step_and_restart(single, actions))
    assert env.env.weight == 1


@pytest.mark.parametrize("mode", AutoresetMode)
def test_many_copies_are_each_judged_on_their_own_side_of_a_switch(mode):
    switch = TaskSwitch(gym.make_vec(EXPLORE, 6, autoreset_mode=mode), MAZE, after_episodes=10)
    blend = TaskBlend(switch, EXPLORE, over_episodes=30)
    env = TaskProbe(TaskProbe(blend, EXPLORE, "explore"), MAZE, "solve")
    env.reset(seed=0)
    totals, weights = np.zeros(6), []
    for actions in random_actions(env, 120):
        _, rewards, ended, _, info = step_and_restart(env, actions)
        totals += rewards
        last = info.get("final_info", info)
        for row in ended.nonzero()[0]:
            own, other, weight = (
                last["fitness"][row],
                last["explore"]["fitness"][row],
                last["blend"][row],
            )
            assert own == (other if last["task"][row] == EXPLORE else last["solve"]["fitness"][row])
            assert totals[row] == pytest.approx((1 - weight) * np.log(own) + weight * np.log(other))
            totals[row] = 0
            weights.append(weight)
    assert blend.episodes == len(weights) and len(set(weights)) > 10 and weights[-1] == 1


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: TaskProbe(gym.make(MAZE), "Exapt/LEA-v0"), "belongs to the board world"),
        (lambda: TaskProbe(gym.make(MAZE), "CartPole-v1"), "CartPole-v1 is not an Exapt task"),
        (lambda: TaskProbe(gym.make("CartPole-v1"), MAZE), "is not an Exapt task"),
        (lambda: TaskProbe(gym.make_vec(MAZE, 2, "sync"), MAZE), "wrap each copy instead"),
        (lambda: TaskProbe(gym.make(MAZE), "Exapt/Mase-v0"), "did you mean 'Exapt/Maze-v0'"),
        (lambda: TaskBlend(gym.make(MAZE), EXPLORE), "either over_episodes or over_steps"),
        (lambda: TaskBlend(gym.make(MAZE), EXPLORE, over_steps=0), "over_steps"),
        (
            lambda: TaskProbe(
                gym.make("Exapt/Jump-v0"), "Exapt/Water-v0", options={"body": "snake"}
            ),
            "spaces differ",
        ),
    ],
)
def test_mistakes_are_refused_at_once(make, message):
    with pytest.raises(ValueError, match=message):
        make()
