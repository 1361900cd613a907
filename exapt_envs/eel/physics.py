"""Springs, muscles and water, for a shoal of any number of lanes.

No operation mixes lanes, and none is reordered or fused by the compiler, so an eel moves
identically, to the last bit, alone or in any company.
"""

from typing import Any, NamedTuple

import numpy as np

from exapt_envs.compiled import kernel, routine
from exapt_envs.eel.anatomy import (
    AXES,
    BLOCKS,
    BOTTOM_LEFT,
    BOTTOM_RIGHT,
    BRACE,
    EDGE,
    LAYER_DIAGONAL,
    LAYERS,
    MASS,
    POINTS,
    STRUT,
    TOP_LEFT,
    TOP_RIGHT,
    Spring,
    X,
    Y,
    Z,
)
from exapt_envs.eel.vectors import Vector, at, cross, dot, minus, norm, plus, times
from exapt_envs.spaces import Floats

NORMAL_DRAG = 28.0  # on each corner of a face, for unit speed
SKIN_FRICTION = np.float32(0.0175)  # drag along a face, as a share of that across it
ZERO, ONE, QUARTER = np.array([0, 1, 0.25], np.float32)


class Point(NamedTuple):
    position: Vector
    velocity: Vector


@kernel
def lanes_of(shoal: Any) -> int:
    return int(shoal.muscle.shape[1] // BLOCKS)


@kernel
def _add(field: Floats, corner: int, index: int, vector: Vector) -> None:
    field[X, corner, index] += vector[X]
    field[Y, corner, index] += vector[Y]
    field[Z, corner, index] += vector[Z]


@kernel
def _point(shoal: Any, corner: int, index: int) -> Point:
    return Point(at(shoal.position, corner, index), at(shoal.velocity, corner, index))


@kernel
def _pull(spring: Spring, muscle: Any, start: Point, end: Point) -> Vector:
    """The force of a spring on its start. Its end feels the opposite."""
    span = minus(end.position, start.position)
    length = norm(span)
    inverse = ONE / length
    stretch_rate = dot(minus(end.velocity, start.velocity), span) * inverse
    tension = spring.stiffness * (length - spring.length) + spring.damping * stretch_rate
    return times(span, tension * inverse + muscle)


@kernel
def _drag(a: Point, b: Point, c: Point, d: Point, drag: Any) -> Vector:
    """The water's force on each corner of the face that runs round a, b, c and d."""
    normal = cross(minus(c.position, a.position), minus(d.position, b.position))
    normal = times(normal, ONE / norm(normal))
    flow = times(plus(plus(a.velocity, b.velocity), plus(c.velocity, d.velocity)), QUARTER)
    speed_across = dot(flow, normal)
    across = times(normal, speed_across)
    along = minus(flow, across)
    resisted = plus(times(across, abs(speed_across)), times(along, SKIN_FRICTION * norm(along)))
    return times(resisted, -drag)


@kernel
def _load_layers(shoal: Any, spring: Spring, a: int, b: int) -> None:
    """Add the forces of the spring that joins corners `a` and `b` in every layer."""
    for i in range(LAYERS * lanes_of(shoal)):
        pull = _pull(spring, ZERO, _point(shoal, a, i), _point(shoal, b, i))
        _add(shoal.force, a, i, pull)
        _add(shoal.force, b, i, times(pull, -ONE))


@kernel
def _load_faces(shoal: Any, a: int, b: int, drag: Any) -> None:
    """Add the forces on every face between corners `a` and `b`: a's strut, two braces, water."""
    lanes = lanes_of(shoal)
    for front in range(BLOCKS * lanes):
        back = front + lanes
        front_a, front_b = _point(shoal, a, front), _point(shoal, b, front)
        back_a, back_b = _point(shoal, a, back), _point(shoal, b, back)
        strut = _pull(STRUT, shoal.muscle[a, front], front_a, back_a)
        a_to_b, b_to_a = _pull(BRACE, ZERO, front_a, back_b), _pull(BRACE, ZERO, front_b, back_a)
        water = _drag(front_a, front_b, back_b, back_a, drag)
        _add(shoal.force, a, front, plus(water, plus(a_to_b, strut)))
        _add(shoal.force, b, front, plus(water, b_to_a))
        _add(shoal.tow, a, back, minus(water, plus(b_to_a, strut)))
        _add(shoal.tow, b, back, minus(water, a_to_b))


@kernel
def _integrate(shoal: Any, dt: Any) -> None:
    """Semi-implicit Euler, which also clears the forces."""
    kick = dt / np.float32(MASS)
    position, velocity = shoal.position.reshape(-1), shoal.velocity.reshape(-1)
    force, tow = shoal.force.reshape(-1), shoal.tow.reshape(-1)
    for i in range(AXES * POINTS * lanes_of(shoal)):
        velocity[i] += (force[i] + tow[i]) * kick
        position[i] += velocity[i] * dt
        force[i] = tow[i] = ZERO


@routine
def swim(shoal: Any, substeps: int, water: float) -> None:
    """Advance every lane by one unit of time."""
    dt, drag = np.float32(1 / substeps), np.float32(NORMAL_DRAG * water)
    for _ in range(substeps):
        # Constant corners let the compiler see that a loop's reads and writes never overlap.
        _load_faces(shoal, TOP_LEFT, TOP_RIGHT, drag)
        _load_faces(shoal, BOTTOM_RIGHT, BOTTOM_LEFT, drag)
        _load_faces(shoal, TOP_RIGHT, BOTTOM_RIGHT, drag)
        _load_faces(shoal, BOTTOM_LEFT, TOP_LEFT, drag)
        _load_layers(shoal, EDGE, TOP_LEFT, TOP_RIGHT)
        _load_layers(shoal, EDGE, BOTTOM_RIGHT, BOTTOM_LEFT)
        _load_layers(shoal, EDGE, TOP_RIGHT, BOTTOM_RIGHT)
        _load_layers(shoal, EDGE, BOTTOM_LEFT, TOP_LEFT)
        _load_layers(shoal, LAYER_DIAGONAL, TOP_LEFT, BOTTOM_RIGHT)
        _load_layers(shoal, LAYER_DIAGONAL, TOP_RIGHT, BOTTOM_LEFT)
        _integrate(shoal, dt)
