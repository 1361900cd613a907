"""Light and atmosphere. Colours are red, green and blue from 0 to 1, as a screen shows them."""

from typing import NamedTuple

from exapt_envs.compiled.vectors import Vector


class Look(NamedTuple):
    """Distances are in multiples of the camera's distance from its target."""

    towards_sun: Vector
    sunlight: Vector
    skylight: Vector  # falls on surfaces that face up
    bounce: Vector  # and this on those that face down
    zenith: Vector
    horizon: Vector
    nadir: Vector
    ground: Vector
    haze_from: float
    haze_to: float  # nothing shows from beyond this
    water: float  # the strength of rippling light, sunbeams and drifting specks


DAYLIGHT = Look(
    towards_sun=(-0.35, -0.55, 0.76),
    sunlight=(0.93, 0.88, 0.78),
    skylight=(0.60, 0.66, 0.77),
    bounce=(0.52, 0.48, 0.44),
    zenith=(0.30, 0.58, 0.90),
    horizon=(0.86, 0.91, 0.96),
    nadir=(0.86, 0.91, 0.96),
    ground=(0.80, 0.76, 0.67),
    haze_from=1.2,
    haze_to=4.0,
    water=0.0,
)

UNDERWATER = Look(
    towards_sun=(-0.25, -0.35, 0.90),
    sunlight=(0.92, 0.92, 0.82),
    skylight=(0.66, 0.75, 0.82),
    bounce=(0.60, 0.68, 0.74),
    zenith=(0.36, 0.78, 0.88),
    horizon=(0.08, 0.42, 0.60),
    nadir=(0.03, 0.20, 0.37),
    ground=(0.28, 0.50, 0.57),
    haze_from=0.95,
    haze_to=3.5,
    water=1.0,
)

# Body colours that stand out against both looks.
PALETTE: tuple[Vector, ...] = (
    (0.93, 0.36, 0.22),
    (0.16, 0.55, 0.85),
    (0.98, 0.75, 0.18),
    (0.12, 0.68, 0.55),
    (0.62, 0.42, 0.82),
    (0.93, 0.50, 0.68),
    (0.56, 0.76, 0.24),
    (0.40, 0.78, 0.92),
)
