"""The observation: the thesis's senses, and what a learner needs besides. See `layout`."""

import math
from typing import Any

from exapt_envs.compiled import kernel, routine
from exapt_envs.creature import layout
from exapt_envs.creature.body import JOINT_RANGE
from exapt_envs.creature.layout import CYCLE_SECONDS, senses_of
from exapt_envs.creature.spheres import DROP_HEIGHT
from exapt_envs.creature.state import ARRIVING, Arrays
from exapt_envs.creature.terrain import BLOCK_WIDTH, ground_height
from exapt_envs.spaces import Floats

LIMIT = 10.0  # of the creature's senses, apart from the clock

# Units that keep ordinary values near 1.
_SPEED = 2.0  # body sizes a second
_TURNING = 8.0  # radians a second
_FAR = 20.0  # body sizes
_BUMP = 0.3  # body sizes
_MANY_SPHERES = 10.0

_DIAGONAL = math.sqrt(0.5)
_AHEAD = (1.0, _DIAGONAL, 0.0, -_DIAGONAL, -1.0, -_DIAGONAL, 0.0, _DIAGONAL)
_LEFT = (*_AHEAD[-2:], *_AHEAD[:-2])


@routine
def observe(rules: Floats, state: Arrays, observation: Floats) -> None:
    world = state.world[0]
    heading = _heading(world, state.segments[0])
    observation[: layout.CREATURE_SENSES] = 0.0
    _sense_progress(rules[0], world, heading, observation)
    _sense_motion(world, state.segments[0], heading, observation)
    _sense_ground(world, heading, observation)
    _sense_spheres(state, heading, observation)
    for index in range(layout.CREATURE_SENSES):
        observation[index] = _clip(observation[index], LIMIT)
    observation[layout.CLOCK] = world.cycle * layout.CLOCK_TICK
    for index, segment in enumerate(state.segments):
        _sense_segment(segment, observation, senses_of(index))
    if world.exploded:  # the pose may be infinite
        observation[layout.HEIGHT :] = 0.0


@kernel
def _clip(value: float, limit: float) -> float:
    return min(max(value, -limit), limit)


@kernel
def _sense_segment(segment: Any, observation: Floats, start: int) -> None:
    observation[start + layout.CONTACT] = segment.contact
    lifts = segment.handedness * segment.rotation[2, 0], segment.rotation[2, 2]
    for axis in range(layout.AXES):
        speed = (segment.angle[axis] - segment.last_angle[axis]) / (CYCLE_SECONDS * _TURNING)
        observation[start + layout.INCLINE + axis] = math.asin(_clip(lifts[axis], 1)) * 2 / math.pi
        observation[start + layout.ANGLE + axis] = _clip(segment.angle[axis] / JOINT_RANGE, 1)
        observation[start + layout.ANGULAR_SPEED + axis] = _clip(speed, 1)


@kernel
def _heading(world: Any, root: Any) -> tuple[float, float]:
    x, y = 0.0, 0.0
    for axis in range(3):
        x += root.rotation[0, axis] * world.forward[axis]
        y += root.rotation[1, axis] * world.forward[axis]
    length = math.sqrt(x * x + y * y)
    return (x / length, y / length) if length > 0 else (1.0, 0.0)


@kernel
def _put_level(
    observation: Floats, start: int, heading: tuple[float, float], x: float, y: float
) -> None:
    """Write a horizontal vector as its parts ahead and to the left."""
    observation[start] = x * heading[0] + y * heading[1]
    observation[start + 1] = y * heading[0] - x * heading[1]


@kernel
def _sense_progress(
    rules: Any, world: Any, heading: tuple[float, float], observation: Floats
) -> None:
    observation[layout.TIME_LEFT] = 1 - world.cycle / rules.horizon
    observation[layout.SETTLED] = world.cycle >= rules.settling
    if world.distance > 0:
        x, y = world.centre[0] - world.origin[0], world.centre[1] - world.origin[1]
        _put_level(observation, layout.OUTWARD, heading, x / world.distance, y / world.distance)
    observation[layout.DISTANCE] = world.distance / (_FAR * world.size)
    observation[layout.SHORTFALL] = (world.best_distance - world.distance) / world.size
    observation[layout.RISE] = (world.centre[2] - world.lowest) / world.size
    observation[layout.BEST_RISE] = world.best_rise / world.size


@kernel
def _sense_motion(world: Any, root: Any, heading: tuple[float, float], observation: Floats) -> None:
    unit, velocity = _SPEED * world.size, world.velocity
    _put_level(observation, layout.VELOCITY, heading, velocity[0] / unit, velocity[1] / unit)
    observation[layout.VELOCITY + 2] = velocity[2] / unit
    for axis in range(3):
        observation[layout.UP + axis] = root.rotation[2, axis]
        # A small turn about one axis swings the next axis towards the one after.
        swung, towards, turn = (axis + 1) % 3, (axis + 2) % 3, 0.0
        for row in range(3):
            turn += root.rotation[row, swung] * world.root_rotation[row, towards]
        observation[layout.SPIN + axis] = turn / (CYCLE_SECONDS * _TURNING)


@kernel
def _sense_ground(world: Any, heading: tuple[float, float], observation: Floats) -> None:
    x, y, reach = world.centre[0], world.centre[1], BLOCK_WIDTH * world.size
    beneath = ground_height(world, x, y)
    observation[layout.HEIGHT] = (world.centre[2] - beneath) / world.size
    if world.rough:
        for index in range(len(_AHEAD)):
            east = reach * (_AHEAD[index] * heading[0] - _LEFT[index] * heading[1])
            north = reach * (_AHEAD[index] * heading[1] + _LEFT[index] * heading[0])
            step = ground_height(world, x + east, y + north) - beneath
            observation[layout.GROUND + index] = step / (_BUMP * world.size)


@kernel
def _sense_spheres(state: Arrays, heading: tuple[float, float], observation: Floats) -> None:
    world, nearest = state.world[0], math.inf
    observation[layout.SPHERES] = world.sphere_count / _MANY_SPHERES
    for index, sphere in enumerate(state.spheres):
        if sphere.status < ARRIVING:
            continue
        x = (sphere.position[0] - world.centre[0]) / world.size
        y = (sphere.position[1] - world.centre[1]) / world.size
        z = (sphere.position[2] - world.centre[2]) / world.size
        if x * x + y * y + z * z < nearest:
            nearest = x * x + y * y + z * z
            _put_level(observation, layout.NEAREST_SPHERE, heading, x, y)
            observation[layout.NEAREST_SPHERE + 2] = z
        if index == world.newest_sphere:
            _put_level(observation, layout.FALLING_SPHERE, heading, x, y)
            observation[layout.FALLING_SPHERE + 2] = z * world.size / DROP_HEIGHT
