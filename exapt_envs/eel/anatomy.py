"""The eel's shape and materials, and how eels are laid out in memory.

The head points along +x, the eel's left is +y and its top is +z. Layers and blocks are counted
from the head. Face `f` of a block lies between the struts at corners `f` and `f + 1`.
"""

from typing import Any, NamedTuple

import numpy as np

from exapt_envs.compiled import kernel
from exapt_envs.compiled.vectors import Vector
from exapt_envs.spaces import Floats

AXES, CORNERS, BLOCKS = 3, 4, 8
X, Y, Z = range(AXES)
LAYERS = BLOCKS + 1
POINTS, STRUTS = LAYERS * CORNERS, BLOCKS * CORNERS
TOP_LEFT, TOP_RIGHT, BOTTOM_RIGHT, BOTTOM_LEFT = range(CORNERS)
FACES = ("top", "right", "bottom", "left")

BLOCK_LENGTH, WIDTH = 0.8, 0.35
BODY_LENGTH = BLOCKS * BLOCK_LENGTH
MASS = 20.0  # of each point
SECTION = np.array([[1, 1], [-1, 1], [-1, -1], [1, -1]]) * WIDTH / 2  # each corner's y and z


class Spring(NamedTuple):
    stiffness: np.float32
    damping: np.float32
    length: np.float32  # at rest


EDGE = Spring(*np.array([200, 10.5, WIDTH], np.float32))
LAYER_DIAGONAL = Spring(*np.array([200, 10.5, np.hypot(WIDTH, WIDTH)], np.float32))
STRUT = Spring(*np.array([25, 50, BLOCK_LENGTH], np.float32))
BRACE = Spring(*np.array([500, 50, np.hypot(BLOCK_LENGTH, WIDTH)], np.float32))


def resting_points() -> Floats:
    """Shape (axes, corners, layers): a straight eel, with its centre of mass at the origin."""
    points = np.empty((AXES, CORNERS, LAYERS))
    points[X] = BODY_LENGTH / 2 - BLOCK_LENGTH * np.arange(LAYERS)
    points[Y:] = SECTION.T[:, :, None]
    return points


def shoal_type(lanes: int) -> np.dtype[Any]:
    """A record of `lanes` eels side by side.

    The last axis is `layer * lanes + lane` (or `block * lanes + lane`). So one plain loop along
    it visits the same spring in every block of every eel, and compiles to vector instructions.
    The sizes are part of the type, so the compiler knows them.
    """
    layers, blocks = LAYERS * lanes, BLOCKS * lanes
    return np.dtype(
        [
            ("muscle", np.float32, (CORNERS, blocks)),  # each strut's tension per unit length
            ("position", np.float32, (AXES, CORNERS, layers)),
            ("velocity", np.float32, (AXES, CORNERS, layers)),
            ("force", np.float32, (AXES, CORNERS, layers)),
            # Forces from the block ahead, kept apart so that no loop writes a point twice.
            ("tow", np.float32, (AXES, CORNERS, layers)),
            # Of the side in hand: each face's normal, and the lengths of its strut and braces.
            ("normal", np.float32, (AXES, 1, blocks)),
            ("lengths", np.float32, (3, 1, blocks)),
            ("squares", np.float32, (CORNERS, blocks)),  # of each strut's length before the step
            ("effort", np.float32, (CORNERS, blocks)),  # twice each muscle's work in the step
            ("faults", np.int32, (blocks,)),  # how many of a block's corners are inside out
        ],
        align=True,
    )


@kernel
def at(field: Floats, corner: int, index: int) -> Vector:
    return field[X, corner, index], field[Y, corner, index], field[Z, corner, index]
