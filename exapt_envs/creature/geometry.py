"""Boxes in space. A rotation holds a box's axes as columns, and a size its full edge lengths."""

from exapt_envs.compiled import kernel, routine
from exapt_envs.compiled.vectors import Vector, cross, dot
from exapt_envs.spaces import Floats

# Boxes that only touch do not overlap, and parallel edges give no separating direction.
_SLACK = 1e-9


@kernel
def _axis(rotations: Floats, box: int, axis: int) -> Vector:
    return rotations[box, 0, axis], rotations[box, 1, axis], rotations[box, 2, axis]


@routine
def _separates(
    centres: Floats, rotations: Floats, sizes: Floats, one: int, other: int, direction: Vector
) -> bool:
    gap, reach = 0.0, 0.0
    for axis in range(3):
        gap += (centres[one, axis] - centres[other, axis]) * direction[axis]
        for box in (one, other):
            reach += sizes[box, axis] / 2 * abs(dot(_axis(rotations, box, axis), direction))
    return abs(gap) >= reach * (1 - _SLACK)


@routine
def boxes_overlap(centres: Floats, rotations: Floats, sizes: Floats, one: int, other: int) -> bool:
    """Whether two of the boxes share some volume: no face or pair of edges separates them."""
    for first in range(3):
        a, b = _axis(rotations, one, first), _axis(rotations, other, first)
        if _separates(centres, rotations, sizes, one, other, a):
            return False
        if _separates(centres, rotations, sizes, one, other, b):
            return False
        for second in range(3):
            b = _axis(rotations, other, second)
            across = cross(a, b)
            if dot(across, across) > _SLACK and _separates(
                centres, rotations, sizes, one, other, across
            ):
                return False
    return True
