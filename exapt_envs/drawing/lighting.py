"""The colour of one point of a surface, or of the backdrop in one direction.

Light is added up linearly, taking a screen's response to be a square.
"""

import math
from typing import NamedTuple

import numpy as np

from exapt_envs.compiled import uncounted
from exapt_envs.compiled.vectors import Vector, dot, times
from exapt_envs.drawing.camera import View
from exapt_envs.drawing.looks import Look
from exapt_envs.drawing.shadows import Cover, sky_share, sun_share
from exapt_envs.drawing.vectors import clamped, mixed, moved
from exapt_envs.spaces import Floats

CHEQUER_CONTRAST = 0.09
OUTLINE_DARKNESS = 0.3
RIPPLES = 16.0  # radians of ripple to a camera distance


class Lighting(NamedTuple):
    look: Look  # with linear colours, and a unit vector towards the sun
    distance: float  # the camera's, from its target
    time: float
    sun_scale: float


@uncounted
def _wave(angle: float) -> float:
    """Close to a sine, and several times cheaper."""
    phase = angle * (1 / math.tau)
    phase = 2.0 * (phase - np.floor(phase)) - 1.0
    return 4.0 * phase * (abs(phase) - 1.0)


@uncounted
def _bearing(x: float, y: float) -> float:
    """Close to `atan2(y, x)`, which no loop can turn into vector instructions."""
    return math.copysign(math.pi / 2 * (1 - x / (abs(x) + abs(y) + 1e-300)), y)


@uncounted
def backdrop(light: Lighting, direction: Vector) -> Vector:
    look, rise = light.look, direction[2]
    # A camera mostly looks down, so the colour of the sky starts below the horizon.
    rise += 0.13 + 0.07 * look.water
    share = rise * rise / (rise * rise + 0.06)
    colour = mixed(look.horizon, look.zenith if rise > 0 else look.nadir, share)
    if look.water:
        aside = moved(direction, look.towards_sun, -dot(direction, look.towards_sun))
        angle = _bearing(aside[0], aside[1])
        beams = _wave(23 * angle + 0.5 * light.time) + _wave(37 * angle - 0.7 * light.time)
        colour = times(colour, 1 + 0.25 * look.water * beams * clamped(rise + 0.2, 0.0, 0.4))
    return colour


@uncounted
def ripples(light: Lighting, point: Vector) -> float:
    """The moving net of light that waves focus onto whatever lies under them."""
    x, y, _ = times(point, RIPPLES / light.distance)
    time = light.time
    x, y = x + 0.9 * _wave(0.71 * y + 0.8 * time), y + 0.9 * _wave(0.83 * x - 0.6 * time)
    net = _wave(x + time) + _wave(0.87 * y - 0.5 * x) + _wave(-0.87 * y - 0.55 * x + 0.4 * time)
    return 1.0 + light.look.water * (0.55 / (1.0 + 7.0 * net * net) - 0.25)


@uncounted
def _stripes(place: float, blur: float) -> float:
    """A square wave between -1 and 1, averaged over a width of `blur` stripes."""
    low, high = (place - blur / 2) / 2, (place + blur / 2) / 2
    return 2 * (abs(low - np.floor(low) - 0.5) - abs(high - np.floor(high) - 0.5)) / blur


@uncounted
def chequer(view: View, ray: Vector, depth: float, point: Vector, square: float) -> float:
    # How far the point slides over level ground from one pixel to the next.
    inverse = view.inverse
    down = moved((inverse[0, 1], inverse[1, 1], inverse[2, 1]), ray, -inverse[2, 1] / ray[2])
    blur_x = (abs(inverse[0, 0]) + abs(down[0])) * depth / square
    blur_y = (abs(inverse[1, 0]) + abs(down[1])) * depth / square
    pattern = _stripes(point[0] / square, blur_x) * _stripes(point[1] / square, blur_y)
    return 1.0 + CHEQUER_CONTRAST * pattern


@uncounted
def outline(lines: Floats, face: int, edges: int, x: float, y: float) -> float:
    inside = math.inf
    for edge in range(edges):
        if lines[face, edge, 0] != 0 or lines[face, edge, 1] != 0:
            distance = lines[face, edge, 0] * x + lines[face, edge, 1] * y + lines[face, edge, 2]
            inside = min(inside, distance)
    return 1.0 - OUTLINE_DARKNESS * clamped(1.1 - inside, 0.0, 1.0)


@uncounted
def lit(
    light: Lighting,
    sun: Cover,
    sky: Cover,
    colour: Vector,
    gloss: float,
    ripple: float,
    point: Vector,
    normal: Vector,
    direction: Vector,
) -> Vector:
    look = light.look
    ambient = mixed(look.bounce, look.skylight, 0.5 + 0.5 * normal[2])
    # A little light from the camera keeps the faces of one box apart in the shade.
    openness = sky_share(sky, point, normal) * (0.9 - 0.25 * dot(normal, direction))
    total, glint = times(ambient, openness), 0.0
    facing = dot(normal, look.towards_sun)
    if facing > 0:
        sunlit = sun_share(sun, point, normal, light.sun_scale) * ripple
        total = moved(total, look.sunlight, facing * sunlit)
        if gloss:
            mirrored = dot(moved(look.towards_sun, normal, -2 * facing), direction)
            glint = gloss * sunlit * max(mirrored, 0.0) ** 16
    diffuse = colour[0] * total[0], colour[1] * total[1], colour[2] * total[2]
    return moved(diffuse, look.sunlight, glint)
