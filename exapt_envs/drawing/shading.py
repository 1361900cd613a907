"""Colours each pixel, shading each shape once however many of the pixel's samples it covers.

A *spot* is one shape in one pixel. The work goes a strip of pixels at a time, in passes, so that
the long arithmetic is in loops without lookups, which compile to vector instructions.
"""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from exapt_envs.compiled import entry, uncounted
from exapt_envs.compiled.vectors import Vector, dot, minus, norm, times
from exapt_envs.drawing.camera import View
from exapt_envs.drawing.lighting import Lighting, backdrop, chequer, lit, outline, ripples
from exapt_envs.drawing.raster import NOTHING, SAMPLES, Layers, Shapes, sight
from exapt_envs.drawing.shadows import Cover
from exapt_envs.drawing.vectors import clamped, moved, row, unit
from exapt_envs.spaces import Floats

SHINE = 0.3

_SAMPLES, _PIXELS = len(SAMPLES), 96
_SPOTS = _SAMPLES * _PIXELS
# One record, so that the compiler can see that its arrays never overlap.
_STRIP = np.dtype(
    [
        *[(name, np.uint32, _SPOTS) for name in ("pixel", "shape")],
        *[(name, np.float64, _SPOTS) for name in ("x", "y", "nearness", "square")],
        ("share", np.float64, _SPOTS),  # of its pixel's light
        *[(name, np.float64, (3, _SPOTS)) for name in ("point", "direction")],
        *[(name, np.float64, _SPOTS) for name in ("chequer", "ripple")],
        ("light", np.float64, (3, _PIXELS)),
        ("uncovered", np.float64, _PIXELS),  # the backdrop's share
    ]
)


def shade(
    shapes: Shapes, view: View, layers: Layers, light: Lighting, sun: Cover, sky: Cover
) -> NDArray[np.uint8]:
    picture = np.empty((*layers.shape.shape[1:], 3), np.uint8)
    _shade(shapes, view, layers, light, sun, sky, np.zeros(1, _STRIP), picture)
    return picture


@uncounted
def _get(field: Floats, index: int) -> Vector:
    return field[0, index], field[1, index], field[2, index]


@uncounted
def _put(field: Floats, index: int, vector: Vector) -> None:
    field[0, index], field[1, index], field[2, index] = vector


@uncounted
def _find_spots(strip: Any, shapes: Shapes, layers: Layers, y: int, left: int, pixels: int) -> int:
    """List the strip's spots, each at the first sample that sees it, and count them."""
    spots, line = np.uint32(0), np.uint32(y)
    for pixel in range(pixels):
        x = np.uint32(left + pixel)
        for layer in range(_SAMPLES):
            shape, first, samples = layers.shape[layer, line, x], True, 0
            for other in range(_SAMPLES):
                same = layers.shape[other, line, x] == shape
                first, samples = first & (not same or other >= layer), samples + same
            if first and shape != NOTHING:
                strip.pixel[spots], strip.shape[spots] = pixel, shape
                strip.x[spots] = x + layers.offsets[layer, 0]
                strip.y[spots] = y + layers.offsets[layer, 1]
                strip.nearness[spots] = layers.nearness[layer, line, x]
                strip.square[spots] = shapes.squares[shape] if shape < len(shapes.squares) else 0
                strip.share[spots] = samples / _SAMPLES
                spots = np.uint32(spots + 1)
            if samples == _SAMPLES:
                break
    return int(spots)


@uncounted
def _place_spots(strip: Any, spots: int, view: View, light: Lighting) -> None:
    """Everything that depends only on where a spot is."""
    look, eye = light.look, (view.viewer[0], view.viewer[1], view.viewer[2])
    for spot in range(spots):
        ray, depth = sight(view, strip.x[spot], strip.y[spot]), 1.0 / strip.nearness[spot]
        point, length = moved(eye, ray, depth), norm(ray)
        haze = (depth * length / light.distance - look.haze_from) / (look.haze_to - look.haze_from)
        haze = clamped(haze, 0.0, 1.0)
        # Water swallows colour quickly, while air stays clear for a way.
        strip.share[spot] *= (1 - haze) ** 2 if look.water else 1 - haze * haze * (3 - 2 * haze)
        _put(strip.point, spot, point)
        _put(strip.direction, spot, times(ray, 1.0 / length))
        strip.chequer[spot] = chequer(view, ray, depth, point, strip.square[spot])
        strip.ripple[spot] = ripples(light, point) if look.water else 1.0


@uncounted
def _light_spot(
    strip: Any, spot: int, shapes: Shapes, layers: Layers, light: Lighting, sun: Cover, sky: Cover
) -> None:
    shape, faces = strip.shape[spot], len(shapes.corners)
    point, direction = _get(strip.point, spot), _get(strip.direction, spot)
    colour = row(shapes.colours, shape)
    if shape >= faces:
        normal, gloss = unit(minus(point, row(shapes.centres, shape - faces))), SHINE
    else:
        normal, gloss = row(shapes.normals, shape), 0.0
        normal = times(normal, -1.0 if dot(normal, direction) > 0 else 1.0)
        if strip.square[spot]:
            marks = strip.chequer[spot]
        else:
            x, y = strip.x[spot], strip.y[spot]
            marks = outline(layers.lines, shape, shapes.outlined[shape], x, y)
        colour = times(colour, marks)
    colour = lit(light, sun, sky, colour, gloss, strip.ripple[spot], point, normal, direction)
    pixel, share = strip.pixel[spot], strip.share[spot]
    _put(strip.light, pixel, moved(_get(strip.light, pixel), colour, share))
    strip.uncovered[pixel] -= share


@uncounted
def _level(light: float) -> float:
    return 255 * math.sqrt(clamped(light, 0.0, 1.0)) + 0.5


@uncounted
def _develop(strip: Any, view: View, light: Lighting, y: int, left: int) -> None:
    """Add the backdrop, and turn light into a screen's levels."""
    for pixel in range(_PIXELS):
        behind = backdrop(light, unit(sight(view, left + pixel + 0.5, y + 0.5)))
        red, green, blue = moved(_get(strip.light, pixel), behind, strip.uncovered[pixel])
        _put(strip.light, pixel, (_level(red), _level(green), _level(blue)))


@uncounted
def _shade_strips(
    strip: Any,
    shapes: Shapes,
    view: View,
    layers: Layers,
    light: Lighting,
    sun: Cover,
    sky: Cover,
    picture: Floats,
) -> None:
    height, width, _ = picture.shape
    for y in range(height):
        for left in range(0, width, _PIXELS):
            pixels = min(_PIXELS, width - left)
            for pixel in range(_PIXELS):
                _put(strip.light, pixel, (0.0, 0.0, 0.0))
                strip.uncovered[pixel] = 1
            spots = _find_spots(strip, shapes, layers, y, left, pixels)
            _place_spots(strip, spots, view, light)
            for spot in range(spots):
                if strip.share[spot] > 0:
                    _light_spot(strip, spot, shapes, layers, light, sun, sky)
            _develop(strip, view, light, y, left)
            for pixel in range(pixels):
                for channel in range(3):
                    picture[y, np.uint32(left + pixel), channel] = int(strip.light[channel, pixel])


@entry
def _shade(
    shapes: Shapes,
    view: View,
    layers: Layers,
    light: Lighting,
    sun: Cover,
    sky: Cover,
    room: Floats,
    picture: Floats,
) -> None:
    _shade_strips(room[0], shapes, view, layers, light, sun, sky, picture)
