"""How much of the sun and of the sky a point can see."""

import math
from typing import NamedTuple

import numpy as np

from exapt_envs.compiled import uncounted
from exapt_envs.compiled.vectors import Vector
from exapt_envs.drawing.camera import Camera, View, parallel_view
from exapt_envs.drawing.raster import Shapes, rasterise
from exapt_envs.drawing.vectors import clamped, moved, placed, turned
from exapt_envs.spaces import Floats

REACH = 1.6  # shadows fall this many camera distances around the middle of the picture
SUN_PIXELS_PER_ROW = 2.5
SKY_PIXELS = 384
SKY_BLUR = 4  # in pixels of the sky's map
TAPS = 4  # the side of the square of pixels that softens a shadow's edge
_BORDER = 12  # pixels around the shapes: more than the blur and the taps reach
_PIXEL_CENTRE = np.array([[0.5, 0.5]])


class Cover(NamedTuple):
    """The nearness of what covers the scene, seen from one direction."""

    matrix: Floats
    nearness: Floats  # of only the part of the view that has shapes in it
    middle: tuple[float, float]  # of the whole view
    radius: float


def covers(
    shapes: Shapes, casters: Floats, camera: Camera, towards_sun: Floats, height: int
) -> tuple[Cover, Cover]:
    """The scene from the sun, and from overhead, blurred. `casters` are as in `_cover`."""
    # In steps, so that a camera that follows something keeps the same pixels.
    radius = 2 ** (round(4 * math.log2(REACH * camera.distance)) / 4)
    centre = np.add(camera.target, np.subtract(camera.target, camera.eye) * [0.6, 0.6, 0])
    size = min(max(round(SUN_PIXELS_PER_ROW * height), 256), 3072)
    sun = _cover(shapes, casters, parallel_view(towards_sun, centre, radius, size), size)
    overhead = parallel_view(np.array([0.0, 0.0, 1.0]), centre, radius, SKY_PIXELS)
    sky = _cover(shapes, casters, overhead, SKY_PIXELS)
    heights = sky.nearness.clip(-SKY_PIXELS, SKY_PIXELS / 16)
    return sun, sky._replace(nearness=_blurred(_blurred(heights).T).T.copy())


def _cover(shapes: Shapes, casters: Floats, view: View, size: int) -> Cover:
    """Every shape that casts a shadow lies among `casters`, which has shape (points, 3)."""
    with np.errstate(all="ignore"):
        places = view.matrix[:2, :3] @ casters.T + view.matrix[:2, 3:]
    # A NaN among them gives the whole view.
    first = np.fmax(places.min(1, initial=size) - _BORDER, 0).astype(int)
    last = np.fmin(places.max(1, initial=0) + _BORDER, size).astype(int)
    width, height = np.maximum(last - first, 2).tolist()
    matrix = view.matrix.copy()
    matrix[:2, 3] -= first
    window = view._replace(matrix=matrix, inverse=np.linalg.inv(matrix))
    nearness = rasterise(shapes, window, _PIXEL_CENTRE, width, height).nearness[0]
    return Cover(matrix, nearness, tuple((size / 2 - first).tolist()), size / 2)


def _blurred(heights: Floats) -> Floats:
    """Down the columns, with a tent-shaped weighting."""
    for _ in range(2):
        padded = np.pad(heights, ((SKY_BLUR // 2,) * 2, (0, 0)), "edge")
        heights = np.sum([padded[n : n + len(heights)] for n in range(SKY_BLUR + 1)], 0)
    return heights / np.float32((SKY_BLUR + 1) ** 2)


@uncounted
def _inside(cover: Cover, x: float, y: float) -> float:
    """1 over most of a view, fading to 0 a few pixels short of its border, and 0 off the map."""
    height, width = cover.nearness.shape
    if not (TAPS < x < width - TAPS and TAPS < y < height - TAPS):
        return 0.0
    from_middle = math.sqrt((x - cover.middle[0]) ** 2 + (y - cover.middle[1]) ** 2)
    return clamped((cover.radius - TAPS - from_middle) / (0.2 * cover.radius), 0.0, 1.0)


@uncounted
def sun_share(sun: Cover, point: Vector, normal: Vector, scale: float) -> float:
    """`scale` is the map's pixels to a unit of length."""
    x, y, nearness = placed(sun.matrix, moved(point, normal, 0.7 / scale))
    strength = _inside(sun, x, y)
    if strength == 0:
        return 1.0
    # Each tap is compared with the surface's own plane, or slopes would shade themselves.
    tilt = turned(sun.matrix, normal)
    steepness = -1.0 / max(tilt[2], 0.1 * scale)
    left, top = int(x - 1.5), int(y - 1.5)
    across, down = x - 1.5 - left, y - 1.5 - top
    hidden = 0.0
    for j in range(TAPS):
        line = 0.0
        for i in range(TAPS):
            rise = tilt[0] * (i - 1 - across) + tilt[1] * (j - 1 - down)
            if sun.nearness[np.uint32(top + j), np.uint32(left + i)] > nearness + rise * steepness:
                line += _tap_weight(i, across)
        hidden += line * _tap_weight(j, down)
    return 1.0 - strength * hidden / (TAPS - 1) ** 2


@uncounted
def _tap_weight(tap: int, fraction: float) -> float:
    return 1.0 - fraction if tap == 0 else fraction if tap == TAPS - 1 else 1.0


@uncounted
def sky_share(sky: Cover, point: Vector, normal: Vector) -> float:
    """Less in creases and under bodies, where the surroundings stand higher than the point."""
    x, y, height = placed(sky.matrix, moved(point, normal, 0.5 * SKY_BLUR / sky.matrix[0, 0]))
    strength = _inside(sky, x, y)
    if strength == 0:
        return 1.0
    left, top, around = int(x - 0.5), int(y - 0.5), sky.nearness
    across, down = x - 0.5 - left, y - 0.5 - top
    upper = around[top, left] * (1 - across) + around[top, left + 1] * across
    lower = around[top + 1, left] * (1 - across) + around[top + 1, left + 1] * across
    buried = max(upper * (1 - down) + lower * down - height + 0.5 * SKY_BLUR * normal[2], 0.0)
    return 1.0 - 0.55 * strength * buried / (buried + SKY_BLUR)
