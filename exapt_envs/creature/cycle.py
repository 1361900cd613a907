"""A control cycle above the seam: what happens before an engine advances, and after."""

import math
from typing import Any

import numpy as np

from exapt_envs.compiled import entry, kernel, routine
from exapt_envs.compiled.rng import scramble
from exapt_envs.creature.body import JOINT_RANGE
from exapt_envs.creature.layout import AXES, CYCLE_SECONDS, STRENGTH, TARGET, commands_of
from exapt_envs.creature.measures import fitness, record_cycle
from exapt_envs.creature.mujoco_step import advance
from exapt_envs.creature.spheres import update_spheres
from exapt_envs.creature.state import ABSENT, Arrays
from exapt_envs.creature.terrain import choose_blocks, ground_beneath
from exapt_envs.creature.tracking import track
from exapt_envs.spaces import Floats
from exapt_envs.task import RUNNING, TERMINATED

# The thesis's restore speed: 0.05 radians a second for each degree of error.
SERVO_GAIN = math.degrees(0.05)
TORQUE_PER_MASS, TORQUE_PER_MASS_SQUARED = 5450.0, 700.0
_SEED_OFFSET = np.uint64(0x9E3779B97F4A7C15)  # the hash maps 0 to 0


@routine
def before(state: Arrays, action: Floats) -> None:
    """Set the servos and the scenery."""
    for index in range(1, len(state.segments)):
        segment = state.segments[index]
        mass = segment.joint_mass
        torque = (TORQUE_PER_MASS + TORQUE_PER_MASS_SQUARED * mass) * mass
        for axis in range(AXES):
            strength = np.float64(action[commands_of(index, axis) + STRENGTH])
            segment.target[axis] = JOINT_RANGE * action[commands_of(index, axis) + TARGET]
            segment.gain[axis] = SERVO_GAIN * (1 + strength / 2)
            segment.torque[axis] = torque * (1 + strength)
    if state.world[0].rough:
        choose_blocks(state)
    _remember_pose(state)


@routine
def after(rules: Floats, state: Arrays) -> bool:
    """Take in what the engine did, and say whether the episode goes on."""
    world = state.world[0]
    world.cycle += 1
    world.exploded |= _breaks(rules[0], state)
    if world.exploded:
        return False
    _follow_pose(state)
    _feel(state)
    update_spheres(state)
    record_cycle(rules[0], state)
    track(world)
    return bool(world.cycle < rules[0].horizon)


@kernel
def conclude(rules: Floats, state: Arrays, running: bool) -> tuple[float, int]:
    """End a step. Its reward is the change in fitness."""
    world = state.world[0]
    world.steps += 1
    earned = rules[0].reward_scale * fitness(rules[0], world)
    reward, world.paid = earned - world.paid, earned
    return reward, RUNNING if running else TERMINATED


@kernel
def step(rules: Floats, state: Arrays, action: Floats) -> tuple[float, int]:
    """A whole step on MuJoCo."""
    running, cycles = True, 0
    while running and cycles < rules[0].frame_skip:
        before(state, action)
        advance(state)
        running = after(rules, state)
        cycles += 1
    return conclude(rules, state, running)


@kernel
def _remember_pose(state: Arrays) -> None:
    for segment in state.segments:
        for axis in range(3):
            segment.last_position[axis] = segment.position[axis]
        for axis in range(AXES):
            segment.last_angle[axis] = segment.angle[axis]
    for row in range(3):
        for column in range(3):
            state.world[0].root_rotation[row, column] = state.segments[0].rotation[row, column]


@kernel
def _breaks(rules: Any, state: Arrays) -> bool:
    """Whether a segment is too fast or a joint overloaded. NaN is both."""
    for segment in state.segments:
        moved = 0.0
        for axis in range(3):
            moved += (segment.position[axis] - segment.last_position[axis]) ** 2
        if not moved <= (rules.max_speed * CYCLE_SECONDS) ** 2:
            return True
        if not segment.load <= segment.breaking_load:
            return True
    return False


@kernel
def _bound(segment: Any) -> None:
    for axis in range(3):
        reach = 0.0
        for own in range(3):
            reach += abs(segment.rotation[axis, own]) * segment.half[own]
        segment.low[axis] = segment.position[axis] - reach
        segment.high[axis] = segment.position[axis] + reach


@kernel
def _follow_pose(state: Arrays) -> None:
    world = state.world[0]
    for axis in range(3):
        moment = 0.0
        for segment in state.segments:
            moment += segment.mass * segment.position[axis]
        world.velocity[axis] = (moment / world.mass - world.centre[axis]) / CYCLE_SECONDS
        world.centre[axis] = moment / world.mass
    for segment in state.segments:
        _bound(segment)


@kernel
def _feel(state: Arrays) -> None:
    """A segment's contact sensor also reports the segments below it."""
    for segment in state.segments:
        segment.contact = 1.0 if segment.touching else -1.0
    for index in range(len(state.segments) - 1, 0, -1):
        if state.segments[index].contact > 0:
            state.segments[state.segments[index].parent].contact = 1.0


@kernel
def _rest(segment: Any) -> None:
    for row in range(3):
        segment.position[row] = segment.rest_position[row]
        for column in range(3):
            segment.rotation[row, column] = segment.rest_rotation[row, column]
    segment.angle[:] = 0.0
    segment.contact = segment.load = 0.0
    segment.touching = False
    _bound(segment)


@entry
def restart(state: Arrays, seed: int) -> None:
    """Stand the body just above the ground at the origin, and clear the measures."""
    world = state.world[0]
    world.seed = scramble(np.uint64(seed) + _SEED_OFFSET)
    world.cycle = world.steps = world.touching_cycles = world.sphere_cycles = 0
    world.block_count = world.sphere_count = world.newest_sphere = 0
    world.distance = world.best_distance = world.best_rise = world.height_sum = 0.0
    world.transport = world.paid = 0.0
    world.exploded = False
    for sphere in state.spheres:
        sphere.status = ABSENT
    lift = -math.inf
    for segment in state.segments:
        _rest(segment)
        lift = max(lift, ground_beneath(world, segment) + world.clearance - segment.low[2])
    for segment in state.segments:
        segment.position[2] += lift
    _remember_pose(state)
    _follow_pose(state)
    track(world)
    world.velocity[:] = 0.0
    world.origin[0], world.origin[1], world.lowest = (
        world.centre[0],
        world.centre[1],
        world.centre[2],
    )
