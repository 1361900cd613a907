"""How much of the sun and of the sky a point can see."""

import math
from typing import NamedTuple

import numpy as np

from exapt_envs.compiled import uncounted
from exapt_envs.drawing.camera import Camera, parallel_view
from exapt_envs.drawing.looks import Vector
from exapt_envs.drawing.raster import Shapes, rasterise
from exapt_envs.drawing.vectors import clamped, moved, placed, turned
from exapt_envs.spaces import Floats

REACH = 1.6  # shadows fall this many camera distances around the middle of the picture
SUN_PIXELS_PER_ROW = 2.5
SKY_PIXELS = 384
SKY_BLUR = 4  # in pixels of the sky's map
TAPS = 4  # the side of the square of pixels that softens a shadow's edge
_PIXEL_CENTRE = np.array([[0.5, 0.5]])


class Cover(NamedTuple):
    """The nearness of what covers the scene, seen from one direction."""

    matrix: Floats
    nearness: Floats


def covers(shapes: Shapes, camera: Camera, towards_sun: Floats, height: int) -> tuple[Cover, Cover]:
    """The scene from the sun, and from overhead, blurred."""
    # In steps, so that a camera that follows something keeps the same pixels.
    radius = 2 ** (round(4 * math.log2(REACH * camera.distance)) / 4)
    centre = np.add(camera.target, np.subtract(camera.target, camera.eye) * [0.6, 0.6, 0])
    size = min(max(round(SUN_PIXELS_PER_ROW * height), 256), 3072)
    sun = parallel_view(towards_sun, centre, radius, size)
    sky = parallel_view(np.array([0.0, 0.0, 1.0]), centre, radius, SKY_PIXELS)
    from_sun = rasterise(shapes, sun, _PIXEL_CENTRE, size, size).nearness[0]
    heights = rasterise(shapes, sky, _PIXEL_CENTRE, SKY_PIXELS, SKY_PIXELS).nearness[0]
    heights = heights.clip(-SKY_PIXELS, SKY_PIXELS / 16)
    return Cover(sun.matrix, from_sun), Cover(sky.matrix, _blurred(_blurred(heights).T).T.copy())


def _blurred(heights: Floats) -> Floats:
    """Down the columns, with a tent-shaped weighting."""
    for _ in range(2):
        padded = np.pad(heights, ((SKY_BLUR // 2,) * 2, (0, 0)), "edge")
        heights = np.sum([padded[n : n + len(heights)] for n in range(SKY_BLUR + 1)], 0)
    return heights / np.float32((SKY_BLUR + 1) ** 2)


@uncounted
def _inside(cover: Cover, x: float, y: float) -> float:
    """1 over most of a map, fading to 0 a few pixels short of its border."""
    half = len(cover.nearness) / 2
    margin = half - TAPS - math.sqrt((x - half) ** 2 + (y - half) ** 2)
    return clamped(margin / (0.2 * half), 0.0, 1.0)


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
