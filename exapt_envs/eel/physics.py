"""Springs, muscles and water, for a shoal of any number of lanes.

No operation mixes lanes, and none is reordered or fused by the compiler, so an eel moves
identically, to the last bit, alone or in any company.
"""

from typing import Any, NamedTuple

import numpy as np

from exapt_envs.compiled import kernel, routine
from exapt_envs.compiled.vectors import Vector, cross, dot, minus, norm, plus, times
from exapt_envs.eel.anatomy import (
    BLOCKS,
    BOTTOM_LEFT,
    BOTTOM_RIGHT,
    BRACE,
    EDGE,
    LAYER_DIAGONAL,
    LAYERS,
    MASS,
    STRUT,
    TOP_LEFT,
    TOP_RIGHT,
    Spring,
    X,
    Y,
    Z,
    at,
)
from exapt_envs.spaces import Floats

NORMAL_DRAG = 28.0  # on each corner of a face, for unit speed
SKIN_FRICTION = np.float32(0.0175)  # drag along a face, as a share of that across it
ZERO, ONE, QUARTER = np.array([0, 1, 0.25], np.float32)
SLACK = -ZERO  # no muscle: the compiler may drop an addition of -0, but not of +0


class Point(NamedTuple):
    position: Vector
    velocity: Vector


@kernel
def lanes_of(shoal: Any) -> int:
    return int(shoal.muscle.shape[1] // BLOCKS)


@kernel
def _put(field: Floats, corner: int, index: int, vector: Vector) -> None:
    field[X, corner, index], field[Y, corner, index], field[Z, corner, index] = vector


@kernel
def _add(field: Floats, corner: int, index: int, vector: Vector) -> None:
    _put(field, corner, index, plus(at(field, corner, index), vector))


@kernel
def _point(shoal: Any, corner: int, index: int) -> Point:
    return Point(at(shoal.position, corner, index), at(shoal.velocity, corner, index))


@kernel
def _pull(spring: Spring, muscle: Any, start: Point, end: Point, length: Any) -> Vector:
    """The force of a spring on its start. Its end feels the opposite."""
    span = minus(end.position, start.position)
    inverse = ONE / length
    stretch_rate = dot(minus(end.velocity, start.velocity), span) * inverse
    tension = spring.stiffness * (length - spring.length) + spring.damping * stretch_rate
    return times(span, tension * inverse + muscle)


@kernel
def _tie(spring: Spring, start: Point, end: Point) -> Vector:
    """The pull of a spring within a layer, where there are no muscles."""
    return _pull(spring, SLACK, start, end, norm(minus(end.position, start.position)))


@kernel
def _drag(a: Point, b: Point, c: Point, d: Point, normal: Vector, drag: Any) -> Vector:
    """The water's force on each corner of the face that runs round a, b, c and d."""
    flow = times(plus(plus(a.velocity, b.velocity), plus(c.velocity, d.velocity)), QUARTER)
    speed_across = dot(flow, normal)
    across = times(normal, speed_across)
    along = minus(flow, across)
    resisted = plus(times(across, abs(speed_across)), times(along, SKIN_FRICTION * norm(along)))
    return times(resisted, -drag)


@kernel
def _measure_faces(shoal: Any, a: int, b: int) -> None:
    """Square roots are slow to arrive. In a loop of their own, they keep no other work waiting."""
    lanes, points = lanes_of(shoal), shoal.position
    for front in range(BLOCKS * lanes):
        back = front + lanes
        strut = minus(at(points, a, back), at(points, a, front))
        a_to_b = minus(at(points, b, back), at(points, a, front))
        b_to_a = minus(at(points, a, back), at(points, b, front))
        normal = cross(a_to_b, b_to_a)
        _put(shoal.normal, 0, front, times(normal, ONE / norm(normal)))
        _put(shoal.lengths, 0, front, (norm(strut), norm(a_to_b), norm(b_to_a)))


@kernel
def _load_faces(shoal: Any, a: int, b: int, drag: Any, store: Any) -> None:
    """`store` the forces on every face between corners `a` and `b`: a's strut, braces, water."""
    _measure_faces(shoal, a, b)
    lanes = lanes_of(shoal)
    for front in range(BLOCKS * lanes):
        back = front + lanes
        front_a, front_b = _point(shoal, a, front), _point(shoal, b, front)
        back_a, back_b = _point(shoal, a, back), _point(shoal, b, back)
        water = _drag(front_a, front_b, back_b, back_a, at(shoal.normal, 0, front), drag)
        strut_length, a_to_b_length, b_to_a_length = at(shoal.lengths, 0, front)
        strut = _pull(STRUT, shoal.muscle[a, front], front_a, back_a, strut_length)
        a_to_b = _pull(BRACE, SLACK, front_a, back_b, a_to_b_length)
        b_to_a = _pull(BRACE, SLACK, front_b, back_a, b_to_a_length)
        store(shoal.force, a, front, plus(water, plus(a_to_b, strut)))
        store(shoal.force, b, front, plus(water, b_to_a))
        store(shoal.tow, a, back, minus(water, plus(b_to_a, strut)))
        store(shoal.tow, b, back, minus(water, a_to_b))


@kernel
def _move(shoal: Any, corner: int, index: int, force: Vector, dt: Any) -> None:
    """Semi-implicit Euler."""
    point, kick = _point(shoal, corner, index), dt / np.float32(MASS)
    velocity = plus(point.velocity, times(plus(force, at(shoal.tow, corner, index)), kick))
    _put(shoal.velocity, corner, index, velocity)
    _put(shoal.position, corner, index, plus(point.position, times(velocity, dt)))


@kernel
def _move_layers(shoal: Any, dt: Any) -> None:
    """Move every point, under the forces of the faces and of the six springs in its layer."""
    for i in range(LAYERS * lanes_of(shoal)):
        a, b = _point(shoal, TOP_LEFT, i), _point(shoal, TOP_RIGHT, i)
        c, d = _point(shoal, BOTTOM_RIGHT, i), _point(shoal, BOTTOM_LEFT, i)
        ab, cd = _tie(EDGE, a, b), _tie(EDGE, c, d)
        bc, da = _tie(EDGE, b, c), _tie(EDGE, d, a)
        ac, bd = _tie(LAYER_DIAGONAL, a, c), _tie(LAYER_DIAGONAL, b, d)
        on_a = plus(minus(plus(at(shoal.force, TOP_LEFT, i), ab), da), ac)
        on_b = plus(plus(minus(at(shoal.force, TOP_RIGHT, i), ab), bc), bd)
        on_c = minus(minus(plus(at(shoal.force, BOTTOM_RIGHT, i), cd), bc), ac)
        on_d = minus(plus(minus(at(shoal.force, BOTTOM_LEFT, i), cd), da), bd)
        _move(shoal, TOP_LEFT, i, on_a, dt)
        _move(shoal, TOP_RIGHT, i, on_b, dt)
        _move(shoal, BOTTOM_RIGHT, i, on_c, dt)
        _move(shoal, BOTTOM_LEFT, i, on_d, dt)


@routine
def swim(shoal: Any, substeps: int, water: float) -> None:
    """Advance every lane by one unit of time."""
    dt, drag = np.float32(1 / substeps), np.float32(NORMAL_DRAG * water)
    for _ in range(substeps):
        # Constant corners let the compiler see that a loop's reads and writes never overlap.
        # The top and bottom reach every corner once, so they replace the last substep's forces.
        _load_faces(shoal, TOP_LEFT, TOP_RIGHT, drag, _put)
        _load_faces(shoal, BOTTOM_RIGHT, BOTTOM_LEFT, drag, _put)
        _load_faces(shoal, TOP_RIGHT, BOTTOM_RIGHT, drag, _add)
        _load_faces(shoal, BOTTOM_LEFT, TOP_LEFT, drag, _add)
        _move_layers(shoal, dt)
