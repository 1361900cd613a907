"""Three-vectors as tuples, which compiled loops keep in registers."""

import math
from typing import Any, TypeAlias

from exapt_envs.compiled import kernel

Vector: TypeAlias = tuple[Any, Any, Any]
X, Y, Z = range(3)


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
