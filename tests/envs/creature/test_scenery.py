import numpy as np
import pytest

from exapt_envs.creature.terrain import block_top
from tests.envs.creature.rig import corners, gait, hold, start

CELLS = [(column, row) for column in range(-20, 20) for row in range(-20, 20)]


def tops(env):
    return np.array([block_top(env.state.world[0], *cell) for cell in CELLS])


@pytest.mark.parametrize(("bumpiness", "steepness"), [(0.3, 1.0), (0.1, 5.0625)])
def test_blocks_are_a_bowl_with_uniform_independent_bumps(bumpiness, steepness):
    env = start("RoughTerrain", bumpiness=bumpiness, steepness=steepness)
    bowl = steepness * np.square(CELLS).sum(axis=1) / 100 + 0.01
    bumps = (tops(env) - bowl) / (bumpiness * env.task.phenotype.size)
    assert np.sort(bumps) == pytest.approx(np.linspace(0, 1, len(CELLS)), abs=0.04)
    grid = bumps.reshape(40, 40)
    for other in (np.roll(grid, 1, 0), np.roll(grid, 1, 1), grid.T):
        assert abs(np.corrcoef(bumps, other.ravel())[0, 1]) < 0.1


def test_terrain_depends_on_the_seed_alone():
    env = start("RoughTerrain", seed=5)
    before = tops(env)
    hold(env, 30, 0.5)
    assert np.array_equal(tops(env), before)
    assert not (tops(start("RoughTerrain", seed=6)) == before).any()


@pytest.mark.parametrize("body", ["quadruped", "snake"])
def test_every_block_that_a_corner_nears_is_in_play(body):
    env = start("RoughTerrain", body=body, seed=1)
    world, width, checked = env.state.world[0], 1.5 * env.task.phenotype.size, 0
    for action in gait(env, 150, size=0.9):
        env.step(action)
        in_play = {block[:2] for block in env.state.blocks[: world["block_count"]].tolist()}
        for x, y, z in corners(env):
            cell = round(x / width), round(y / width)
            if z < 2 and z < block_top(world, *cell) + 0.05:
                assert cell in in_play
                checked += 1
    assert checked > 100


def test_spheres_appear_once_a_second_above_the_unit_square():
    env = start("SphereCatch", body="basket")
    hold(env, 49)
    assert env.state.world["sphere_count"] == 0
    places = []
    for count in range(1, 5):
        hold(env, 1)
        world = env.state.world[0]
        assert world["sphere_count"] == count
        places.append(env.state.spheres["position"][world["newest_sphere"]].tolist())
        hold(env, 99)
    assert all(0 <= x < 1 and 0 <= y < 1 and z == 100 for x, y, z in places)
    assert len({place[0] for place in places}) == 4
