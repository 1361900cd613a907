"""Blending vectors, and taking them through matrices."""

from exapt_envs.compiled import uncounted
from exapt_envs.compiled.vectors import Vector, dot, norm, plus, times
from exapt_envs.spaces import Floats


@uncounted
def row(table: Floats, index: int) -> Vector:
    return table[index, 0], table[index, 1], table[index, 2]


@uncounted
def moved(a: Vector, b: Vector, factor: float) -> Vector:
    """`a` plus `factor` times `b`."""
    return plus(a, times(b, factor))


@uncounted
def mixed(a: Vector, b: Vector, share: float) -> Vector:
    return moved(times(a, 1.0 - share), b, share)


@uncounted
def unit(a: Vector) -> Vector:
    return times(a, 1.0 / norm(a))


@uncounted
def turned(matrix: Floats, a: Vector) -> Vector:
    """A direction, through a 4 by 4 matrix."""
    return dot(row(matrix, 0), a), dot(row(matrix, 1), a), dot(row(matrix, 2), a)


@uncounted
def placed(matrix: Floats, a: Vector) -> Vector:
    """A point, through a 4 by 4 matrix, leaving out its weight."""
    return plus(turned(matrix, a), (matrix[0, 3], matrix[1, 3], matrix[2, 3]))


@uncounted
def weight(matrix: Floats, a: Vector) -> float:
    return dot(row(matrix, 3), a) + matrix[3, 3]


@uncounted
def clamped(value: float, low: float, high: float) -> float:
    """NaN gives `low`, so that the result is always safe as an index."""
    return (value if value < high else high) if value > low else low
