"""Growing a body from the forms of a genome's segment types."""

import functools
import math
from typing import Any, NamedTuple

import numpy as np

from exapt_envs.compiled import entry, kernel, routine
from exapt_envs.creature.body import MAX_EDGE, MIN_EDGE, UPRIGHT, Body
from exapt_envs.creature.geometry import boxes_overlap
from exapt_envs.spaces import Floats
from exapt_evolve.creatures.genes import BRANCHES, Branch, Form

_MIRROR = np.diag([-1.0, 1.0, 1.0])
_NO_KIND = -1

# A segment type as growth reads it. Each enabled branch is one bud, or two if it is mirrored.
_BLUEPRINT = np.dtype(
    [
        ("size", "f8", 3),
        ("scale", "f8"),
        ("anchor", "f8", 3),  # places on a box run from -1 to 1 along each of its axes
        ("max_repeats", "i8"),
        ("successor", "i8"),
        ("buds", "i8"),
        ("bud_kinds", "i8", 2 * BRANCHES),
        ("bud_places", "f8", (2 * BRANCHES, 3)),
        ("bud_turns", "f8", (2 * BRANCHES, 3, 3)),
    ]
)


class Grown(NamedTuple):
    body: Body
    kinds: tuple[int, ...]  # each segment's type


class _Embryo(NamedTuple):
    """A row for each segment so far, and one to spare for the segment that is too many."""

    parents: Floats
    kinds: Floats
    depths: Floats
    next_buds: Floats
    scales: Floats
    sizes: Floats
    centres: Floats
    anchors: Floats
    rotations: Floats


@functools.lru_cache(maxsize=1024)
def grow(forms: tuple[Form, ...], max_segments: int = 40, max_depth: int = 12) -> Grown:
    """The body that grows depth first from type 0, as deep as `max_segments` allows."""
    room = max_segments + 1
    indices, vectors = np.zeros((4, room), np.int64), np.zeros((3, room, 3))
    embryo = _Embryo._make([*indices, np.zeros(room), *vectors, np.tile(UPRIGHT, (room, 1, 1))])
    blueprints = np.frombuffer(b"".join(map(_blueprint, forms)), _BLUEPRINT)
    count = _grow(blueprints, embryo, max_depth)
    grown = _Embryo(*(column[:count].copy() for column in embryo))
    kinds = tuple(grown.kinds.tolist())
    colours = np.array([forms[kind].shape.colour for kind in kinds], np.int64)
    body = Body(grown.parents, grown.sizes, grown.centres, grown.rotations, grown.anchors, colours)
    return Grown(body, kinds)


@functools.lru_cache(maxsize=4096)
def _blueprint(form: Form) -> bytes:
    shape, blueprint = form.shape, np.zeros((), _BLUEPRINT)
    blueprint["size"] = shape.width, shape.height, shape.length
    blueprint["anchor"] = shape.anchor_x, shape.anchor_y, -1.0
    for name in ("scale", "max_repeats", "successor"):
        blueprint[name] = getattr(shape, name)
    buds = [bud for branch in form.branches if branch.enabled for bud in _buds(branch)]
    blueprint["buds"] = len(buds)
    for index, bud in enumerate(buds):
        for name, value in zip(("bud_kinds", "bud_places", "bud_turns"), bud, strict=True):
            blueprint[name][index] = value
    return blueprint.tobytes()


def _buds(branch: Branch) -> list[tuple[int, Floats, Floats]]:
    """Each child's type, its place on the parent, and its axes among the parent's."""
    place = np.array([branch.x, branch.y, branch.z], float)
    turn = _aim(place) @ _about(1, branch.tilt) @ _about(2, branch.twist)
    if branch.flip:
        turn = turn @ _MIRROR
    buds = [(branch.kind, place, turn), (branch.kind, _MIRROR @ place, _MIRROR @ turn)]
    return buds if branch.mirror else buds[:1]


def _aim(direction: Floats) -> Floats:
    """The smallest rotation that points the z axis along `direction`."""
    x, y, z = direction / math.hypot(*direction)
    if z == -1:
        return np.diag([-1.0, 1.0, -1.0])
    k = 1 / (1 + z)
    return np.array([[1 - k * x * x, -k * x * y, x], [-k * x * y, 1 - k * y * y, y], [-x, -y, z]])


def _about(axis: int, degrees: float) -> Floats:
    rotation, one, other = np.eye(3), (axis + 1) % 3, (axis + 2) % 3
    rotation[one, one] = rotation[other, other] = math.cos(math.radians(degrees))
    rotation[other, one] = math.sin(math.radians(degrees))
    rotation[one, other] = -rotation[other, one]
    return rotation


@kernel
def _exhausted(blueprints: Floats, embryo: _Embryo, segment: int, kind: int) -> bool:
    """Whether the path from the root to `segment` holds as many of `kind` as it may."""
    repeats = 0
    while segment >= 0:
        repeats += embryo.kinds[segment] == kind
        segment = embryo.parents[segment]
    return bool(repeats >= blueprints[kind]["max_repeats"])


@kernel
def _kind_to_grow(blueprints: Floats, embryo: _Embryo, parent: int, kind: int) -> int:
    if not _exhausted(blueprints, embryo, parent, kind):
        return kind
    successor = blueprints[kind]["successor"]
    return _NO_KIND if _exhausted(blueprints, embryo, parent, successor) else int(successor)


@routine
def _start(blueprints: Floats, embryo: _Embryo, new: int, parent: int, kind: int) -> None:
    """Give a new segment its type and size."""
    embryo.parents[new], embryo.kinds[new], embryo.next_buds[new] = parent, kind, 0
    embryo.depths[new] = 1 if parent < 0 else embryo.depths[parent] + 1
    embryo.scales[new] = blueprints[kind]["scale"] * (1.0 if parent < 0 else embryo.scales[parent])
    for axis in range(3):
        edge = blueprints[kind]["size"][axis] * embryo.scales[new]
        embryo.sizes[new, axis] = min(max(edge, MIN_EDGE), MAX_EDGE)


@kernel
def _offset(embryo: _Embryo, segment: int, place: Floats, axis: int) -> float:
    """How far a place on a segment lies from its centre, along one of the world's axes."""
    total = 0.0
    for own in range(3):
        total += embryo.rotations[segment, axis, own] * place[own] * embryo.sizes[segment, own] / 2
    return total


@routine
def _attach(blueprints: Floats, embryo: _Embryo, new: int, bud: int) -> None:
    """Turn and move a new segment until its anchor meets a bud of its parent."""
    parent = embryo.parents[new]
    stem, anchor = blueprints[embryo.kinds[parent]], blueprints[embryo.kinds[new]]["anchor"]
    place, turn = stem["bud_places"][bud], stem["bud_turns"][bud]
    for axis in range(3):
        for own in range(3):
            total = 0.0
            for inner in range(3):
                total += embryo.rotations[parent, axis, inner] * turn[inner, own]
            embryo.rotations[new, axis, own] = total
        joint = embryo.centres[parent, axis] + _offset(embryo, parent, place, axis)
        embryo.anchors[new, axis] = joint
        embryo.centres[new, axis] = joint - _offset(embryo, new, anchor, axis)


@kernel
def _intersects(embryo: _Embryo, new: int) -> bool:
    for other in range(new - 1, -1, -1):
        if other != embryo.parents[new] and boxes_overlap(
            embryo.centres, embryo.rotations, embryo.sizes, new, other
        ):
            return True
    return False


@kernel
def _grow_to_depth(blueprints: Floats, embryo: _Embryo, depth: int) -> int:
    """How many segments grow, stopping as soon as there is one too many."""
    root: Any = np.int64(0)  # Numba would compile every callee again for a plain 0
    _start(blueprints, embryo, root, root - 1, root)
    count, parent = root + 1, root
    while parent >= 0 and count < len(embryo.parents):
        stem, bud = blueprints[embryo.kinds[parent]], embryo.next_buds[parent]
        if bud == stem["buds"] or embryo.depths[parent] == depth:
            parent = embryo.parents[parent]
            continue
        embryo.next_buds[parent] += 1
        kind = _kind_to_grow(blueprints, embryo, parent, stem["bud_kinds"][bud])
        if kind != _NO_KIND:
            _start(blueprints, embryo, count, parent, kind)
            _attach(blueprints, embryo, count, bud)
            if not _intersects(embryo, count):
                parent, count = count, count + 1
    return int(count)


@entry
def _grow(blueprints: Floats, embryo: _Embryo, depth: int) -> int:
    while True:
        count = _grow_to_depth(blueprints, embryo, depth)
        if count < len(embryo.parents):
            return count
        # Any bound that this attempt never reached would fail in the same way.
        depth = min(depth, embryo.depths.max()) - 1
