"""The six components against plain versions, and the cheats that they refuse."""

import numpy as np
import pytest

from exapt_envs.creature.state import ARRIVING
from tests.envs.creature.rig import box, gait, hold, on_both_engines, start, tilted

WEIGHTS = {"distance": 0.9, "max_height": 0.7, "mean_height": 0.5, "time_on_ground": 0.4}
WEIGHTS |= {"spheres": 0.001, "transport": 0.2}


@on_both_engines
@pytest.mark.parametrize("scaled", [(), ("distance", "mean_height")])
def test_components_and_their_weighted_sum(engine, scaled):
    env = start("SphereTransport", engine=engine, horizon=400, weights=WEIGHTS, scaled=scaled)
    body, state = env.task.phenotype, env.state
    centres, touching, counts = [body.masses @ state.segments["position"]], [], []
    rewards = []
    for action in gait(env, 400, size=0.9):
        _, reward, _, _, info = env.step(action)
        rewards.append(reward)
        centres.append(body.masses @ state.segments["position"])
        touching.append(state.segments["touching"].any())
        counts.append((state.spheres["status"] >= ARRIVING).sum())
    level, heights = np.hsplit(np.array(centres) / body.masses.sum(), [2])
    spheres = state.spheres["position"][state.spheres["status"] >= ARRIVING, :2]
    plain = {
        "distance": np.linalg.norm(level[101:] - level[100], axis=1).max(),
        "max_height": (heights - np.minimum.accumulate(heights))[101:].max(),
        "mean_height": heights[1:].mean(),
        "time_on_ground": np.mean(touching),
        "spheres": sum(counts[100:]),
        "transport": max(np.linalg.norm(at) - np.linalg.norm(at - level[-1]) for at in spheres),
    }
    for name in scaled:
        plain[name] /= 1.5 * np.cbrt(body.sizes.prod(axis=1).sum())
    assert {name: info[name] for name in plain} == pytest.approx(plain)
    grounded = plain.pop("time_on_ground")
    assert 0 < grounded < 1
    total = sum(WEIGHTS[name] * value for name, value in plain.items())
    assert info["fitness"] == pytest.approx(total * (1 - 0.4 * (1 - grounded)))
    assert sum(rewards) == pytest.approx(info["fitness"])


@on_both_engines
def test_falling_over_earns_nothing(engine):
    tower = box(1, 1, 10, axes=tilted(0.4))
    guarded, unguarded = (
        hold(start("FlatTerrain", body=tower, engine=engine, horizon=300, settling=cycles), 300)[4]
        for cycles in (100, 0)
    )
    assert unguarded["distance"] > 0.5
    assert guarded["distance"] < 0.05 and unguarded["max_height"] < 0.1


def test_a_thrown_sphere_earns_nothing():
    env = start("SphereTransport", body=box(8, 8, 1), horizon=140)
    hold(env, 60)
    env.state.engine.data.qvel[6] = 10.0
    *_, info = hold(env, 80)
    assert env.state.spheres["position"][0, 0] > 75
    assert info["transport"] == pytest.approx(0, abs=1e-6)


def test_a_carried_sphere_counts_only_while_it_is_held():
    env = start("SphereTransport", body="basket", horizon=245)
    hold(env, 240)
    positions = env.state.engine.data.qpos
    positions[[0, -14]] += 3.0  # the basket and its first sphere, in metres
    assert hold(env, 1)[1] == pytest.approx(30, abs=2)
    positions[-12] = 0.05
    assert hold(env, 4)[4]["transport"] < 0  # the one still falling is far behind


def test_transport_is_zero_with_no_sphere():
    assert hold(start("SphereTransport", horizon=40), 40)[4]["fitness"] == 0


def test_any_task_judges_any_state():
    env = start("FlatTerrain", horizon=200)
    for action in gait(env, 200):
        *_, info = env.step(action)
    assert start("Jump").task.final_info(env.state)["fitness"] == info["max_height"] > 0
