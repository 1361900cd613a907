"""Our solver against MuJoCo's own, on the very same steps."""

import copy

import mujoco
import numpy as np
import pytest

from exapt_envs.creature import mujoco_solver
from exapt_envs.creature.body import Body
from exapt_envs.creature.state import ARRIVING, PRESENT
from tests.envs.creature.rig import bush, hold, start

STEP = np.dtype([("ours", "?"), ("error", "f8"), ("stops", "i8"), ("saturated", "i8")])
FENCE = 4  # records on each side of the solver's memory


@pytest.fixture(autouse=True)
def fences(monkeypatch):
    """Compiled code checks no bounds, so look for writes just outside its scratch arrays."""

    def fenced(count, record):
        arrays.append(np.zeros((count + 2 * FENCE, record.itemsize), np.uint8))
        arrays[-1][:FENCE] = arrays[-1][-FENCE:] = 0x40
        return arrays[-1][FENCE:-FENCE].view(record).ravel()

    arrays = []
    monkeypatch.setattr(mujoco_solver, "aligned_zeros", fenced)
    yield
    assert arrays
    assert all((array[np.r_[:FENCE, -FENCE:0]] == 0x40).all() for array in arrays)


def error_of_last_step(model, data, names=("qacc", "efc_force", "qfrc_constraint")):
    exact, twin = copy.copy(model), copy.copy(data)
    exact.opt.tolerance, twin.qacc_warmstart[:] = 1e-14, 0
    for stage in mujoco.mj_factorM, mujoco.mj_fwdAcceleration, mujoco.mj_fwdConstraint:
        stage(exact, twin)
    pairs = [(getattr(data, name), getattr(twin, name)) for name in names]
    return np.max([np.abs(a - b).max() / max(np.abs(b).max(), 1) for a, b in pairs])


def compare(env, cycles):
    """A STEP for the end of each cycle, and the pairs of bodies whose contacts we solved."""
    model, data, rng = env.state.engine.model, env.state.engine.data, np.random.default_rng(0)
    steps, pairs = [], set()
    for cycle in range(cycles):
        if cycle % 25 == 0:  # some servos limp, some weak, and some driven against their stops
            action = np.clip(rng.uniform(-1.5, 1.5, env.action_space.shape), -1, 1)
        data.qacc_smooth[0] = np.nan  # only MuJoCo's solver writes this
        assert not env.step(action)[2]
        ours, limits = np.isnan(data.qacc_smooth[0]), model.dof_frictionloss[6 : 6 + data.nf]
        saturated = (np.abs(data.efc_force[: data.nf]) == limits) & (limits > mujoco_solver.LIMP)
        steps.append((ours, error_of_last_step(model, data), data.nl, saturated.sum()))
        if ours:
            pairs.update(map(tuple, np.sort(model.geom_bodyid[data.contact.geom]).tolist()))
    return np.array(steps, STEP), pairs


@pytest.mark.parametrize("task", ["RoughTerrain", "Water"])
@pytest.mark.parametrize("body", ["hexapod", "snake", 0, 1, 2])
def test_it_finds_mujocos_optimum(task, body):
    crowded = isinstance(body, int)
    env = start(task, body=bush(body) if crowded else body, joint_strength=1e30)
    steps, pairs = compare(env, 100)
    solved = steps[steps["ours"]]
    assert len(solved) > (80 if crowded else 95) and solved["error"].max() < 1e-6
    assert steps["error"].max() < 1e-3  # MuJoCo's own steps are as good as its usual tolerance
    if crowded:
        assert sum(first > 0 for first, _ in pairs) > 10
        assert solved["stops"].any() and solved["saturated"].any()


def test_it_finds_mujocos_optimum_among_spheres():
    env = start("SphereCatch", body="basket", joint_strength=1e30)
    heap = env.state.spheres[:4]
    heap["status"], heap["position"] = ARRIVING, [(0.1 * n, 0, 6.5 + 2 * n) for n in range(4)]
    steps, pairs = compare(env, 40)
    assert steps["ours"].sum() > 30 and steps["error"][steps["ours"]].max() < 1e-6
    last_segment = len(env.task.phenotype)
    assert any(0 < first <= last_segment < second for first, second in pairs)
    assert any(last_segment < first for first, _ in pairs)


def test_the_most_spheres_fit_and_no_more_are_dropped():
    env = start("SphereCatch", body="basket", horizon=10_000, joint_strength=1e30)
    spheres = env.state.spheres
    spheres["status"] = ARRIVING
    spheres["position"] = 1.99 * np.mgrid[:4, :4, :4].reshape(3, -1).T + (-3, -3, 60)
    steps, _ = compare(env, 2)
    assert not hold(env, 55)[2] and spheres["status"].tolist() == [PRESENT] * 64
    assert spheres["position"][:, 2].max() < 60 and steps["error"].max() < 1e-3


def test_mujoco_takes_over_when_there_are_too_many_contacts():
    root = {"parent": -1, "size": [2, 2, 2], "centre": [0, 0, 0]}
    heap = Body.from_data({"segments": [root] + [{**root, "parent": 0}] * 9})
    env = start("FlatTerrain", body=heap, joint_strength=1e30, time_step=0.01, max_turn=0)
    (step,), _ = compare(env, 1)
    assert env.state.engine.data.ncon > 8 * env.state.engine.model.nbody
    assert not step["ours"] and step["error"] < 1e-3
    assert error_of_last_step(env.state.engine.model, env.state.engine.data, ["qacc_smooth"]) < 1e-9


def test_mujoco_takes_over_when_there_are_too_many_couplings():
    turns = np.arange(80) / 16  # a coil of cubes, each pressing on the one a turn before
    places = np.column_stack([5 * np.cos(2 * np.pi * turns), 5 * np.sin(2 * np.pi * turns), turns])
    sizes, axes = np.full((80, 3), 1.01), np.tile(np.eye(3), (80, 1, 1))
    coil = Body(np.arange(-1, 79), sizes, places, axes, places, np.zeros(80, np.int64))
    env = start("FlatTerrain", body=coil, joint_strength=1e30, time_step=0.01, max_turn=0)
    (step,), _ = compare(env, 1)
    assert env.state.link["couplings_used"] >= 8 * env.state.engine.model.nbody
    assert not step["ours"] and step["error"] < 1e-3
