"""MuJoCo's constraint problem, solved in a way that suits a tree of servos.

Each of MuJoCo's rows pushes in proportion to how far its acceleration is from a wanted one, within
bounds. If we knew which rows were at a bound, one linear solve would give the answer. So we guess,
solve, and correct the guess until it holds, which is then the exact optimum that MuJoCo's Newton
method approaches. A row between its bounds only makes the tree heavier, so a solve is one pass
down the tree and one back.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from exapt_envs.compiled import kernel, routine
from exapt_envs.compiled.foreign import call
from exapt_envs.compiled.vectors import cross, minus, plus, times, vector_at
from exapt_envs.creature.mujoco_link import FREE_SPEEDS, doubles, follow, ints, records
from exapt_envs.creature.mujoco_tree import (
    BODY,
    COUPLING,
    FREEDOM,
    Tree,
    accelerate,
    begin,
    coupling_of,
    eliminate,
    has_room,
)
from exapt_envs.creature.sixes import LANES, add_outer, add_scaled, aligned_zeros, dot6, padded, put
from exapt_envs.spaces import Floats

LIMP = 1e-12  # the least torque: a joint with no friction at all would lose its row
EDGES = 4  # of a contact's friction pyramid, each a row
_AT_LEAST, _BETWEEN, _AT_MOST = -1, 0, 1
_MOST_GUESSES = 16  # past this they are probably going round in a circle
_COUPLINGS, _CONTACTS = 8, 8  # the room for each body

JOINT_ROW = np.dtype(
    [("freedom", "i8"), ("sign", "f8"), ("least", "f8"), ("most", "f8"), ("held", "i8")]
)
CONTACT_ROW = padded([("wrenches", "f8", (2, LANES)), ("bodies", "i8", 2), ("pushing", "i8")])


class Work(NamedTuple):
    tree: Tree
    joints: Floats  # the servos' rows, then the joint stops'
    contacts: Floats  # the ground, if it is one of the two bodies, is the first


def new_joint_rows(freedoms: int) -> Floats:
    """Room for a servo and a stop on each. These keep their guesses from step to step."""
    return np.zeros(2 * freedoms, JOINT_ROW)


def new_scratch(bodies: int, freedoms: int) -> dict[str, Floats]:
    return {
        "bodies": aligned_zeros(bodies, BODY),
        "freedoms": aligned_zeros(freedoms, FREEDOM),
        "couplings": aligned_zeros(_COUPLINGS * bodies, COUPLING),
        "contacts": aligned_zeros(EDGES * _CONTACTS * bodies, CONTACT_ROW),
    }


@routine
def solve(link: Any) -> bool:
    """Fill in `qacc`, `efc_force` and `qfrc_constraint`; or give up, and say False."""
    joints = ints(link.nf)[0] + ints(link.nl)[0]
    contacts = ints(link.nefc)[0] - joints
    if contacts > EDGES * _CONTACTS * link.body_count:
        return False
    tree = Tree(
        records(link.bodies, link.body_count, BODY),
        records(link.freedoms, link.freedom_count, FREEDOM),
        records(link.couplings, _COUPLINGS * link.body_count, COUPLING),
    )
    work = Work(
        tree, records(link.joints, joints, JOINT_ROW), records(link.contacts, contacts, CONTACT_ROW)
    )
    _describe_joints(link, work)
    _describe_contacts(link, work)
    for _ in range(_MOST_GUESSES):
        begin(link, tree)
        _fold_rows(link, work)
        eliminate(link, tree)
        if not has_room(link, tree):
            return False
        accelerate(link, tree)
        if _revise_joints(link, work) + _revise_contacts(link, work) == 0:
            _sum_forces(link)
            return True
    return False


@kernel
def _sum_forces(link: Any) -> None:
    for at in range(link.freedom_count):  # with no rows, MuJoCo would leave the last step's
        doubles(link.qfrc_constraint)[at] = 0.0
    call(link.mj_mulJacTVec, (link.model, link.data, link.qfrc_constraint, follow(link.efc_force)))


@kernel
def _describe_joints(link: Any, work: Work) -> None:
    """A servo keeps its guess from the last step, and a stop is guessed to push."""
    servos = ints(link.nf)[0]
    for index, row in enumerate(work.joints):
        if index < servos:
            row.freedom, row.sign = FREE_SPEEDS + index, 1.0
            row.most = doubles(link.dof_frictionloss)[row.freedom]
            row.least = -row.most
            if row.most <= LIMP:
                row.held = _AT_MOST
        else:
            joint = ints(follow(link.efc_id))[index]
            row.freedom = ints(link.jnt_dofadr)[joint]
            row.sign = -math.copysign(1.0, doubles(link.qpos)[ints(link.jnt_qposadr)[joint]])
            row.least, row.most, row.held = 0.0, math.inf, _BETWEEN


@kernel
def _describe_contacts(link: Any, work: Work) -> None:
    """Each row is guessed to push."""
    for first in range(0, len(work.contacts), EDGES):
        number = ints(follow(link.efc_id))[len(work.joints) + first]
        contact = follow(link.contact) + number * link.contact_size
        geoms, frame = ints(contact + link.contact_geom), doubles(contact + link.contact_frame)
        one, other = ints(link.geom_bodyid)[geoms[0]], ints(link.geom_bodyid)[geoms[1]]
        for side in range(2):
            body = max(one, other) if side else min(one, other)
            centre = vector_at(doubles(link.subtree_com), 3 * ints(link.body_rootid)[body])
            lever = minus(vector_at(doubles(contact + link.contact_pos), 0), centre)
            for edge in range(EDGES):
                tangent = vector_at(frame, 3 + 3 * (edge // 2))
                friction = doubles(contact + link.contact_friction)[edge // 2]
                drag = times(tangent, -friction if edge % 2 else friction)
                push = plus(vector_at(frame, 0), drag)
                push = times(push, 1.0 if body == other else -1.0)
                row = work.contacts[first + edge]
                row.bodies[side], row.pushing = body, True
                put(row.wrenches[side], cross(lever, push) + push)


@kernel
def _fold_rows(link: Any, work: Work) -> None:
    """A row between its bounds acts as inertia and a force; one at a bound, as a force alone."""
    stiffness, wanted = doubles(follow(link.efc_D)), doubles(follow(link.efc_aref))
    for index, row in enumerate(work.joints):
        freedom, between = work.tree.freedoms[row.freedom], row.held == _BETWEEN
        bound = row.most if row.held == _AT_MOST else row.least
        freedom.added_inertia += stiffness[index] if between else 0.0
        freedom.force += row.sign * (stiffness[index] * wanted[index] if between else bound)
    for index, row in enumerate(work.contacts, len(work.joints)):
        if row.pushing:
            for side in range(0 if row.bodies[0] else 1, 2):
                body, wrench = work.tree.bodies[row.bodies[side]], row.wrenches[side]
                add_outer(body.inertia, wrench, wrench, stiffness[index])
                add_scaled(body.wrench, wrench, stiffness[index] * wanted[index])
            if row.bodies[0]:
                shared = coupling_of(link, work.tree, row.bodies[1], row.bodies[0])
                add_outer(shared, row.wrenches[1], row.wrenches[0], stiffness[index])


@kernel
def _revise_joints(link: Any, work: Work) -> int:
    """Work out each row's force, and count the guesses that had to change."""
    stiffness, wanted = doubles(follow(link.efc_D)), doubles(follow(link.efc_aref))
    changes = 0
    for index, row in enumerate(work.joints):
        shortfall = wanted[index] - row.sign * doubles(link.qacc)[row.freedom]
        force = stiffness[index] * shortfall
        doubles(follow(link.efc_force))[index] = min(max(force, row.least), row.most)
        held = _held(row, force)
        if held != row.held and row.most > LIMP:
            # A row goes from one bound to the other by way of the middle, or guesses would cycle.
            row.held, changes = held if row.held == _BETWEEN else _BETWEEN, changes + 1
    return changes


@kernel
def _held(row: Any, force: float) -> int:
    return _AT_MOST if force > row.most else _AT_LEAST if force < row.least else _BETWEEN


@kernel
def _revise_contacts(link: Any, work: Work) -> int:
    stiffness, wanted = doubles(follow(link.efc_D)), doubles(follow(link.efc_aref))
    changes = 0
    for index, row in enumerate(work.contacts, len(work.joints)):
        shortfall = wanted[index]
        for side in range(2):
            shortfall -= dot6(row.wrenches[side], work.tree.bodies[row.bodies[side]].acceleration)
        doubles(follow(link.efc_force))[index] = stiffness[index] * max(shortfall, 0.0)
        changes += row.pushing != (shortfall > 0)
        row.pushing = shortfall > 0
    return changes
