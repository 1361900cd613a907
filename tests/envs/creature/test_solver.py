"""Our solver against MuJoCo's own, on the very same steps."""

import copy

import mujoco
import numpy as np
import pytest

from exapt_envs.creature.body import Body
from tests.envs.creature.rig import start


def bush(seed, segments=25):
    """Rods of mixed sizes on a random tree, crowded enough to press on each other."""
    rng, rods, path = np.random.default_rng(seed), [], [0]
    rods.append({"parent": -1, "size": [3, 3, 3], "centre": [0, 0, 0]})
    for index in range(1, segments):
        path = path[: rng.integers(1, len(path) + 1)]
        axes, length = np.linalg.qr(rng.normal(size=(3, 3)))[0], rng.uniform(3, 7)
        anchor = np.array(rods[path[-1]]["centre"])
        rod = {"size": [*rng.uniform(0.4, 1, 2), length], "axes": axes.tolist()}
        centre = anchor + axes[2] * length / 2
        rods.append({**rod, "parent": path[-1], "anchor": [*anchor], "centre": [*centre]})
        path.append(index)
    return Body.from_data({"segments": rods})


def compare(env, cycles):
    """Each step's relative error, or None where MuJoCo's solver took it; and the contacts met."""
    model, data, rng = env.state.engine.model, env.state.engine.data, np.random.default_rng(0)
    errors, pairs = [], set()
    for cycle in range(cycles):
        if cycle % 25 == 0:  # some servos limp, some weak, and some driven against their stops
            action = np.clip(rng.uniform(-1.5, 1.5, env.action_space.shape), -1, 1)
        data.qacc_smooth[0] = np.nan  # only MuJoCo's solver writes this
        assert not env.step(action)[2]
        if not np.isnan(data.qacc_smooth[0]):
            errors.append(None)
            continue
        exact = copy.copy(model)
        exact.opt.tolerance = 1e-14
        twin = copy.copy(data)
        twin.qacc_warmstart[:] = 0
        for stage in mujoco.mj_factorM, mujoco.mj_fwdAcceleration, mujoco.mj_fwdConstraint:
            stage(exact, twin)
        errors.append(
            max(
                np.abs(ours - theirs).max() / max(np.abs(theirs).max(), 1)
                for ours, theirs in (
                    (data.qacc, twin.qacc),
                    (data.efc_force, twin.efc_force),
                    (data.qfrc_constraint, twin.qfrc_constraint),
                )
            )
        )
        pairs.update(map(tuple, np.sort(model.geom_bodyid[data.contact.geom]).tolist()))
    return errors, pairs


@pytest.mark.parametrize("task", ["RoughTerrain", "Water"])
@pytest.mark.parametrize("body", ["hexapod", "snake", 0, 1, 2])
def test_it_finds_mujocos_optimum(task, body):
    crowded = isinstance(body, int)
    env = start(task, body=bush(body) if crowded else body, joint_strength=1e30)
    errors, pairs = compare(env, 100)
    solved = [error for error in errors if error is not None]
    assert len(solved) > 50 and max(solved) < 1e-6
    if crowded:
        assert sum(first > 0 for first, _ in pairs) > 10


def test_it_finds_mujocos_optimum_among_spheres():
    env = start("SphereCatch", body="basket", joint_strength=1e30)
    for _ in range(500):
        env.step(np.zeros(env.action_space.shape))
    errors, pairs = compare(env, 100)
    assert errors.count(None) < 10 and max(filter(None, errors)) < 1e-6
    last_segment = len(env.task.phenotype)
    assert any(0 < first <= last_segment < second for first, second in pairs)
    assert any(last_segment < first for first, _ in pairs)


def test_mujoco_takes_over_when_there_are_too_many_contacts():
    root = {"parent": -1, "size": [2, 2, 2], "centre": [0, 0, 0]}
    heap = Body.from_data({"segments": [root] + [{**root, "parent": 0}] * 9})
    env = start("FlatTerrain", body=heap, joint_strength=1e30, time_step=0.01)
    assert compare(env, 1)[0] == [None]
    assert np.isfinite(env.state.engine.data.qacc).all()
