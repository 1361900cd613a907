"""The six components of fitness, their guards against cheats, and their weighted sum."""

import math
from typing import Any

from exapt_envs.compiled import kernel
from exapt_envs.creature.state import COMPONENT_NAMES, Arrays
from exapt_envs.spaces import Floats
from exapt_envs.task import COMPONENTS, FITNESS, STEPS, VIABLE

DISTANCE, MAX_HEIGHT, MEAN_HEIGHT, TIME_ON_GROUND, SPHERES, TRANSPORT, EXPLODED, X, Y = range(9)
OUTCOME_NAMES = (*COMPONENT_NAMES, "exploded", "x", "y")
BODY_LENGTH = 1.5  # in body sizes: the unit of a scaled component


@kernel
def record_cycle(rules: Any, state: Arrays) -> None:
    """Bring the running measures up to date with the cycle that has just ended."""
    world = state.world[0]
    x, y, height = world.centre[0], world.centre[1], world.centre[2]
    world.height_sum += height
    world.touching_cycles += state.segments[0].contact > 0
    # A rise counts only from a lower point that came before it, so falling over earns nothing.
    world.lowest = min(world.lowest, height)
    if world.cycle <= rules.settling:
        world.origin[0], world.origin[1] = x, y
        return
    world.distance = math.sqrt((x - world.origin[0]) ** 2 + (y - world.origin[1]) ** 2)
    world.best_distance = max(world.best_distance, world.distance)
    world.best_rise = max(world.best_rise, height - world.lowest)
    world.sphere_cycles += world.sphere_count


@kernel
def components(rules: Any, world: Any) -> tuple[float, float, float, float, float, float]:
    length, cycles = BODY_LENGTH * world.size, max(world.cycle, 1)
    return (
        world.best_distance / (length if rules.scaled[DISTANCE] else 1.0),
        world.best_rise / (length if rules.scaled[MAX_HEIGHT] else 1.0),
        world.height_sum / cycles / (length if rules.scaled[MEAN_HEIGHT] else 1.0),
        world.touching_cycles / cycles,
        float(world.sphere_cycles),
        world.transport,
    )


@kernel
def fitness(rules: Any, world: Any) -> float:
    if world.exploded:
        return 0.0
    values, total = components(rules, world), 0.0
    for index in (DISTANCE, MAX_HEIGHT, MEAN_HEIGHT, SPHERES, TRANSPORT):
        total += rules.weights[index] * values[index]
    return float(total * (1 - (1 - values[TIME_ON_GROUND]) * rules.weights[TIME_ON_GROUND]))


@kernel
def judge(rules: Floats, state: Arrays, outcome: Floats) -> None:
    world = state.world[0]
    outcome[:] = 0.0
    outcome[FITNESS] = fitness(rules[0], world)
    outcome[STEPS], outcome[VIABLE] = world.steps, 1.0
    outcome[COMPONENTS + EXPLODED] = world.exploded
    if not world.exploded:
        for index, value in enumerate(components(rules[0], world)):
            outcome[COMPONENTS + index] = value
        for axis in range(2):
            travelled = world.centre[axis] - world.origin[axis]
            outcome[COMPONENTS + X + axis] = travelled / (BODY_LENGTH * world.size)
