"""The eel in 3D, with its working muscles red."""

from typing import Any

import numpy as np

from exapt_envs.drawing import UNDERWATER, Camera, Scene
from exapt_envs.eel.anatomy import BLOCKS, BODY_LENGTH, CORNERS, POINTS
from exapt_envs.eel.state import TRAIL
from exapt_envs.spaces import Floats

SKIN, MUSCLE, COLLAPSED_SKIN = np.array([[0.95, 0.9, 0.72], [0.95, 0.2, 0.14], [0.4, 0.4, 0.45]])
EYE, WAKE, GOAL = (0.05, 0.05, 0.08), (0.85, 0.95, 1.0), (1.0, 0.8, 0.15)
SEA_BED = 1.6  # how far below the eel's lowest centre so far

_CORNER = np.arange(POINTS).reshape(-1, CORNERS)
_NEXT = np.roll(_CORNER, -1, axis=1)
# Indices into `vertices`: the sides in the order of the motors, then the two ends.
SIDES = np.stack([_CORNER[:-1], _NEXT[:-1], _NEXT[1:], _CORNER[1:]], axis=2).reshape(-1, 4)
ENDS = _CORNER[[0, BLOCKS]]


def vertices(eel: Any) -> Floats:
    """Shape (points, 3): where the corners are in the world, layer by layer from the head."""
    return eel["position"].T.reshape(POINTS, -1) + eel["centre"]


def draw(rule: Any, eel: Any) -> Floats:
    points, centre, steps = vertices(eel), eel["centre"], int(eel["steps"])
    skin = COLLAPSED_SKIN if eel["collapsed"] else SKIN
    scene = Scene(UNDERWATER)
    scene.mesh(points, SIDES, skin + eel["motors"].reshape(-1, 1) * (MUSCLE - skin))
    scene.mesh(points, ENDS, skin)
    scene.spheres(0.75 * points[:2] + 0.25 * points[CORNERS : CORNERS + 2], 0.07, EYE)
    when = np.arange(max(0, steps + 1 - TRAIL), steps + 1)
    trail = eel["trail"][when % TRAIL]
    scene.spheres(trail[when % 8 == 0], 0.04, WAKE)
    scene.ground(min(trail[:, 2].min(), 0) - SEA_BED, square=BODY_LENGTH / 4)
    camera = Camera.orbit(centre, 1.2 * BODY_LENGTH, azimuth=-70, elevation=32)
    if rule["seeking"]:
        goal = rule["goal"] * [1, eel["side"] if rule["either_side"] else 1, 1]
        scene.spheres([goal], 0.3, GOAL)
        # From the side away from the goal, and low enough to keep it in view.
        bearing = np.degrees(np.arctan2(goal[1], goal[0]))
        camera = Camera.orbit(centre, 1.7 * BODY_LENGTH, azimuth=bearing + 190, elevation=26)
    return scene.render(camera, time=steps / 20)
