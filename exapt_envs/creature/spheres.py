"""Spheres that fall on the origin once a second, and vanish when they reach the ground."""

import math

from exapt_envs.compiled import kernel
from exapt_envs.creature.state import ABSENT, ARRIVING, LEAVING, PRESENT, SPHERE_RADIUS, Arrays
from exapt_envs.creature.terrain import noise

FIRST_CYCLE = 50
INTERVAL = 100
DROP_HEIGHT = 100.0
MAX_SPHERES = 64


def sphere_capacity(horizon: int) -> int:
    """Room for every sphere of an episode, or for as many as may be in play at once."""
    return min(len(range(FIRST_CYCLE, horizon + 1, INTERVAL)), MAX_SPHERES)


@kernel
def update_spheres(state: Arrays) -> None:
    """Remove the fallen, drop the next when it is due, and measure how far one has been carried."""
    world = state.world[0]
    if world.cycle % INTERVAL == FIRST_CYCLE:
        _drop(state)
    count, transport = 0, -math.inf
    for sphere in state.spheres:
        if sphere.status == PRESENT and not sphere.position[2] > SPHERE_RADIUS:
            sphere.status = LEAVING
        if sphere.status >= ARRIVING:
            x, y = sphere.position[0], sphere.position[1]
            # A sphere that is thrown, not carried, gains nothing.
            from_creature = math.sqrt((x - world.centre[0]) ** 2 + (y - world.centre[1]) ** 2)
            transport = max(transport, math.sqrt(x * x + y * y) - from_creature)
            count += 1
    world.sphere_count = count
    world.transport = transport if count else 0.0


@kernel
def _drop(state: Arrays) -> None:
    world = state.world[0]
    for index, sphere in enumerate(state.spheres):
        if sphere.status == ABSENT:
            for axis in range(2):
                sphere.position[axis] = noise(world, world.cycle, axis)
            sphere.position[2] = DROP_HEIGHT
            sphere.status = ARRIVING
            world.newest_sphere = index
            return
