"""The five fitness functions against worked values, and the rewards and sensors."""

import math

import gymnasium as gym
import numpy as np
import pytest

from examples.navigator_scripted import collect, push
from exapt_envs import task_ids
from exapt_envs.navigator import tasks
from exapt_envs.navigator.senses import OBSERVATIONS
from exapt_envs.task import FITNESS


def fitness_of(task, to_target=(0, 0, 1), to_depot=(0, 0, 1), **tallies):
    state = task.new_state()
    for name, value in {"to_target": to_target, "to_depot": to_depot, **tallies}.items():
        state.episode[name] = value
    return task.judge(state)[FITNESS]


def test_function_a():
    task = tasks.NavigatorApproach()
    assert fitness_of(task, (16_000, 160, 1), farthest=120, cycles=160, collisions=80) == 100 - 30
    assert fitness_of(task) == 0


@pytest.mark.parametrize("task", [tasks.NavigatorAvoid(), tasks.NavigatorChase()])
def test_function_b(task):
    half_in_collision = {"to_target": (16_000, 160, 1), "cycles": 160, "collisions": 80}
    assert fitness_of(task, farthest=60, **half_in_collision) == pytest.approx(85 / 0.85)
    assert fitness_of(task, farthest=480, **half_in_collision) == pytest.approx(-20 * 0.85)


def test_function_c():
    task, pursuits = tasks.Navigator(), ((1999, 10, 0.02), (799, 4, 0.1))
    # 100000 * (0.02 * 2000 / 4000 + 0.1 * 800 / 1600)
    assert fitness_of(task, *pursuits, cycles=100) == pytest.approx(6000)
    assert fitness_of(task, *pursuits, cycles=100, collisions=100) == pytest.approx(6000 / 0.7)
    assert fitness_of(task) == pytest.approx(500)


@pytest.mark.parametrize("farthest", [0, 100, 500])
@pytest.mark.parametrize("task", [tasks.NavigatorAvoid(), tasks.Navigator()])
def test_more_collisions_always_score_worse(task, farthest):
    values = [
        fitness_of(task, (8000, 160, 0.5), farthest=farthest, cycles=160, collisions=collisions)
        for collisions in range(0, 161, 8)
    ]
    assert (np.diff(values) > 0).all()


@pytest.mark.parametrize(
    ("navigator", "target", "tallies", "expected"),
    [
        (0, 100, {"travelled": 70}, 4e6 - 70),
        (5, 100, {"travelled": 70, "switch_cycle": 100}, 4e6 - 70 * 3),  # 5 closer is not enough
        (40, 100, {"travelled": 70}, 3e6 - 40),
        (40, 100, {"switch_cycle": 1}, 3e6 - 40 * 0.03),
        (40, 96, {"pushed": 4}, 3e6 - 44),
        (40, 90, {"pushed": 12}, 2e6 - 12),
        (40, 90, {"pushed": 12, "switch_cycle": 300}, 2e6 - 12 * 9),
        (40, 250, {"pushed": 150}, 1e6 - 150 * 10),
        (40, 250, {"switch_cycle": 200, "switch_gap": 100}, 1e6 - 150 * 6 * 95),
    ],
)
def test_the_tiers(navigator, target, tallies, expected):
    """On a line: the navigator starts at 0, the target at 100, and the depot is at 300."""
    task = tasks.NavigatorPushTiers()
    state = task.new_state()
    state.bodies["x"], state.bodies["depot_x"] = (navigator, target), 300
    state.bodies["y"] = state.bodies["depot_y"] = 0
    for name, value in {"first_range": 100, "first_gap": 200, **tallies}.items():
        state.episode[name] = value
    assert task.judge(state)[FITNESS] == pytest.approx(expected, abs=1e-6)


def test_pushing_counts_targets_in_or_touching_their_own_depots():
    env = gym.make("Exapt/NavigatorPush-v0", horizon=2).unwrapped
    env.reset(seed=0)
    bodies = env.state.bodies
    for index, offset in (1, 0), (2, 27.9), (3, 28.1):
        bodies["depot_x"][index], bodies["depot_y"][index] = bodies["x"][index], bodies["y"][index]
        bodies["depot_x"][index] += offset
    bodies["depot_x"][4], bodies["depot_y"][4] = bodies["x"][5], bodies["y"][5]
    assert env.step([0, 0, 0])[1] == 2
    bodies["depot_y"][1] += 50
    _, reward, terminated, _, info = env.step([0, 0, 0])
    assert (reward, terminated, info["fitness"]) == (-1, True, 1)


def positions(env):
    return env.state.bodies["x"] + 1j * env.state.bodies["y"]


def test_function_a_from_a_whole_episode():
    env = gym.make("Exapt/NavigatorApproach-v0").unwrapped
    observation, info = env.reset(seed=4)
    path = [positions(env)]
    while not info:
        observation, _, _, _, info = env.step(collect(observation))
        path.append(positions(env))
    navigator, target = np.transpose(path)
    expected = np.abs(navigator - target)[1:].mean() - np.abs(navigator - navigator[0]).max() / 4
    assert info["fitness"] == pytest.approx(expected)


def test_function_c_from_a_whole_episode():

    env = gym.make("Exapt/Navigator-v0", horizon=300).unwrapped
    observation, info = env.reset(seed=4)
    legs = [([], [])]
    while not info:
        tracked, carrying = env.state.episode["tracked"][0], observation[9]
        observation, _, _, _, info = env.step(collect(observation))
        places = positions(env)
        legs[-1][0].append(abs(places[0] - places[tracked]))
        if carrying:
            legs[-1][1].append(abs(places[0] - (320 + 340j)))
            legs += [] if observation[9] else [([], [])]
    products = [
        math.prod((sum(leg) + 1) / max(1, len(leg)) / 400 for leg in kind)
        for kind in zip(*legs, strict=True)
    ]
    assert info["delivered"] == len(legs) - 1 > 3
    expected = 1e5 * sum(products) / (1 - 0.3 * info["collision_share"])
    assert info["fitness"] == pytest.approx(expected, rel=1e-9, abs=0)


def test_the_tiers_from_a_whole_episode():
    env = gym.make("Exapt/NavigatorPushTiers-v0").unwrapped
    observation, info = env.reset(seed=1)
    depot = complex(*env.state.bodies[["depot_x", "depot_y"]][1].item())
    gaps = [abs(positions(env)[1] - depot)]
    while not info:
        steer, thrust, _ = push(observation)
        observation, _, _, _, info = env.step([steer, thrust, len(gaps) in (90, 200)])
        gaps.append(abs(positions(env)[1] - depot))
    boost = 100 - 10 * gaps[89] / gaps[0]
    assert 1e6 - info["fitness"] == pytest.approx((gaps[0] - gaps[-1]) * 2.7 * boost)


@pytest.mark.parametrize("task_id", task_ids("navigator"))
def test_rewards_add_up_at_every_step_and_observations_stay_in_bounds(task_id):
    env = gym.make(task_id, horizon=400).unwrapped
    (observation, info), total = env.reset(seed=2), 0.0
    while not info:
        action = (push if "Push" in task_id else collect)(observation)
        observation, reward, _, _, info = env.step(action)
        total += reward
        assert observation in env.observation_space
        assert total == pytest.approx(env.task.episode_return(env.task.judge(env.state)))
    assert 0 < abs(total) < 25


@pytest.mark.parametrize(
    ("task", "worst_to_best"),
    [
        (tasks.NavigatorAvoid(), [300, 0, -50]),
        (tasks.Navigator(), [1e5, 1, 1e-12]),
        (tasks.NavigatorPushTiers(), [4e6, 4e6 - 1, 3e6 + 1, 3e6 - 1, 2e6 - 9, 1e6 + 5, 1e6, 5e5]),
        (tasks.NavigatorPush(), [0, 1, 20]),
    ],
)
def test_a_better_fitness_has_a_higher_return(task, worst_to_best):
    assert (np.diff([task.episode_return([value]) for value in worst_to_best]) > 0).all()
    assert task.measure.maximise == (worst_to_best[0] < worst_to_best[-1])


def test_collecting_the_last_target_ends_the_episode():
    env = gym.make("Exapt/Navigator-v0", targets=2).unwrapped
    observation, info = env.reset(seed=0)
    while not info:
        observation, _, terminated, _, info = env.step(collect(observation))
    seen = dict(zip(OBSERVATIONS, observation, strict=True))
    assert terminated and info["delivered"] == 2
    assert seen["time_left"] > 0.5 and seen["delivered"] == 1 and seen["target_direction"] == 0


def test_the_switch_steps_through_the_pairs_only_above_a_half():
    env = gym.make("Exapt/NavigatorPush-v0", targets=3).unwrapped
    first = env.reset(seed=0)[0][3:7].tolist()
    seen = [env.step([0, 0, switch])[0][3:7].tolist() for switch in (0.5, 0.51, -1, 1, 1)]
    assert seen[0] == seen[4] == first
    assert first != seen[1] == seen[2] != seen[3] != first


@pytest.mark.parametrize(
    ("offset", "direction"), [(10, 0), (10j, 0.5), (-10j, -0.5), (-50 + 50j, 0.75)]
)
def test_trackers(offset, direction):
    task = tasks.NavigatorPushTiers()
    state = task.new_state()
    navigator = state.bodies[0]
    place = complex(navigator["x"], navigator["y"]) + offset * np.exp(1j * navigator["angle"])
    state.bodies["x"][1], state.bodies["y"][1] = place.real, place.imag
    distance = (1 - 3500 / (abs(offset) ** 2 + 3500)) ** 2
    assert task.observe(state)[3:5] == pytest.approx([direction, distance], abs=1e-7)


@pytest.mark.parametrize(
    "options", [{"horizon": 0}, {"horizon": 10**9}, {"targets": 21}, {"top_speed": 500}]
)
def test_impossible_options_are_named(options):
    with pytest.raises(ValueError, match=next(iter(options))):
        gym.make("Exapt/Navigator-v0", **options)
