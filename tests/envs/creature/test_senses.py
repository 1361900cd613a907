import math

import numpy as np
import pytest

from exapt_envs.creature import layout
from exapt_envs.creature.terrain import ground_height
from tests.envs.creature.rig import box, crane, gait, hold, on_both_engines, start, tilted


def segment_senses(observation):
    return observation[layout.CREATURE_SENSES :].reshape(-1, layout.SEGMENT_SENSES)


@on_both_engines
def test_contact_reports_a_segment_and_all_below_it(engine):
    env = start("FlatTerrain", engine=engine)
    assert not segment_senses(env.task.observe(env.state))[:, layout.CONTACT].any()
    assert (segment_senses(hold(env, 1)[0])[:, layout.CONTACT] == -1).all()
    assert (segment_senses(hold(env, 50)[0])[:, layout.CONTACT] == 1).all()
    assert env.state.segments["touching"].nonzero()[0].tolist() == [2, 4, 6, 8]
    env = start("FlatTerrain", body=crane(), engine=engine)
    assert segment_senses(hold(env, 50)[0])[:, layout.CONTACT].tolist() == [1, -1]


@on_both_engines
def test_a_creature_does_not_feel_itself(engine):
    env = start("Water", engine=engine, time_step=0.005)
    for _ in range(150):
        assert (segment_senses(hold(env, 1, (1, 0), 1)[0])[:, layout.CONTACT] == -1).all()


@on_both_engines
def test_angles_inclines_and_speeds(engine):
    env = start("FlatTerrain", body=crane(), engine=engine)
    arm = segment_senses(hold(env, 30, (0.5, 0))[0])[1]
    angle = env.state.segments["angle"][1, 0]
    assert arm[layout.ANGLE] == pytest.approx(math.degrees(angle) / 110)
    inclines = arm[layout.INCLINE : layout.INCLINE + 2]
    assert inclines == pytest.approx([0, -math.degrees(angle) / 90], abs=0.01)
    speed = 2.865 * (math.radians(55) - angle)
    assert 8 * arm[layout.ANGULAR_SPEED] == pytest.approx(speed, rel=0.05)


def test_motion_matches_the_engine():
    env = start("FlatTerrain", body=box(1, 1, 10, axes=tilted(0.4)))
    observation, *_ = hold(env, 30)
    speeds, size = env.state.engine.data.qvel, env.task.phenotype.size
    assert speeds[4] > 1
    assert 8 * observation[layout.SPIN : layout.SPIN + 3] == pytest.approx(speeds[3:], abs=0.1)
    velocity = 2 * size * observation[layout.VELOCITY : layout.VELOCITY + 3]
    assert velocity == pytest.approx(10 * speeds[:3], abs=0.4)


def test_the_ground_is_sensed_all_around():
    env = start("RoughTerrain", seed=2)
    for action in gait(env, 300):
        observation, *_ = env.step(action)
    world, size = env.state.world[0], env.task.phenotype.size
    x, y, _ = world["centre"]
    nose = env.state.segments["rotation"][0, :, 2]
    bearings = math.atan2(nose[1], nose[0]) + np.radians(np.arange(0, 360, 45))
    heights = [
        ground_height(world, x + 1.5 * size * np.cos(b), y + 1.5 * size * np.sin(b))
        for b in bearings
    ]
    expected = (np.array(heights) - ground_height(world, x, y)) / (0.3 * size)
    assert observation[layout.GROUND : layout.GROUND + 8] == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize("frame_skip", [1, 7])
def test_the_clock_is_exact(frame_skip):
    observation, *_ = hold(start("Jump", frame_skip=frame_skip), 33)
    assert layout.seconds_elapsed(observation[layout.CLOCK]) == 33 * frame_skip * 0.01
    assert observation[layout.TIME_LEFT] == pytest.approx(1 - 33 * frame_skip / 1000)
