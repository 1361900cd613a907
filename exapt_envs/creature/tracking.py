"""What a picture needs to know of the past: where the camera looks, and the creature's trail."""

from typing import Any

from exapt_envs.compiled import kernel
from exapt_envs.creature.state import TRAIL_LENGTH

TRAIL_CYCLES = 12  # between marks
_EASING = 0.04  # of the way to the creature, each cycle
_LEASH = 0.45  # how far the focus may lag, as a share of the body's radius


@kernel
def track(world: Any) -> None:
    """Ease the focus towards the creature, so that the picture does not shake with each stride."""
    leash = _LEASH * world.radius if world.cycle else 0.0
    for axis in range(3):
        lag = (1 - _EASING) * (world.focus[axis] - world.centre[axis])
        world.focus[axis] = world.centre[axis] + min(max(lag, -leash), leash)
        if world.cycle % TRAIL_CYCLES == 0:
            world.trail[world.cycle // TRAIL_CYCLES % TRAIL_LENGTH, axis] = world.centre[axis]
