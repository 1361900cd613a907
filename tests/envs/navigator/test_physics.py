"""The compiled world against pymunk's public API, and what must hold of any episode."""

import copy
import gc
import pickle

import gymnasium as gym
import numpy as np
import psutil
import pytest

from benchmarks.peers.pymunk_navigator import PlainNavigator
from examples.navigator_scripted import collect, play, push
from exapt_envs import task_ids
from exapt_envs.navigator import arena

IDS = task_ids("navigator")


def make(name, **options):
    return gym.make(f"Exapt/{name}-v0", **options).unwrapped


def rough_controller(task_id, seed):
    """The scripted controller, with bursts of blind driving that hit things."""
    rng = np.random.default_rng(seed)
    scripted, held, cycle = push if "Push" in task_id else collect, None, 0

    def choose(observation):
        nonlocal held, cycle
        if cycle % 40 == 0:
            held = [rng.uniform(-0.1, 0.1), rng.choice([-1, 1]), 0] if rng.random() < 0.3 else None
        cycle += 1
        return np.float32(held or scripted(observation))

    return choose


def trace(env, seed, cycles=300):
    observation, _ = env.reset(seed=seed)
    choose, seen = rough_controller(env.spec.id, seed), [observation]
    for _ in range(cycles):
        observation, _, done, _, _ = env.step(choose(observation))
        seen.append(observation)
        if done:
            break
    return np.array(seen)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("task_id", IDS)
def test_an_episode_equals_the_public_api_bit_for_bit(task_id, seed):
    env = gym.make(task_id, horizon=700).unwrapped
    trace(env, 99)  # a used space must behave as a new one
    observation, info = env.reset(seed=seed)
    plain, choose = PlainNavigator(env.state), rough_controller(task_id, seed)
    while not info:
        assert np.allclose(observation[:10], plain.sensors(), rtol=0, atol=2e-7)
        action = choose(observation)
        observation, _, _, _, info = env.step(action)
        plain.cycle(*action.tolist())
        assert env.state.episode["delivered"][0] == plain.delivered()
        assert env.state.bodies[["x", "y", "vx", "vy", "angle", "spin"]].tolist() == [
            (*body.position, *body.velocity, body.angle, body.angular_velocity)
            for body in (plain.body, *plain.targets)
        ]
    assert info["delivered"] == plain.delivered()
    assert info["collision_share"] == plain.collisions / env.state.episode["cycles"][0]
    assert info["travelled"] > 1000


def test_the_comparison_meets_walls_and_every_antenna():
    seen = np.vstack([trace(make("Navigator"), seed, 700) for seed in range(3)])
    assert (seen[:, :3].max(axis=0) == 1).all()
    assert ((seen[:, :3] > 0) & (seen[:, :3] < 1)).any(axis=0).all()
    assert seen[:, 14].max() > 0.01


def inside_depth(points, corners):
    """How far each point is inside a convex polygon; negative outside."""
    edges = np.roll(corners, -1, axis=0) - corners
    inward = np.column_stack([-edges[:, 1], edges[:, 0]]) / np.hypot(*edges.T)[:, None]
    return ((points[:, None] - corners) * inward).sum(axis=2).min(axis=1)


@pytest.mark.parametrize(
    ("options", "deepest"),
    [({}, 1), ({"thrust": 50, "top_speed": 40, "damping": 0.9, "wander": 10, "turn_rate": 3}, 20)],
)
@pytest.mark.parametrize("thrust", [1, -1])
def test_nothing_crosses_a_wall_at_full_thrust(options, deepest, thrust):
    env, rng, places, collisions = make("Navigator", **options), np.random.default_rng(0), [], 0
    for seed in range(6):
        _, info = env.reset(seed=seed)
        while not info:
            steer = rng.uniform(-1, 1) * (env.state.episode["cycles"][0] % 50 < 8)
            info = env.step([steer, thrust, 0])[4]
            places.append(np.column_stack([env.state.bodies["x"], env.state.bodies["y"]]))
        collisions += info["collision_share"] / 6
    places = np.vstack(places)
    assert collisions > 0.3
    # Contacts are soft, so a centre may dip in. The middle of an obstacle is 22 or more deep.
    assert max(inside_depth(places, solid).max() for solid in arena.OBSTACLES) < deepest
    assert (np.abs(places - (320, 240)) - (320, 240)).max() < 3 * deepest


@pytest.mark.parametrize("task_id", IDS)
def test_a_reset_remembers_nothing_and_envs_are_independent(task_id):
    env, other = gym.make(task_id).unwrapped, gym.make(task_id).unwrapped
    first = trace(env, 5)
    for seed in range(4):
        assert not np.array_equal(trace(env, seed, 50 * seed + 1)[1], first[1])
        trace(other, seed, 20)
    other.close()
    other.close()
    assert np.array_equal(trace(env, 5), first)


@pytest.mark.parametrize("duplicate", [copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))])
@pytest.mark.parametrize("name", ["Navigator", "NavigatorPush"])
def test_a_copy_continues_identically_and_outlives_its_original(name, duplicate):
    env = make(name)
    observation = trace(env, 1, 150)[-1]
    twin, actions, expected = duplicate(env), [], []
    choose = rough_controller(name, 2)
    for _ in range(200):
        actions.append(choose(observation))
        observation, reward, *_ = env.step(actions[-1])
        expected.append((observation.tolist(), reward))
    del env
    gc.collect()
    assert [(seen.tolist(), reward) for seen, reward, *_ in map(twin.step, actions)] == expected


@pytest.mark.parametrize(
    ("action", "message"),
    [
        ([0, np.nan, 0], "value 1 is nan"),
        ([np.inf, 0, 0], "value 0 is inf"),
        ([0, 0, 1.5], "value 2 is 1.5"),
        ([0, 1], "shape"),
        ([[0, 1, 0]], "shape"),
        ("left", "not made of numbers"),
    ],
)
@pytest.mark.parametrize("name", ["Navigator", "NavigatorPush"])
def test_a_bad_action_raises_and_leaves_the_episode_as_it_was(name, action, message):
    env = make(name)
    trace(env, 3, 30)
    twin = copy.deepcopy(env)
    with pytest.raises(ValueError, match=message):
        env.step(action)
    assert np.array_equal(env.step([0.2, 1, 0])[0], twin.step([0.2, 1, 0])[0])


@pytest.mark.parametrize(
    ("task_id", "scripted"), [("Exapt/Navigator-v0", collect), ("Exapt/NavigatorPush-v0", push)]
)
def test_scripts_deliver_ten_and_random_actions_do_not(task_id, scripted):
    rng = np.random.default_rng(0)
    for seed in range(5):
        assert play(task_id, scripted, seed)["delivered"] >= 10
        assert play(task_id, lambda _: rng.uniform(-1, 1, 3), seed)["delivered"] <= 2


def test_every_layout_starts_fair():
    pushing, avoiding, pairings = make("NavigatorPush"), make("NavigatorAvoid"), set()
    for seed in range(300):
        pushing.reset(seed=seed)
        bodies = pushing.state.bodies
        places, depots = bodies["x"] + 1j * bodies["y"], bodies["depot_x"] + 1j * bodies["depot_y"]
        assert np.abs(places[1:, None] - depots[1:]).min() > arena.DELIVERY_GAP
        assert np.abs(places[1:] - places[0]).min() > arena.HULL.max() + arena.TARGET_RADIUS
        pairings.add(tuple(np.round((depots - places).real[1:] / 128)))
        avoiding.reset(seed=seed)
        plain = PlainNavigator(avoiding.state)
        target = plain.targets[0].position
        assert len(plain.space.point_query(target, 24.9, plain.hull.filter)) == 1  # only itself
    assert len(pairings) == 300


def test_memory_levels_off():
    task = make("Navigator", horizon=5).task

    def churn():
        for seed in range(1000):
            task.reset(task.new_state(), seed)
        return psutil.Process().memory_info().rss

    before = churn()
    assert churn() - before < 4e6  # a leaked space is over 100 kB
