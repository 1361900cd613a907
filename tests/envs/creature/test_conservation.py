"""In the air, nothing that a creature does may change its momentum or its spin."""

import copy

import mujoco
import numpy as np
import pytest

from exapt_envs.creature.body import Body
from tests.envs.creature.rig import ALONG_X, hold, lift, start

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


def measured(env):
    """MuJoCo's own sums: the spin, and the energy of motion about the centre of mass."""
    model, data = env.state.engine.model, copy.copy(env.state.engine.data)
    for stage in mujoco.mj_fwdPosition, mujoco.mj_fwdVelocity, mujoco.mj_subtreeVel:
        stage(model, data)
    mujoco.mj_energyVel(model, data)
    flight = model.body_subtreemass[1] * (data.subtree_linvel[1] ** 2).sum() / 2
    return data.subtree_angmom[1].copy(), data.energy[1] - flight


@pytest.mark.parametrize("seed", range(3))
def test_a_tumbling_creature_that_thrashes_keeps_its_path_and_its_spin(seed):
    spin, rng = np.array([100.0, 200.0, 150.0]), np.random.default_rng(seed)
    env = thrown(PLATES, spin=spin)
    before = env.state.world["centre"][0].copy()
    for _ in range(20):
        hold(env, 20, rng.choice([-1, 1], 2), strength=1)
    drift = env.state.world["centre"][0, :2] - before[:2]
    assert np.linalg.norm(drift) < 1.5 * PLATES.size
    assert measured(env)[0] == pytest.approx(spin, rel=0.1)


@pytest.mark.parametrize("max_turn", [0, 5])
def test_a_limp_creature_gains_no_energy_as_it_tumbles(max_turn):
    env = thrown(PLATES, spin=(300, 200, 100), max_turn=max_turn)
    hold(env, 1, strength=-1)
    first = measured(env)[1]
    hold(env, 400, strength=-1)
    assert 0.05 * first < measured(env)[1] < 1.05 * first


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
