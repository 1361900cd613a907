"""Compiled readings of pybullet's motions: a row of 13 numbers, in metres, for each segment."""

import math
from typing import Any

import numpy as np

from exapt_envs.compiled import entry, kernel
from exapt_envs.creature.body import DENSITY
from exapt_envs.creature.state import KILOGRAMS, METRES, VISCOSITY
from exapt_envs.spaces import Floats

_POSITION, _TURN, _VELOCITY, _SPIN = 0, 3, 7, 10


@kernel
def _rotation(motion: Floats) -> Any:
    x, y, z, w = motion[_TURN], motion[_TURN + 1], motion[_TURN + 2], motion[_TURN + 3]
    return (
        (1 - 2 * (y * y + z * z), 2 * (x * y - z * w), 2 * (x * z + y * w)),
        (2 * (x * y + z * w), 1 - 2 * (x * x + z * z), 2 * (y * z - x * w)),
        (2 * (x * z - y * w), 2 * (y * z + x * w), 1 - 2 * (x * x + y * y)),
    )


@entry
def take_poses(segments: Floats, motions: Floats) -> None:
    for index, segment in enumerate(segments):
        rotation = _rotation(motions[index])
        for row in range(3):
            segment.position[row] = motions[index, _POSITION + row] / METRES
            for column in range(3):
                segment.rotation[row, column] = rotation[row][column]


@entry
def drag(segments: Floats, motions: Floats) -> Floats:
    """The water's force and torque on each box, in its own axes, by the law that MuJoCo uses."""
    density, viscosity = DENSITY * KILOGRAMS / METRES**3, VISCOSITY * KILOGRAMS / METRES
    wrenches = np.empty((len(segments), 2, 3))
    for index, segment in enumerate(segments):
        rotation, half = _rotation(motions[index]), segment.half
        radius = METRES * (half[0] + half[1] + half[2]) / 3
        for axis in range(3):
            speed, spin = 0.0, 0.0
            for row in range(3):
                speed += rotation[row][axis] * motions[index, _VELOCITY + row]
                spin += rotation[row][axis] * motions[index, _SPIN + row]
            own = METRES * half[axis]
            one, other = METRES * half[(axis + 1) % 3], METRES * half[(axis + 2) % 3]
            pressure = 2 * density * one * other * abs(speed)
            wrenches[index, 0, axis] = -(pressure + 6 * math.pi * viscosity * radius) * speed
            pressure = density * own * (one**4 + other**4) * abs(spin) / 2
            wrenches[index, 1, axis] = -(pressure + 8 * math.pi * viscosity * radius**3) * spin
    return wrenches
