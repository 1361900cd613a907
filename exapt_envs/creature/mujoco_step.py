"""A control cycle on MuJoCo, from compiled code."""

import math
from typing import Any

from exapt_envs.compiled import kernel, routine
from exapt_envs.compiled.foreign import call
from exapt_envs.compiled.vectors import cross, minus, norm, plus, vector_at
from exapt_envs.creature.layout import AXES
from exapt_envs.creature.mujoco_conservation import conserve, tally_step
from exapt_envs.creature.mujoco_link import (
    FREE_POSITIONS,
    FREE_SPEEDS,
    ROOT,
    SLIDES,
    doubles,
    follow,
    hinge,
    ints,
)
from exapt_envs.creature.mujoco_scenery import write_blocks, write_spheres
from exapt_envs.creature.mujoco_solver import EDGES, LIMP, solve
from exapt_envs.creature.state import METRES, PRESENT, Arrays

SERVO_IMPEDANCE = 0.99
_MOST_PIECES = 10
_DIVERGED = 1e6  # metres or radians a second


@routine
def advance(state: Arrays) -> None:
    link = state.link[0]
    _write_servos(link, state)
    if state.world[0].rough:
        write_blocks(link, state)
    write_spheres(link, state)
    for _ in range(link.substeps):
        if not _substep(link, state):
            state.world[0].exploded = True
            return
    _read_touches(link, state)
    _read_loads(link, state)
    call(link.mj_kinematics, (link.model, link.data))
    _read_poses(link, state)


@kernel
def _substep(link: Any, state: Arrays) -> bool:
    """One time step. False if it blew up, which must be caught before MuJoCo ends the process."""
    if not _accelerate(link, state):
        return False
    pieces = _pieces(link)
    if pieces == 1:
        return _integrate(link)
    _set_time_step(link, link.time_step / pieces)
    for _ in range(pieces):
        if not (_accelerate(link, state) and _integrate(link)):
            return False
    _set_time_step(link, link.time_step)
    return True


@routine
def _accelerate(link: Any, state: Arrays) -> bool:
    """MuJoCo's forward dynamics, stage by stage. Its solver takes the steps that ours cannot."""
    handles = link.model, link.data
    call(link.mj_fwdKinematics, handles)
    call(link.mj_makeM, handles)
    call(link.mj_collision, handles)
    if EDGES * ints(link.ncon)[0] > link.max_rows:  # their rows might not fit in its memory
        return False
    call(link.mj_makeConstraint, handles)
    call(link.mj_island, handles)
    if not hinge(len(state.segments), 0) <= ints(link.nefc)[0] <= link.max_rows:
        return False
    conserve(link)
    call(link.mj_fwdVelocity, handles)
    _drive_servos(link, state)
    if not solve(link):
        call(link.mj_factorM, handles)
        call(link.mj_fwdAcceleration, handles)
        call(link.mj_fwdConstraint, handles)
    return True


@kernel
def _integrate(link: Any) -> bool:
    tally_step(link, doubles(link.timestep)[0])
    call(link.mj_Euler, (link.model, link.data))
    speeds, total = doubles(link.qvel), 0.0
    for index in range(link.creature_freedoms):
        total += abs(speeds[index])
    return total < _DIVERGED


@kernel
def _pieces(link: Any) -> int:
    """How finely to split this step. A far turn misplaces all that hangs from the joint.

    The error grows as the square of the turn, and matters as the mass that it moves.
    """
    speeds, accelerations, fastest = doubles(link.qvel), doubles(link.qacc), 0.0
    for at in range(SLIDES, link.creature_freedoms):
        after = speeds[at] + link.time_step * accelerations[at]
        moved = doubles(link.body_subtreemass)[ints(link.dof_bodyid)[at]]
        fastest = max(fastest, moved * max(speeds[at] ** 2, after**2))
    fastest = math.sqrt(fastest / link.mass)
    pieces = 1 + fastest * link.time_step / link.max_turn
    return int(min(pieces, _MOST_PIECES)) if pieces >= 2 else 1  # NaN is left for `_integrate`


@kernel
def _set_time_step(link: Any, seconds: float) -> None:
    doubles(link.timestep)[0] = seconds
    for at in range(FREE_SPEEDS, link.creature_freedoms):
        doubles(link.dof_solref)[2 * at] = 2 * seconds


@kernel
def _write_servos(link: Any, state: Arrays) -> None:
    friction = doubles(link.dof_frictionloss)
    for index in range(1, len(state.segments)):
        for axis in range(AXES):
            torque = max(state.segments[index].torque[axis], LIMP)
            friction[FREE_SPEEDS + hinge(index, axis)] = torque


@kernel
def _drive_servos(link: Any, state: Arrays) -> None:
    """Make each joint's dry friction seek the servo's speed in place of rest.

    That is a torque-limited velocity motor, solved together with the contacts. The friction
    rows are the first constraints, in the order of the joints.
    """
    wanted, angles = doubles(follow(link.efc_aref)), doubles(link.qpos)
    per_step = 1 / (SERVO_IMPEDANCE * doubles(link.timestep)[0])
    for index in range(1, len(state.segments)):
        segment = state.segments[index]
        for axis in range(AXES):
            error = segment.target[axis] - angles[FREE_POSITIONS + hinge(index, axis)]
            wanted[hinge(index, axis)] += segment.gain[axis] * error * per_step


@kernel
def _read_touches(link: Any, state: Arrays) -> None:
    for segment in state.segments:
        segment.touching = False
    for contact in range(ints(link.ncon)[0]):
        geoms = ints(follow(link.contact) + contact * link.contact_size + link.contact_geom)
        one, other = geoms[0] - link.ground_geoms, geoms[1] - link.ground_geoms
        one_is_segment = 0 <= one < len(state.segments)
        if one_is_segment != (0 <= other < len(state.segments)):
            state.segments[one if one_is_segment else other].touching = True


@kernel
def _read_loads(link: Any, state: Arrays) -> None:
    """Find the torque through each joint, unless the forces are far too small to break one."""
    forces, total = doubles(follow(link.efc_force)), 0.0
    for row in range(ints(link.nefc)[0]):
        total += abs(forces[row])
    if total < link.safe_force:
        return
    call(link.mj_rnePostConstraint, (link.model, link.data))
    wrenches, anchors = doubles(link.cfrc_int), doubles(link.xanchor)
    centre = vector_at(doubles(link.subtree_com), 3 * ROOT)  # which wrenches are about
    for index in range(1, len(state.segments)):
        at = 6 * (ROOT + index)
        lever = minus(centre, vector_at(anchors, 3 * (1 + hinge(index, 0))))
        torque = plus(vector_at(wrenches, at), cross(lever, vector_at(wrenches, at + 3)))
        state.segments[index].load = norm(torque)


@kernel
def _read_poses(link: Any, state: Arrays) -> None:
    positions, rotations, angles = doubles(link.xpos), doubles(link.xmat), doubles(link.qpos)
    for index, segment in enumerate(state.segments):
        for row in range(3):
            segment.position[row] = positions[3 * (1 + index) + row] / METRES
            for column in range(3):
                segment.rotation[row, column] = rotations[9 * (1 + index) + 3 * row + column]
        for axis in range(AXES if index else 0):
            segment.angle[axis] = angles[FREE_POSITIONS + hinge(index, axis)]
    for index, sphere in enumerate(state.spheres):
        if sphere.status == PRESENT:
            body = 1 + len(state.segments) + index
            for axis in range(3):
                sphere.position[axis] = positions[3 * body + axis] / METRES
