"""Accelerating MuJoCo's trees of bodies, by Featherstone's articulated-body method.

Motions and wrenches are six-vectors, turning part first, in world axes about a tree's centre of
mass, as MuJoCo's `cdof` and `cinert` are. A *freedom* is one of MuJoCo's degrees of freedom.
Two bodies that press on each other share some inertia. That *coupling* is kept by the later of
them, and handed down to its parent until the two meet, so a loop costs only as much as it is long.
"""

from typing import Any, NamedTuple

import numpy as np

from exapt_envs.compiled import kernel
from exapt_envs.compiled.vectors import vector_at
from exapt_envs.creature.mujoco_link import FREE_SPEEDS, ROOT, doubles, ints
from exapt_envs.creature.sixes import (
    LANES,
    add_matrix,
    add_outer,
    add_scaled,
    add_transposed,
    clear,
    dot6,
    padded,
    put,
    weigh_rows,
)
from exapt_envs.spaces import Floats

BODY = padded(
    [
        ("inertia", "f8", (6, LANES)),  # with all that has been folded into it
        ("wrench", "f8", LANES),
        ("acceleration", "f8", LANES),
        ("coupling", "i8"),  # the first of its list
    ]
)
FREEDOM = padded(
    [
        ("momentum", "f8", LANES),  # of its body, at unit speed
        ("added_inertia", "f8"),
        ("force", "f8"),  # on it; once eliminated, with its part of its body's wrench
        ("mobility", "f8"),  # 1 over all the inertia that it moves
    ]
)
COUPLING = padded(
    [
        ("inertia", "f8", (6, LANES)),  # a row for each axis of its keeper
        ("momenta", "f8", (FREE_SPEEDS, LANES)),  # the other's, for each freedom
        ("other", "i8"),
        ("next", "i8"),
    ]
)
_AXIS_BYTES = 6 * 8
_NONE = 0  # ends a list. That coupling takes what is written when there is no room for more


class Tree(NamedTuple):
    bodies: Floats
    freedoms: Floats
    couplings: Floats


@kernel
def begin(link: Any, tree: Tree) -> None:
    """Give each body its own inertia, and each freedom the forces that no constraint makes."""
    link.couplings_used = 0
    for index in range(ROOT, len(tree.bodies)):
        if _is_awake(link, index):
            body = tree.bodies[index]
            _unpack_inertia(doubles(link.cinert), 10 * index, body.inertia)
            clear(body.wrench)
            body.coupling = _NONE
            first, end = _freedoms_of(link, index)
            for at in range(first, end):
                freedom = tree.freedoms[at]
                freedom.added_inertia = 0.0
                freedom.force = doubles(link.qfrc_passive)[at] - doubles(link.qfrc_bias)[at]


@kernel
def coupling_of(link: Any, tree: Tree, keeper: int, other: int) -> Any:
    """The inertia that a body shares with an earlier one, which is 0 at first."""
    body = tree.bodies[keeper]
    at = body.coupling
    while at != _NONE and tree.couplings[at].other != other:
        at = tree.couplings[at].next
    if at == _NONE:
        link.couplings_used += 1
        if has_room(link, tree):
            at = link.couplings_used
            coupling = tree.couplings[at]
            coupling.other, coupling.next, body.coupling = other, body.coupling, at
            for row in range(6):
                clear(coupling.inertia[row])
    return tree.couplings[at].inertia


@kernel
def has_room(link: Any, tree: Tree) -> bool:
    return bool(link.couplings_used < len(tree.couplings))


@kernel
def eliminate(link: Any, tree: Tree) -> None:
    """Work from the leaves to the roots, folding each body into its parent."""
    for index in range(len(tree.bodies) - 1, ROOT - 1, -1):
        if _is_awake(link, index):
            first, end = _freedoms_of(link, index)
            for at in range(end - 1, first - 1, -1):
                _free(link, tree, tree.bodies[index], at, at - first)
            parent: Any = np.int64(ints(link.body_parentid)[index])  # one type compiles once
            if parent >= ROOT:
                _hand_down(link, tree, tree.bodies[index], parent)


@kernel
def accelerate(link: Any, tree: Tree) -> None:
    """Work from the roots to the leaves, giving `qacc` and each body's acceleration."""
    for index in range(ROOT, len(tree.bodies)):
        if not _is_awake(link, index):
            continue
        body, (first, end) = tree.bodies[index], _freedoms_of(link, index)
        parent = tree.bodies[ints(link.body_parentid)[index]]
        for part in range(6):
            body.acceleration[part] = parent.acceleration[part]
        for at in range(first, end):
            freedom, listed = tree.freedoms[at], body.coupling
            force = freedom.force - dot6(freedom.momentum, body.acceleration)
            while listed != _NONE:
                coupling = tree.couplings[listed]
                other = tree.bodies[coupling.other]
                force -= dot6(coupling.momenta[at - first], other.acceleration)
                listed = coupling.next
            rate = doubles(link.qacc)[at] = force * freedom.mobility
            for part in range(6):
                body.acceleration[part] += rate * _axis(link, at)[part]


@kernel
def _is_awake(link: Any, body: int) -> bool:
    return bool(ints(link.body_awake)[body] > 0)


@kernel
def _freedoms_of(link: Any, body: int) -> tuple[int, int]:
    first = ints(link.body_dofadr)[body]
    return first, first + ints(link.body_dofnum)[body]


@kernel
def _axis(link: Any, freedom: int) -> Any:
    return doubles(link.cdof + _AXIS_BYTES * freedom)


@kernel
def _unpack_inertia(packed: Any, at: int, inertia: Floats) -> None:
    xx, yy, zz = vector_at(packed, at)
    xy, xz, yz = vector_at(packed, at + 3)
    x, y, z = vector_at(packed, at + 6)  # its centre, times its mass
    mass = packed[at + 9]
    put(inertia[0], (xx, xy, xz, 0.0, -z, y))
    put(inertia[1], (xy, yy, yz, z, 0.0, -x))
    put(inertia[2], (xz, yz, zz, -y, x, 0.0))
    put(inertia[3], (0.0, z, -y, mass, 0.0, 0.0))
    put(inertia[4], (-z, 0.0, x, 0.0, mass, 0.0))
    put(inertia[5], (y, -x, 0.0, 0.0, 0.0, mass))


@kernel
def _free(link: Any, tree: Tree, body: Any, at: int, slot: int) -> None:
    """Take from a body, and those coupled to it, the inertia and wrench that a freedom lets go."""
    freedom, axis = tree.freedoms[at], _axis(link, at)
    weigh_rows(body.inertia, axis, freedom.momentum)
    mobility = freedom.mobility = 1 / (dot6(axis, freedom.momentum) + freedom.added_inertia)
    freedom.force += dot6(axis, body.wrench)
    add_outer(body.inertia, freedom.momentum, freedom.momentum, -mobility)
    add_scaled(body.wrench, freedom.momentum, -mobility * freedom.force)
    listed = body.coupling
    while listed != _NONE:
        coupling = tree.couplings[listed]
        momentum, other = coupling.momenta[slot], tree.bodies[coupling.other]
        weigh_rows(coupling.inertia, axis, momentum)
        add_outer(coupling.inertia, freedom.momentum, momentum, -mobility)
        add_outer(other.inertia, momentum, momentum, -mobility)
        add_scaled(other.wrench, momentum, -mobility * freedom.force)
        earlier = body.coupling  # two bodies coupled to this one become coupled to each other
        while earlier != listed:
            high, low = coupling, tree.couplings[earlier]
            if high.other < low.other:
                high, low = low, high
            shared = coupling_of(link, tree, high.other, low.other)
            add_outer(shared, high.momenta[slot], low.momenta[slot], -mobility)
            earlier = tree.couplings[earlier].next
        listed = coupling.next


@kernel
def _hand_down(link: Any, tree: Tree, body: Any, parent: int) -> None:
    inertia, listed = tree.bodies[parent].inertia, body.coupling
    add_matrix(inertia, body.inertia)
    add_scaled(tree.bodies[parent].wrench, body.wrench, 1.0)
    while listed != _NONE:
        coupling = tree.couplings[listed]
        if coupling.other == parent:
            add_matrix(inertia, coupling.inertia)
            add_transposed(inertia, coupling.inertia)
        elif coupling.other < parent:
            add_matrix(coupling_of(link, tree, parent, coupling.other), coupling.inertia)
        else:
            add_transposed(coupling_of(link, tree, coupling.other, parent), coupling.inertia)
        listed = coupling.next
