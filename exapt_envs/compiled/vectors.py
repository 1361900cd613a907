"""Three-vectors as tuples, which compiled loops keep in registers."""

import math
from typing import Any, TypeAlias

from exapt_envs.compiled import kernel

Vector: TypeAlias = tuple[Any, Any, Any]
Matrix: TypeAlias = tuple[Vector, Vector, Vector]  # its rows
X, Y, Z = range(3)


@kernel
def vector_at(values: Any, start: int) -> Vector:
    return values[start + X], values[start + Y], values[start + Z]


@kernel
def add_at(values: Any, start: int, change: Vector) -> None:
    for axis in range(3):
        values[start + axis] += change[axis]


@kernel
def plus(a: Vector, b: Vector) -> Vector:
    return a[X] + b[X], a[Y] + b[Y], a[Z] + b[Z]


@kernel
def minus(a: Vector, b: Vector) -> Vector:
    return a[X] - b[X], a[Y] - b[Y], a[Z] - b[Z]


@kernel
def times(a: Vector, factor: Any) -> Vector:
    return a[X] * factor, a[Y] * factor, a[Z] * factor


@kernel
def dot(a: Vector, b: Vector) -> Any:
    return a[X] * b[X] + a[Y] * b[Y] + a[Z] * b[Z]


@kernel
def cross(a: Vector, b: Vector) -> Vector:
    return a[Y] * b[Z] - a[Z] * b[Y], a[Z] * b[X] - a[X] * b[Z], a[X] * b[Y] - a[Y] * b[X]


@kernel
def norm(a: Vector) -> Any:
    return math.sqrt(dot(a, a))


@kernel
def transform(rows: Matrix, a: Vector) -> Vector:
    return dot(rows[X], a), dot(rows[Y], a), dot(rows[Z], a)


@kernel
def transform_transposed(rows: Matrix, a: Vector) -> Vector:
    return plus(plus(times(rows[X], a[X]), times(rows[Y], a[Y])), times(rows[Z], a[Z]))


@kernel
def transform_inverse(rows: Matrix, a: Vector) -> Vector:
    """By Cramer's rule."""
    cofactors = cross(rows[Y], rows[Z]), cross(rows[Z], rows[X]), cross(rows[X], rows[Y])
    return times(transform_transposed(cofactors, a), 1 / dot(rows[X], cofactors[X]))
