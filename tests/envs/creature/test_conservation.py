"""Only forces may change a creature's momentum, spin and energy."""

import copy
from collections import namedtuple

import mujoco
import numpy as np
import pytest

from exapt_envs.creature.body import Body
from tests.envs.creature.rig import ALONG_X, box, crane, gait, hold, lift, start, tilted

Sums = namedtuple("Sums", "momentum spin inner_energy energy")

HUB = {"parent": -1, "size": [2, 2, 2], "centre": [0, 0, 0]}
PLATE = {"size": [9, 0.4, 9], "axes": ALONG_X}
PLATES = Body.from_data(
    {
        "segments": [
            HUB,
            {**PLATE, "parent": 0, "anchor": [1, 0, 0], "centre": [5.5, 0, 0]},
            {**PLATE, "parent": 1, "anchor": [10, 0, 0], "centre": [14.5, 0, 0]},
        ]
    }
)


def thrown(body, momentum=(0, 0, 0), spin=(0, 0, 0), energy=0.0, **options):
    env = start("FlatTerrain", body=body, joint_strength=1e30, **options)
    lift(env, 2000)
    link = env.state.link
    link["momentum"], link["spin"], link["energy"] = momentum, spin, energy
    return env


def played(env, cycles):
    """The environment, after its creature has been limp for this long."""
    hold(env, cycles, strength=-1)
    return env


def measured(env):
    """MuJoCo's own sums. The spin and the inner energy are about the centre of mass."""
    model, data = env.state.engine.model, copy.copy(env.state.engine.data)
    for stage in mujoco.mj_fwdPosition, mujoco.mj_fwdVelocity, mujoco.mj_subtreeVel:
        stage(model, data)
    mujoco.mj_energyVel(model, data)
    momentum = model.body_subtreemass[1] * data.subtree_linvel[1]
    flight = momentum @ data.subtree_linvel[1] / 2
    return Sums(momentum, data.subtree_angmom[1].copy(), data.energy[1] - flight, data.energy[1])


@pytest.mark.parametrize("seed", range(3))
def test_a_tumbling_creature_that_thrashes_keeps_its_path_and_its_spin(seed):
    spin, rng = np.array([100.0, 200.0, 150.0]), np.random.default_rng(seed)
    env = thrown(PLATES, spin=spin)
    before = env.state.world["centre"][0].copy()
    for _ in range(20):
        hold(env, 20, rng.choice([-1, 1], 2), strength=1)
    drift = env.state.world["centre"][0, :2] - before[:2]
    assert np.linalg.norm(drift) < 1.5 * PLATES.size  # 4 to 7 sizes with no guard
    assert measured(env).spin == pytest.approx(spin, rel=0.05)


def test_one_step_restores_the_momentum_and_the_spin():
    env = thrown(PLATES, momentum=(30, -20, 10), spin=(5, 10, 15), time_step=0.01)
    hold(env, 1, strength=-1)
    weight = 100 * PLATES.masses.sum() * 12
    assert measured(env).momentum == pytest.approx([30, -20, 10 - 0.01 * weight], abs=0.1)
    assert measured(env).spin == pytest.approx([5, 10, 15], abs=0.1)


@pytest.mark.parametrize("share", [0.25, 1, 4])
def test_joints_keep_only_the_energy_that_was_paid_for(share):
    env = thrown(PLATES)
    env.state.engine.data.qvel[6:] = 0.5, 0.3, -1, 0.2
    link, sums = env.state.link, measured(env)
    link["momentum"], link["spin"] = sums.momentum, sums.spin
    link["energy"] = 0  # which leaves only the motion of the creature as a whole
    rigid = measured(played(copy.deepcopy(env), 1)).inner_energy
    flexing = sums.inner_energy - rigid
    assert flexing > 0.1 * rigid
    link["energy"] = sums.energy + (share - 1) * flexing
    kept = measured(played(env, 30)).inner_energy - rigid  # falling must pay for itself
    assert kept == pytest.approx(min(share, 1) * flexing, rel=0.05)


@pytest.mark.parametrize("task", ["FlatTerrain", "Water"])
def test_the_tally_follows_servos_contacts_and_water(task):
    env = start(task, body="snake", time_step=0.001)
    tallies, truths = [], []
    for action in gait(env, 100):
        env.step(action)
        tallies.append(copy.deepcopy(env.state.link[0]))
        truths.append(measured(env))
    for name in "momentum", "spin", "energy":
        truth = np.array([getattr(sums, name) for sums in truths])
        errors = np.array([tally[name] for tally in tallies]) - truth
        assert np.linalg.norm(errors) < 0.05 * np.linalg.norm(truth), name


def test_the_work_of_the_servos_is_the_energy_that_they_give():
    env = thrown(PLATES, time_step=0.01)
    hold(env, 1, (0.2, -0.1))
    assert env.state.link["energy"][0] == pytest.approx(measured(env).energy, rel=0.01)


def test_max_turn_stops_a_whirling_root_from_displacing_its_body():
    def misplaced(max_turn):
        heavy = {"parent": 0, "size": [8, 8, 8], "centre": [4.5, 0, 0], "anchor": [0.5, 0, 0]}
        body = {"segments": [{**HUB, "size": [1, 1, 2]}, heavy]}
        env = thrown(body, energy=1e9, max_turn=max_turn)
        env.state.engine.data.qvel[[3, 4, 6, 7]] = 150, 150, -150, -150  # only the root moves
        hold(env, 1, strength=-1)
        return np.linalg.norm(env.state.segments["position"][1, :2] - (4.5, 0))

    assert misplaced(5) < misplaced(0) / 4


def test_max_turn_leaves_slow_motion_exactly_as_it_was():
    plain, split = (hold(start("RoughTerrain", max_turn=n), 99, 0.3)[0] for n in (0, 5))
    assert np.array_equal(plain, split)


def test_max_turn_lets_a_light_limb_whirl():
    def swung(max_turn):
        env = thrown(crane(), energy=1e9, max_turn=max_turn)
        env.state.engine.data.qvel[6] = 60  # 17 degrees a step
        return played(env, 1).state.engine.data.qpos.tolist()

    assert swung(5) == swung(0) != swung(0.5)


def test_a_split_step_is_ten_fine_ones():
    split, fine = thrown(PLATES, max_turn=1e-9), thrown(PLATES, max_turn=0, time_step=0.0005)
    for env in split, fine:
        hold(env, 20, (0.5, -0.3))
    assert split.state.engine.data.qpos == pytest.approx(fine.state.engine.data.qpos, abs=1e-6)
    assert split.state.engine.model.opt.timestep == 0.005


@pytest.mark.parametrize("task", ["FlatTerrain", "RoughTerrain", "SphereCatch"])
def test_a_lone_box_that_bounces_comes_down_again(task):
    """In the air it has no constraint at all, and must not go on feeling the last one."""
    env = start(task, body=box(1.6, 7, 6.2, axes=tilted(0.4)))
    lift(env, 20)
    heights, airborne = [], []
    for _ in range(140):
        hold(env, 1)
        heights.append(env.state.world["centre"][0, 2])
        airborne.append(env.state.engine.data.nefc == 0)
    assert any(airborne[airborne.index(False) :])
    assert max(heights) == heights[0] and heights[-1] < 6
