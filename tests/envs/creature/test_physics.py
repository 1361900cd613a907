"""Both engines against closed forms."""

import copy
import dataclasses
import math

import mujoco
import numpy as np
import pytest

from exapt_envs.creature import layout
from exapt_envs.creature.bodies import quadruped
from exapt_envs.creature.body import Body
from exapt_envs.creature.geometry import boxes_overlap
from exapt_envs.creature.state import ABSENT, PRESENT
from exapt_envs.creature.terrain import ground_height
from tests.envs.creature.rig import (
    box,
    bush,
    command,
    corners,
    crane,
    gait,
    hold,
    lift,
    needs_pybullet,
    on_both_engines,
    start,
)

RANGE = math.radians(110)


@on_both_engines
@pytest.mark.parametrize("time_step", [0.005, 0.001])
def test_a_box_falls_as_gravity_says(engine, time_step):
    env = start("FlatTerrain", body=box(1, 2, 3), engine=engine, time_step=time_step)
    lift(env, 100)
    hold(env, 100)
    fallen = 101.55 - env.state.segments["position"][0, 2]
    assert fallen == pytest.approx(120 / 2 * (1 + time_step), rel=1e-6)  # by symplectic Euler


@on_both_engines
@pytest.mark.parametrize("strength", [-0.5, 0.0, 1.0])
@pytest.mark.parametrize("axis", [0, 1])
def test_a_servo_closes_its_error_exponentially(engine, strength, axis):
    env = start("FlatTerrain", body=crane(), engine=engine)
    for seconds in (0.2, 0.4, 0.6, 0.8):
        hold(env, 20, 0.5 * np.eye(2)[axis], strength)
        expected = 55 * (1 - math.exp(-2.865 * (1 + strength / 2) * seconds))
        angles = np.degrees(env.state.segments["angle"][1])
        assert angles == pytest.approx(expected * np.eye(2)[axis], abs=0.5)


@on_both_engines
@pytest.mark.parametrize("share", [0.5, 0.9, 1.1])
def test_a_servo_gives_no_more_than_its_torque(engine, share):
    env = start("FlatTerrain", body=crane(), engine=engine)
    hold(env, 30)
    mass, joint_mass = 0.04, 10.04
    weight_torque, inertia = mass * 120 * 2, mass * (4**2 / 3 + 1 / 12)
    limit = 5450 * joint_mass + 700 * joint_mass**2
    action = command(env, strength=share * weight_torque / limit - 1)
    before = env.state.segments["angle"][1, 0]
    for _ in range(10):
        env.step(action)
    sag = max(1 - share, 0) * weight_torque / inertia * 0.1 * 0.105 / 2
    assert env.state.segments["angle"][1, 0] - before == pytest.approx(sag, rel=0.05, abs=1e-3)


@on_both_engines
def test_a_joint_stops_at_its_limit(engine):
    env = start("FlatTerrain", body=crane(), engine=engine)
    hold(env, 30)
    angles = []
    for _ in range(150):  # the limp arm would swing through 180 degrees
        hold(env, 1, strength=-1)
        angles.append(env.state.segments["angle"][1, 0])
    assert math.degrees(max(angles)) == pytest.approx(110, abs=3)


@on_both_engines
@pytest.mark.parametrize("task", ["FlatTerrain", "RoughTerrain", "Water"])
def test_a_limp_creature_stays_put(engine, task):
    env = start(task, engine=engine, horizon=400, settling=200)
    *_, terminated, _, info = hold(env, 400, strength=-1)
    assert terminated and not info["exploded"]
    assert info["distance"] < 0.02


@on_both_engines
def test_mirrored_limbs_move_and_feel_alike(engine):
    env = start("Water", engine=engine)
    observation, *_ = hold(env, 40, (0.3, -0.2))
    left, right = [1, 2, 5, 6], [3, 4, 7, 8]
    positions = env.state.segments["position"]
    assert positions[left] == pytest.approx(positions[right] * [1, -1, 1], abs=0.01)
    senses = observation[layout.CREATURE_SENSES :].reshape(9, -1)
    assert senses[left] == pytest.approx(senses[right], abs=0.01)
    assert np.abs(senses[left, layout.ANGLE]).min() > 0.1


@on_both_engines
def test_a_sphere_rests_in_a_basket(engine):
    env = start("SphereCatch", body="basket", engine=engine, horizon=265)
    *_, info = hold(env, 265)
    above_floor = env.state.spheres["position"][0, 2] - env.state.segments["position"][0, 2]
    assert above_floor == pytest.approx(0.6 + 1, abs=0.1)
    # Three spheres, counted from cycles 101, 150 and 250.
    assert info["spheres"] == 165 + 116 + 16


@on_both_engines
def test_a_sphere_vanishes_at_the_ground(engine):
    env = start("SphereCatch", body=box(0.4, 0.4, 0.4), engine=engine)
    env.state.segments["position"][0, 0] = -50
    env.state.engine.reset(env.state)
    landing = 50 + math.ceil(100 * math.sqrt(2 * 99 / 120) - 0.25)
    hold(env, landing - 1)
    assert env.state.world["sphere_count"] == 2
    hold(env, 2)
    assert env.state.world["sphere_count"] == 1 and env.state.spheres["status"][0] == ABSENT


@on_both_engines
@pytest.mark.parametrize("height", [3.0, 3.2, 3.4, 3.6])  # a step's fall is 0.78
def test_a_sphere_cannot_pass_through_the_thinnest_segment(engine, height):
    legs = [
        {"parent": 0, "size": [3, 3, height], "centre": [6.5 * x, 6.5 * y, 0.2 - height / 2]}
        | {"anchor": [5 * x, 5 * y, 0]}
        for x in (-1, 1)
        for y in (-1, 1)
    ]
    top = {"parent": -1, "size": [10, 10, 0.4], "centre": [0, 0, 0]}
    env = start("SphereCatch", body={"segments": [top, *legs]}, engine=engine)
    for _ in range(220):
        hold(env, 1, strength=1)
        if env.state.spheres["status"][0] == PRESENT:
            assert env.state.spheres["position"][0, 2] > env.state.segments["position"][0, 2]
    assert env.state.spheres["status"][0] == PRESENT


@on_both_engines
def test_a_plate_sinks_at_its_terminal_speed(engine):
    env = start("Water", body=box(8, 8, 1), engine=engine, buoyancy=0.5)
    hold(env, 70)
    # Its weight in water, rho A h g / 2, equals the drag, rho A v^2 / 2.
    assert -env.state.world["velocity"][0, 2] == pytest.approx(math.sqrt(120), rel=0.01)


@needs_pybullet
@pytest.mark.parametrize(("time_step", "tolerance"), [(0.001, 0.25), (0.0002, 0.06)])
def test_the_engines_converge_on_a_swimmer(time_step, tolerance):
    ends = []
    for engine in ("mujoco", "pybullet"):
        env = start("Water", body="snake", engine=engine, time_step=time_step)
        for action in gait(env, 200):
            env.step(action)
        ends.append(env.state.segments["position"].copy())
    assert np.abs(ends[0] - env.state.segments["rest_position"])[:, :2].max() > 2
    assert ends[0] == pytest.approx(ends[1], abs=tolerance)


@on_both_engines
@pytest.mark.parametrize("interpenetration", [False, True])
def test_segments_collide_unless_told_not_to(engine, interpenetration):
    env = start("Water", engine=engine, time_step=0.005, interpenetration=interpenetration)
    overlapped = False
    for _ in range(150):  # the shins fold up into the torso
        hold(env, 1, (1, 0), 1)
        segments = env.state.segments
        boxes = segments["position"].copy(), segments["rotation"].copy(), 2 * segments["half"] - 0.2
        overlapped |= any(boxes_overlap(*boxes, 0, shin) for shin in (2, 4, 6, 8))
    assert overlapped == interpenetration


@on_both_engines
@pytest.mark.parametrize("body", ["quadruped", "snake"])
def test_a_thrashing_creature_stays_above_the_blocks(engine, body):
    env = start("RoughTerrain", body=body, engine=engine, bumpiness=0.6, seed=3)
    world, deepest = env.state.world[0], 0.0
    for cycle, action in enumerate(gait(env, 500, size=0.9)):
        env.step(action)
        for x, y, z in corners(env) if cycle % 10 == 0 else ():
            nearby = [ground_height(world, x + a, y + b) for a in (-0.3, 0.3) for b in (-0.3, 0.3)]
            deepest = max(deepest, min(nearby) - z)
    assert world["best_distance"] > 1.5 * world["size"]
    assert deepest < 0.4


@on_both_engines
def test_a_joint_bears_the_weight_of_its_limb(engine):
    weight_torque, joint_mass = 0.04 * 120 * 2, 10.04
    env = start("FlatTerrain", body=crane(), engine=engine, joint_strength=100)
    hold(env, 50)
    assert env.state.segments["load"][1] == pytest.approx(weight_torque, rel=0.01)
    env = start("FlatTerrain", body=crane(), engine=engine, joint_strength=0.9 * 9.6 / joint_mass)
    assert any(hold(env, 1)[2] for _ in range(50))


@on_both_engines
@pytest.mark.parametrize("limit", [{"max_speed": 14}, {"joint_strength": 9000}])
def test_an_explosion_forfeits_everything(engine, limit):
    env = start("FlatTerrain", engine=engine, settling=0, **limit)
    rewards = [env.step(action)[1] for action in gait(env, 60, size=0.05)]
    for action in gait(env, 500, size=1):
        observation, reward, terminated, _, info = env.step(action)
        rewards.append(reward)
        if terminated:
            break
    assert max(rewards) > 0 and sum(rewards) == pytest.approx(0, abs=1e-12)
    assert info["exploded"] == 1 and info["fitness"] == 0
    assert observation in env.observation_space
    env.reset(seed=0)
    assert not hold(env, 5)[2]


@pytest.mark.parametrize("speed", [1e5, 1e300, math.nan])
def test_divergence_is_silent_and_not_fatal(speed, capfd, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    env = start("RoughTerrain", body="hexapod")
    hold(env, 20)
    env.state.engine.data.qvel[3:] = speed
    env.state.link["energy"] = math.inf  # or the speed would be taken away, as unearned
    observation, _, terminated, _, info = hold(env, 1)
    assert terminated and info["exploded"] and observation in env.observation_space
    assert capfd.readouterr() == ("", "") and not list(tmp_path.iterdir())


@pytest.mark.parametrize("task", ["RoughTerrain", "SphereCatch"])
@pytest.mark.parametrize("speed", [3e3, 1e300, math.nan])
def test_divergence_leaves_nothing_behind(task, speed):
    env = start(task, body=bush(0, 12), joint_strength=1e30)
    expected = hold(env, 70, 0.8)[0]
    env.state.engine.data.qvel[3:], env.state.link["energy"] = speed, math.inf
    hold(env, 1)
    env.reset(seed=0)
    assert np.array_equal(hold(env, 70, 0.8)[0], expected)


@pytest.mark.parametrize("chain", [False, True])
def test_a_body_that_is_all_overlaps_explodes_before_it_fills_mujocos_memory(chain, capfd):
    root = {"parent": -1, "size": [2, 2, 2], "centre": [0, 0, 0]}
    limbs = [{**root, "parent": chain * index} for index in range(149)]
    env = start("FlatTerrain", body=Body.from_data({"segments": [root, *limbs]}))
    assert hold(env, 1)[4]["exploded"]
    assert env.state.engine.data.maxuse_arena < 0.2 * env.state.engine.data.narena
    assert capfd.readouterr() == ("", "")


def test_the_largest_body_runs():
    env = start("RoughTerrain", body=bush(0, 200), interpenetration=True, horizon=30)
    *_, info = hold(env, 30, 0.5)
    assert not info["exploded"] and info["time_on_ground"] > 0


def test_a_sphere_that_falls_asleep_does_not_disturb_the_creature():
    """MuJoCo then solves the step again, knowing nothing of the servos."""
    env = start("SphereCatch")
    env.state.engine.data.qpos[0] -= 5
    for action in gait(env, 180):
        env.step(action)
    wakeful = copy.deepcopy(env)
    wakeful.state.engine.model.tree_sleep_policy[1] = mujoco.mjtSleepPolicy.mjSLEEP_NEVER
    ends = [hold(one, 8, 0.5)[0] for one in (env, wakeful)]
    assert env.state.engine.data.ntree_awake < wakeful.state.engine.data.ntree_awake
    assert ends[0] == pytest.approx(ends[1], abs=1e-6)


@on_both_engines
def test_where_a_body_was_built_makes_no_difference(engine):
    body = quadruped()
    moved = dataclasses.replace(body, centres=body.centres + 64, anchors=body.anchors + 64)
    ends = [hold(start("FlatTerrain", body=b, engine=engine), 20, 0.3)[0] for b in (body, moved)]
    assert ends[0] == pytest.approx(ends[1], abs=1e-3)
