"""Finds which shape is nearest at each sample of a view.

A face's edges become lines in the picture without any division by depth (Olano and Greer's
homogeneous rasterisation). So a face may reach behind the eye, and the near plane is one more line.
"""

import math
from typing import NamedTuple

import numpy as np

from exapt_envs.compiled import entry, uncounted
from exapt_envs.compiled.vectors import Vector, cross, dot, minus, times
from exapt_envs.drawing.camera import View
from exapt_envs.drawing.vectors import clamped, moved, placed, row, turned, weight
from exapt_envs.spaces import Floats

NOTHING = -1
EVERY_SIDE = 0b11111
CORNERS = 4
NEAR_LINE = CORNERS  # a face's lines are its edges, and then where it meets the near plane
# A rotated grid, which smooths nearly level and nearly upright edges best.
SAMPLES = np.array([[0.375, 0.125], [0.875, 0.375], [0.625, 0.875], [0.125, 0.625]])


class Shapes(NamedTuple):
    """A scene as compiled code reads it. Shapes are numbered with the faces first."""

    corners: Floats  # (faces, 4, 3), flat and convex; a triangle repeats its last corner
    normals: Floats  # (faces, 3), for shading
    one_sided: Floats  # (faces,) whether it is hidden from behind
    outlined: Floats  # (faces,) how many of its first edges are drawn
    squares: Floats  # (faces,) the size of its chequers, or 0
    centres: Floats  # (spheres, 3)
    radii: Floats  # (spheres,)
    colours: Floats  # (faces + spheres, 3), linear in light


class Layers(NamedTuple):
    """What a view sees: a layer of pixels for each place at which a pixel is sampled."""

    offsets: Floats  # (layers, 2), from the pixel's corner
    nearness: Floats  # (layers, rows, columns)
    shape: Floats  # (layers, rows, columns), the shape's number or NOTHING
    lines: Floats  # (faces, 5, 3): line . (x, y, 1) is the distance inside it, in pixels


def rasterise(shapes: Shapes, view: View, offsets: Floats, width: int, height: int) -> Layers:
    size = (len(offsets), height, width)
    layers = Layers(
        offsets,
        np.full(size, -np.inf, np.float32),
        np.full(size, NOTHING, np.int32),
        np.empty((len(shapes.corners), CORNERS + 1, 3)),
    )
    _rasterise(shapes, view, layers)
    return layers


@uncounted
def _span(lines: Floats, face: int, y: float, offset: float, width: int) -> tuple[int, int]:
    """The columns of one row whose samples are inside all of a face's lines."""
    left, right = -math.inf, math.inf
    for line in range(CORNERS + 1):
        slope, rest = lines[face, line, 0], lines[face, line, 1] * y + lines[face, line, 2]
        if slope > 0:
            left = max(left, -rest / slope)
        elif slope < 0:
            right = min(right, -rest / slope)
        elif rest < 0:
            return 0, 0
    return _pixel(left - offset, width), _pixel(right - offset, width)


@uncounted
def _pixel(place: float, size: int) -> int:
    return math.ceil(clamped(place, 0.0, float(size)))


@uncounted
def _corner(shapes: Shapes, face: int, corner: int) -> Vector:
    corners = shapes.corners
    return corners[face, corner, 0], corners[face, corner, 1], corners[face, corner, 2]


@uncounted
def _projected(view: View, point: Vector) -> Vector:
    x, y, _ = placed(view.matrix, point)
    return x, y, weight(view.matrix, point)


@uncounted
def _widened(low: float, high: float, place: float, depth: float) -> tuple[float, float]:
    """A range of the picture that takes in a corner, or all of it for one behind the eye."""
    if depth > 0:
        return min(low, place / depth), max(high, place / depth)
    return -math.inf, math.inf


@uncounted
def _sides_passed(place: Vector, width: int, height: int) -> int:
    """A bit for each side of the view that a projected point lies beyond."""
    x, y, depth = place
    beyond = (x > width * depth) << 2 | (y > height * depth) << 3 | (depth <= 0) << 4
    return (x < 0) | (y < 0) << 1 | beyond


@uncounted
def _store(lines: Floats, face: int, index: int, line: Vector) -> None:
    lines[face, index, 0], lines[face, index, 1], lines[face, index, 2] = line


@uncounted
def _draw_face(shapes: Shapes, face: int, view: View, layers: Layers) -> None:
    first, inverse, viewer = _corner(shapes, face, 0), view.inverse, view.viewer
    normal = cross(minus(_corner(shapes, face, 1), first), minus(_corner(shapes, face, 2), first))
    offset = dot(normal, first)
    facing = dot(normal, (viewer[0], viewer[1], viewer[2])) - offset * viewer[3]
    if not (facing > 0 or (facing < 0 and not shapes.one_sided[face])):
        return
    # The face's plane, carried into the view and solved for nearness.
    plane = moved(turned(inverse.T, normal), row(inverse, 3), -offset)
    rest = dot(normal, row(inverse.T, 3)) - offset * inverse[3, 3]
    ramp = times((plane[0], plane[1], rest), -1.0 / plane[2])
    _store(layers.lines, face, NEAR_LINE, minus((0.0, 0.0, view.nearest), ramp))

    count, height, width = layers.nearness.shape
    top, bottom, outside = math.inf, -math.inf, EVERY_SIDE
    for corner in range(CORNERS):
        start = _projected(view, _corner(shapes, face, corner))
        line = cross(_projected(view, _corner(shapes, face, (corner + 1) % CORNERS)), start)
        length = math.copysign(math.sqrt(line[0] ** 2 + line[1] ** 2), facing)
        _store(layers.lines, face, corner, times(line, 1.0 / (length if length else facing)))
        top, bottom = _widened(top, bottom, start[1], start[2])
        outside &= _sides_passed(start, width, height)
    if not outside:
        for layer in range(count):
            _fill(layers, layer, face, ramp, top, bottom)


@uncounted
def _fill(layers: Layers, layer: int, face: int, ramp: Vector, top: float, bottom: float) -> None:
    nearness, shape = layers.nearness, layers.shape
    _, height, width = nearness.shape
    across, down = layers.offsets[layer, 0], layers.offsets[layer, 1]
    for y in range(_pixel(top - down, height), _pixel(bottom - down, height)):
        left, right = _span(layers.lines, face, y + down, across, width)
        base, slope = np.float32(dot(ramp, (left + across, y + down, 1.0))), np.float32(ramp[0])
        known, owner = nearness[layer, y, left:right], shape[layer, y, left:right]
        for x in range(len(known)):
            here = base + slope * np.float32(np.int32(x))
            if here > known[x]:
                known[x], owner[x] = here, face


@uncounted
def sight(view: View, x: float, y: float) -> Vector:
    """The direction from an eye through a place in its picture, for one unit of depth."""
    inverse = view.inverse
    return (
        inverse[0, 0] * x + inverse[0, 1] * y + inverse[0, 3],
        inverse[1, 0] * x + inverse[1, 1] * y + inverse[1, 3],
        inverse[2, 0] * x + inverse[2, 1] * y + inverse[2, 3],
    )


@uncounted
def _sphere_nearness(view: View, centre: Vector, radius: float, x: float, y: float) -> float:
    """NaN where the sample misses the sphere."""
    viewer = view.viewer
    if viewer[3] == 0:
        column, line, nearness = placed(view.matrix, centre)
        return nearness + math.sqrt(
            (radius * view.scale) ** 2 - (x - column) ** 2 - (y - line) ** 2
        )
    ray, apart = sight(view, x, y), minus(centre, (viewer[0], viewer[1], viewer[2]))
    along, length = dot(ray, apart), dot(ray, ray)
    depth = (along - math.sqrt(along**2 - length * (dot(apart, apart) - radius**2))) / length
    return 1.0 / depth if depth * view.nearest >= 1 else math.nan


@uncounted
def _draw_sphere(shapes: Shapes, sphere: int, view: View, layers: Layers) -> None:
    centre, radius = row(shapes.centres, sphere), shapes.radii[sphere]
    count, height, width = layers.nearness.shape
    left, right, top, bottom, outside = math.inf, -math.inf, math.inf, -math.inf, EVERY_SIDE
    for corner in range(8):  # of the cube around it
        signs = (corner & 1) * 2.0 - 1, (corner & 2) - 1.0, (corner & 4) / 2 - 1
        place = _projected(view, moved(centre, signs, radius))
        left, right = _widened(left, right, place[0], place[2])
        top, bottom = _widened(top, bottom, place[1], place[2])
        outside &= _sides_passed(place, width, height)
    if outside:
        return
    for layer in range(count):
        across, down = layers.offsets[layer, 0], layers.offsets[layer, 1]
        for y in range(_pixel(top - down, height), _pixel(bottom - down, height)):
            for x in range(_pixel(left - across, width), _pixel(right - across, width)):
                here = _sphere_nearness(view, centre, radius, x + across, y + down)
                if here > layers.nearness[layer, y, x]:
                    layers.nearness[layer, y, x] = here
                    layers.shape[layer, y, x] = len(shapes.corners) + sphere


@entry
def _rasterise(shapes: Shapes, view: View, layers: Layers) -> None:
    for face in range(len(shapes.corners)):
        _draw_face(shapes, face, view, layers)
    for sphere in range(len(shapes.radii)):
        _draw_sphere(shapes, sphere, view, layers)
