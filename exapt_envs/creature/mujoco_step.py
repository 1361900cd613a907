"""A control cycle on MuJoCo, from compiled code. This is all that touches MuJoCo's memory.

The model's bodies are the world, the segments and the spheres, in that order. Its geoms are the
ground (a plane, or the blocks), the segments and the spheres.
"""

import math
from typing import Any

import numpy as np

from exapt_envs.compiled import kernel, routine
from exapt_envs.compiled.foreign import call, pointer
from exapt_envs.creature.layout import AXES
from exapt_envs.creature.state import (
    ABSENT,
    ARRIVING,
    BLOCK_DEPTH,
    LEAVING,
    METRES,
    PRESENT,
    Arrays,
)
from exapt_envs.creature.terrain import BLOCK_WIDTH, block_bit

# A link holds the addresses of these functions, arrays and fields of mjData.
FUNCTIONS = (
    *("mj_fwdPosition", "mj_fwdVelocity", "mj_fwdAcceleration", "mj_fwdConstraint", "mj_Euler"),
    *("mj_kinematics", "mj_rnePostConstraint"),
)
MODEL_ARRAYS = (
    *("dof_frictionloss", "geom_pos", "geom_contype", "geom_conaffinity", "body_geomnum"),
    *("body_gravcomp", "body_contype", "body_conaffinity", "tree_sleep_policy", "dof_solref"),
)
DATA_ARRAYS = ("qpos", "qvel", "qacc", "xpos", "xmat", "xanchor", "cfrc_int", "subtree_com")
DATA_FIELDS = ("ncon", "nefc", "contact", "efc_aref", "efc_force")
_NUMBERS = (
    *("model", "data", "timestep", "contact_size", "contact_geoms"),
    *("substeps", "max_rows", "ground_geoms"),
)
LINK = np.dtype(
    [(name, "i8") for name in (*FUNCTIONS, *MODEL_ARRAYS, *DATA_ARRAYS, *DATA_FIELDS, *_NUMBERS)]
    + [("time_step", "f8"), ("max_turn", "f8"), ("safe_force", "f8")]
)

# Collision masks. The bits above these are the blocks'.
SEGMENT_BIT, PLANE_BIT, SPHERE_BIT = 1, 2, 4
_BLOCK_SHIFT = 3

SERVO_IMPEDANCE = 0.99
PARKING_DEPTH = -1000.0
_FREE_POSITIONS, _FREE_SPEEDS, _SLIDES = 7, 6, 3
_SLEEP_NEVER, _SLEEP_ALLOWED = 3, 4
_LEAST_TORQUE = 1e-12  # a joint with no friction at all would lose its constraint row
_MOST_PIECES = 10
_DIVERGED = 1e6  # metres or radians a second


@routine
def advance(state: Arrays) -> None:
    link = state.link[0]
    _write_servos(link, state)
    if state.world[0].rough:
        _write_blocks(link, state)
    _write_spheres(link, state)
    for _ in range(link.substeps):
        if not _substep(link, state):
            state.world[0].exploded = True
            return
    _read_touches(link, state)
    _read_loads(link, state)
    call(link.mj_kinematics, (link.model, link.data))
    _read_poses(link, state)


@kernel
def _doubles(address: int) -> Any:
    return pointer(address, np.float64)


@kernel
def _ints(address: int) -> Any:
    return pointer(address, np.int32)


@kernel
def _follow(address: int) -> Any:
    """The address that a field of mjData holds now."""
    return pointer(address, np.int64)[0]


@kernel
def _hinge(segment: int, axis: int) -> int:
    return AXES * (segment - 1) + axis


@kernel
def _substep(link: Any, state: Arrays) -> bool:
    """One time step. False if it blew up, which must be caught before MuJoCo ends the process."""
    if not _accelerate(link, state):
        return False
    pieces = _pieces(link, state)
    if pieces == 1:
        return _integrate(link, state)
    _set_time_step(link, state, link.time_step / pieces)
    for _ in range(pieces):
        if not (_accelerate(link, state) and _integrate(link, state)):
            return False
    _set_time_step(link, state, link.time_step)
    return True


@routine
def _accelerate(link: Any, state: Arrays) -> bool:
    handles = link.model, link.data
    call(link.mj_fwdPosition, handles)
    if not _hinge(len(state.segments), 0) <= _ints(link.nefc)[0] <= link.max_rows:
        return False
    call(link.mj_fwdVelocity, handles)
    _drive_servos(link, state)
    call(link.mj_fwdAcceleration, handles)
    call(link.mj_fwdConstraint, handles)
    return True


@kernel
def _integrate(link: Any, state: Arrays) -> bool:
    call(link.mj_Euler, (link.model, link.data))
    speeds, total = _doubles(link.qvel), 0.0
    for index in range(_FREE_SPEEDS + _hinge(len(state.segments), 0)):
        total += abs(speeds[index])
    return total < _DIVERGED


@kernel
def _pieces(link: Any, state: Arrays) -> int:
    """How finely to split this step. One in which a segment turns far gains energy from nowhere."""
    speeds, accelerations, fastest = _doubles(link.qvel), _doubles(link.qacc), 0.0
    for index in range(_SLIDES, _FREE_SPEEDS + _hinge(len(state.segments), 0)):
        after = speeds[index] + link.time_step * accelerations[index]
        fastest = max(fastest, abs(speeds[index]), abs(after))
    pieces = 1 + fastest * link.time_step / link.max_turn
    return int(min(pieces, _MOST_PIECES)) if pieces >= 2 else 1  # NaN is left for `_integrate`


@kernel
def _set_time_step(link: Any, state: Arrays, seconds: float) -> None:
    _doubles(link.timestep)[0] = seconds
    for hinge in range(_hinge(len(state.segments), 0)):
        _doubles(link.dof_solref)[2 * (_FREE_SPEEDS + hinge)] = 2 * seconds


@kernel
def _write_servos(link: Any, state: Arrays) -> None:
    friction = _doubles(link.dof_frictionloss)
    for index in range(1, len(state.segments)):
        for axis in range(AXES):
            torque = max(state.segments[index].torque[axis], _LEAST_TORQUE)
            friction[_FREE_SPEEDS + _hinge(index, axis)] = torque


@kernel
def _drive_servos(link: Any, state: Arrays) -> None:
    """Make each joint's dry friction seek the servo's speed in place of rest.

    That is a torque-limited velocity motor, solved together with the contacts. The friction
    rows are the first constraints, in the order of the joints.
    """
    wanted, angles = _doubles(_follow(link.efc_aref)), _doubles(link.qpos)
    per_step = 1 / (SERVO_IMPEDANCE * _doubles(link.timestep)[0])
    for index in range(1, len(state.segments)):
        segment = state.segments[index]
        for axis in range(AXES):
            error = segment.target[axis] - angles[_FREE_POSITIONS + _hinge(index, axis)]
            wanted[_hinge(index, axis)] += segment.gain[axis] * error * per_step


@kernel
def _write_blocks(link: Any, state: Arrays) -> None:
    """Show MuJoCo the blocks in play, and tell it which segments are near each."""
    world, places = state.world[0], _doubles(link.geom_pos)
    _ints(link.body_geomnum)[0] = world.block_count
    for index in range(world.block_count):
        block = state.blocks[index]
        places[3 * index] = METRES * BLOCK_WIDTH * world.size * block.column
        places[3 * index + 1] = METRES * BLOCK_WIDTH * world.size * block.row
        places[3 * index + 2] = METRES * (block.top - BLOCK_DEPTH / 2)
        _ints(link.geom_contype)[index] = block_bit(index) << _BLOCK_SHIFT
    affinity = _ints(link.geom_conaffinity)
    for index, segment in enumerate(state.segments):
        fixed = affinity[link.ground_geoms + index] & ((1 << _BLOCK_SHIFT) - 1)
        affinity[link.ground_geoms + index] = fixed | segment.near_blocks << _BLOCK_SHIFT


@kernel
def _write_spheres(link: Any, state: Arrays) -> None:
    for index, sphere in enumerate(state.spheres):
        if sphere.status == ARRIVING:
            _move_sphere(link, state, index, True)
            sphere.status = PRESENT
        elif sphere.status == LEAVING:
            _move_sphere(link, state, index, False)
            sphere.status = ABSENT


@routine
def _move_sphere(link: Any, state: Arrays, index: int, present: bool) -> None:
    """An absent sphere is parked, weightless, so that it falls asleep and costs almost nothing."""
    segments = len(state.segments)
    body, geom = 1 + segments + index, link.ground_geoms + segments + index
    place = _FREE_POSITIONS * (1 + index) + _hinge(segments, 0)
    speed = _FREE_SPEEDS * (1 + index) + _hinge(segments, 0)
    for axis in range(3):
        position = METRES * state.spheres[index].position[axis]
        _doubles(link.qpos)[place + axis] = position if present else PARKING_DEPTH
    for axis in range(_FREE_SPEEDS):
        _doubles(link.qvel)[speed + axis] = 0.0
    mask = SPHERE_BIT if present else 0
    _ints(link.geom_contype)[geom] = _ints(link.geom_conaffinity)[geom] = mask
    _ints(link.body_contype)[body] = _ints(link.body_conaffinity)[body] = mask
    _doubles(link.body_gravcomp)[body] = 0.0 if present else 1.0
    _ints(link.tree_sleep_policy)[1 + index] = _SLEEP_NEVER if present else _SLEEP_ALLOWED


@kernel
def _read_touches(link: Any, state: Arrays) -> None:
    for segment in state.segments:
        segment.touching = False
    for contact in range(_ints(link.ncon)[0]):
        geoms = _ints(_follow(link.contact) + contact * link.contact_size + link.contact_geoms)
        one, other = geoms[0] - link.ground_geoms, geoms[1] - link.ground_geoms
        one_is_segment = 0 <= one < len(state.segments)
        if one_is_segment != (0 <= other < len(state.segments)):
            state.segments[one if one_is_segment else other].touching = True


@kernel
def _read_loads(link: Any, state: Arrays) -> None:
    """Find the torque through each joint, unless the forces are far too small to break one."""
    forces, total = _doubles(_follow(link.efc_force)), 0.0
    for row in range(_ints(link.nefc)[0]):
        total += abs(forces[row])
    if total < link.safe_force:
        return
    call(link.mj_rnePostConstraint, (link.model, link.data))
    wrenches, anchors = _doubles(link.cfrc_int), _doubles(link.xanchor)
    centre = _doubles(link.subtree_com + 3 * 8)  # the root's subtree: wrenches are about this
    for index in range(1, len(state.segments)):
        torque, force, anchor = 6 * (1 + index), 6 * (1 + index) + 3, 3 * (1 + _hinge(index, 0))
        squared = 0.0
        for axis in range(3):
            one, other = (axis + 1) % 3, (axis + 2) % 3
            shift = (centre[one] - anchors[anchor + one]) * wrenches[force + other]
            shift -= (centre[other] - anchors[anchor + other]) * wrenches[force + one]
            squared += (wrenches[torque + axis] + shift) ** 2
        state.segments[index].load = math.sqrt(squared)


@kernel
def _read_poses(link: Any, state: Arrays) -> None:
    positions, rotations, angles = _doubles(link.xpos), _doubles(link.xmat), _doubles(link.qpos)
    for index, segment in enumerate(state.segments):
        for row in range(3):
            segment.position[row] = positions[3 * (1 + index) + row] / METRES
            for column in range(3):
                segment.rotation[row, column] = rotations[9 * (1 + index) + 3 * row + column]
        for axis in range(AXES if index else 0):
            segment.angle[axis] = angles[_FREE_POSITIONS + _hinge(index, axis)]
    for index, sphere in enumerate(state.spheres):
        if sphere.status == PRESENT:
            body = 1 + len(state.segments) + index
            for axis in range(3):
                sphere.position[axis] = positions[3 * body + axis] / METRES
