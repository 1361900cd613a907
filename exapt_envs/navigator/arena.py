"""The sizes and places of things. The thesis gives none; y points up, and angles turn left."""

import math

import numpy as np
import pymunk

from exapt_envs.compiled import routine, uncounted
from exapt_envs.spaces import Floats

WIDTH, HEIGHT = 640.0, 480.0
SUBSTEPS = (0.12, 0.28)  # the seconds of physics in a cycle

# In the navigator's own frame, where x points ahead.
HULL = np.array([(50 / 3, 0), (-25 / 3, 10), (-25 / 3, -10)])
ANTENNA_TIPS = np.array([(30.0, 0.0), (2.0, 22.0), (2.0, -22.0)])  # front, left, right
ANTENNA_RADIUS = 15.0
NAVIGATOR_MASS = 5.0
NAVIGATOR_MOMENT = pymunk.moment_for_poly(NAVIGATOR_MASS, HULL.tolist())

MAX_TARGETS = 20
TARGET_RADIUS, TARGET_MASS = 8.0, 1.0
TARGET_MOMENT = pymunk.moment_for_circle(TARGET_MASS, 0, TARGET_RADIUS)
DEPOT_RADIUS = 20.0
DELIVERY_GAP = DEPOT_RADIUS + TARGET_RADIUS  # a pushed target counts once it touches its depot

# A target that is this slow for this many seconds stops dead, and costs nothing until touched.
IDLE_SPEED, SLEEP_TIME = 0.5, 0.5


def _box(left: float, bottom: float, right: float, top: float) -> Floats:
    return np.array([(left, bottom), (right, bottom), (right, top), (left, top)])


_THICK = 500.0  # a target squeezed into a corner must come out on the same side
WALLS = (
    _box(-_THICK, -_THICK, 0, HEIGHT + _THICK),
    _box(WIDTH, -_THICK, WIDTH + _THICK, HEIGHT + _THICK),
    _box(-_THICK, -_THICK, WIDTH + _THICK, 0),
    _box(-_THICK, HEIGHT, WIDTH + _THICK, HEIGHT + _THICK),
)
# Convex, with their corners anticlockwise.
OBSTACLES = np.array(
    [
        [(150, 150), (200, 130), (215, 190), (165, 215)],
        [(330, 70), (400, 60), (390, 120), (345, 115)],
        [(480, 170), (540, 140), (560, 215), (505, 235)],
        [(450, 350), (505, 325), (530, 385), (470, 405)],
        [(105, 330), (175, 315), (190, 370), (130, 395)],
    ],
    np.float64,
)
_LOWEST, _HIGHEST = OBSTACLES.min(axis=1), OBSTACLES.max(axis=1)


def solids(walled: bool, obstacles: bool) -> list[Floats]:
    return [*(WALLS if walled else ()), *(OBSTACLES if obstacles else ())]


@routine
def distance_to_polygon(corners: Floats, x: float, y: float) -> float:
    """How far a point is outside a convex, anticlockwise polygon: zero if it is inside."""
    nearest, inside = math.inf, True
    for index in range(len(corners)):
        start_x, start_y = corners[index - 1, 0], corners[index - 1, 1]
        edge_x, edge_y = corners[index, 0] - start_x, corners[index, 1] - start_y
        dx, dy = x - start_x, y - start_y
        inside &= edge_x * dy >= edge_y * dx
        along = min(1.0, max(0.0, (dx * edge_x + dy * edge_y) / (edge_x**2 + edge_y**2)))
        nearest = min(nearest, (dx - along * edge_x) ** 2 + (dy - along * edge_y) ** 2)
    return 0.0 if inside else math.sqrt(nearest)


@uncounted
def clearance(x: float, y: float, reach: float, obstacles: bool) -> float:
    """The distance from a point to the nearest wall or obstacle, up to `reach`."""
    nearest = max(0.0, min(reach, x, WIDTH - x, y, HEIGHT - y))
    for index in range(len(OBSTACLES) if obstacles else 0):
        low, high = _LOWEST[index], _HIGHEST[index]
        if max(low[0] - x, x - high[0], low[1] - y, y - high[1]) < nearest:
            nearest = min(nearest, distance_to_polygon(OBSTACLES[index], x, y))
    return nearest


@uncounted
def length(x: float, y: float) -> float:
    return math.sqrt(x * x + y * y)
