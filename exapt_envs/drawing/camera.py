"""Points of view: the camera's, and the parallel ones from which shadows are cast."""

import math
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike

from exapt_envs.spaces import Floats

NEAR_PLANE = 0.01  # of the camera's distance from its target


class View(NamedTuple):
    """A projection onto a grid of pixels, whose corner is at (0, 0).

    `matrix` takes (x, y, z, 1) to (column, row, nearness, 1) times some positive weight. Nearness
    grows towards the viewer, and varies linearly over the picture of a flat face.
    """

    matrix: Floats
    inverse: Floats
    viewer: Floats  # (x, y, z, 1) for an eye, or (x, y, z, 0) for a direction
    nearest: float  # anything with a greater nearness is clipped
    scale: float  # pixels to a unit of length, at a weight of 1


class Camera(NamedTuple):
    """Looks from `eye` at `target`, upright, with a vertical field of view in degrees."""

    eye: ArrayLike
    target: ArrayLike
    field_of_view: float = 40.0

    @classmethod
    def orbit(
        cls, target: ArrayLike, distance: float, azimuth: float = -60.0, elevation: float = 22.0
    ) -> Self:
        """Stand off from `target`, at degrees anticlockwise from +x and above the horizontal."""
        turn, rise = math.radians(azimuth), math.radians(elevation)
        outward = [math.cos(turn) * math.cos(rise), math.sin(turn) * math.cos(rise), math.sin(rise)]
        return cls(np.add(target, np.multiply(distance, outward)), target)

    @property
    def distance(self) -> float:
        return float(np.linalg.norm(np.subtract(self.target, self.eye)))

    def view(self, width: int, height: int) -> View:
        """The perspective projection, in which nearness is 1 / depth."""
        if not 0 < self.distance < math.inf:
            raise ValueError(f"a camera needs a finite eye apart from its target, not {self}")
        if not 0 < self.field_of_view < 180:
            raise ValueError(f"a field of view is between 0 and 180, not {self.field_of_view}")
        eye = np.asarray(self.eye, np.float64)
        right, down, forward = _axes(np.subtract(self.target, eye))
        focal = height / 2 / math.tan(math.radians(self.field_of_view) / 2)
        matrix = np.zeros((4, 4))
        matrix[0, :3] = focal * right + width / 2 * forward
        matrix[1, :3] = focal * down + height / 2 * forward
        matrix[3, :3] = forward
        matrix[:, 3] = -matrix[:, :3] @ eye
        matrix[2, 3] = 1
        nearest = 1 / (NEAR_PLANE * self.distance)
        return View(matrix, np.linalg.inv(matrix), np.append(eye, 1), nearest, focal)


def parallel_view(towards: Floats, centre: Floats, radius: float, size: int) -> View:
    """A square view from far along the unit vector `towards`, with nearness in pixels."""
    scale = size / (2 * radius)
    matrix = np.eye(4)
    matrix[:3, :3] = scale * _axes(-towards) * [[1], [1], [-1]]
    # Whole pixels, so that shadows do not shimmer as the camera moves.
    matrix[:3, 3] = [size / 2, size / 2, 0] - np.round(matrix[:3, :3] @ centre)
    return View(matrix, np.linalg.inv(matrix), np.append(towards, 0), math.inf, scale)


def _axes(direction: Floats) -> Floats:
    """Unit vectors right, down and forward. Looking straight down, +y is up the picture."""
    x, y, z = (direction / np.linalg.norm(direction)).tolist()
    level = math.hypot(x, y)
    across, along = (y / level, -x / level) if level > 1e-9 else (1.0, 0.0)
    return np.array([[across, along, 0], [-z * along, z * across, -level], [x, y, z]])
