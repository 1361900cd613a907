"""Three-vectors as tuples, which compiled code keeps in registers."""

import math

from exapt_envs.compiled import uncounted
from exapt_envs.drawing.looks import Vector
from exapt_envs.spaces import Floats


@uncounted
def row(table: Floats, index: int) -> Vector:
    return table[index, 0], table[index, 1], table[index, 2]


@uncounted
def dot(a: Vector, b: Vector) -> float:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


@uncounted
def scaled(a: Vector, factor: float) -> Vector:
    return a[0] * factor, a[1] * factor, a[2] * factor


@uncounted
def moved(a: Vector, b: Vector, factor: float) -> Vector:
    """`a` plus `factor` times `b`."""
    return a[0] + b[0] * factor, a[1] + b[1] * factor, a[2] + b[2] * factor


@uncounted
def mixed(a: Vector, b: Vector, share: float) -> Vector:
    return moved(scaled(a, 1.0 - share), b, share)


@uncounted
def unit(a: Vector) -> Vector:
    return scaled(a, 1.0 / math.sqrt(dot(a, a)))


@uncounted
def turned(matrix: Floats, a: Vector) -> Vector:
    """A direction, through a 4 by 4 matrix."""
    return dot(row(matrix, 0), a), dot(row(matrix, 1), a), dot(row(matrix, 2), a)


@uncounted
def placed(matrix: Floats, a: Vector) -> Vector:
    """A point, through a 4 by 4 matrix, leaving out its weight."""
    return moved(turned(matrix, a), (matrix[0, 3], matrix[1, 3], matrix[2, 3]), 1.0)


@uncounted
def weight(matrix: Floats, a: Vector) -> float:
    return dot(row(matrix, 3), a) + matrix[3, 3]


@uncounted
def clamped(value: float, low: float, high: float) -> float:
    """NaN gives `low`, so that the result is always safe as an index."""
    return (value if value < high else high) if value > low else low
