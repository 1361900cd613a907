"""The observation: the thesis's ten sensors, then what else the reward depends on."""

import math
from typing import Any

import numpy as np
from gymnasium import spaces

from exapt_envs.compiled import uncounted
from exapt_envs.navigator.arena import ANTENNA_RADIUS, ANTENNA_TIPS, clearance
from exapt_envs.navigator.fitness import collision_share
from exapt_envs.navigator.state import FIRST_TARGET, NAVIGATOR, State, as_seen_by, gap
from exapt_envs.spaces import Floats

# The lowest value of each; the highest is 1. The first ten are the terminals of Table 7.2.
_LOWEST = {
    "front_antenna": 0,
    "left_antenna": 0,
    "right_antenna": 0,
    "target_direction": -1,
    "target_distance": 0,
    "depot_direction": -1,
    "depot_distance": 0,
    "steer": -1,
    "thrust": -1,
    "carrying": 0,
    "forward_speed": -1,
    "leftward_speed": -1,
    "target_gap": 0,
    "delivered": 0,
    "collision_share": 0,
    "first_switch": 0,
    "score": -1,
    "time_left": 0,
}
OBSERVATIONS = tuple(_LOWEST)

_TRACKER_SCALE = 3500.0
# The gap and the sum of rewards that read as one half.
_HALF_GAP, _HALF_SCORE = 100.0, 4.0

# atan(t) / (pi t) as a polynomial in t squared: Chebyshev's interpolation on [0, 1].
_ARCTANGENT = (
    0.318309880387,
    -0.106102351211,
    0.063636105101,
    -0.045192993994,
    0.033799323471,
    -0.023735906072,
    0.013412822124,
    -0.005007412090,
    0.000880535380,
)
_TINY = 1e-300


def observation_space() -> spaces.Box:
    low = np.array(list(_LOWEST.values()), np.float32)
    return spaces.Box(low, np.ones_like(low))


@uncounted
def _antenna(rule: Any, navigator: Any, index: int) -> float:
    if not rule.walled:
        return 0.0
    ahead, left = ANTENNA_TIPS[index, 0], ANTENNA_TIPS[index, 1]
    x = navigator.x + ahead * navigator.cos - left * navigator.sin
    y = navigator.y + ahead * navigator.sin + left * navigator.cos
    return 1 - clearance(x, y, ANTENNA_RADIUS, rule.obstacles) / ANTENNA_RADIUS


@uncounted
def _half_turns(ahead: float, left: float) -> float:
    """atan2(left, ahead) / pi to float32 precision, in a fraction of the library's time."""
    along, across = abs(ahead), abs(left)
    slope = min(along, across) / max(along, across, _TINY)
    c, s = _ARCTANGENT, slope * slope
    s2 = s * s
    low, high = c[0] + c[1] * s + s2 * (c[2] + c[3] * s), c[4] + c[5] * s + s2 * (c[6] + c[7] * s)
    angle = slope * (low + s2 * s2 * (high + s2 * s2 * c[8]))
    angle = 0.5 - angle if across > along else angle
    return math.copysign(1 - angle if ahead < 0 else angle, left)


@uncounted
def _track(navigator: Any, x: float, y: float) -> tuple[float, float]:
    """The direction and distance readings of a point (equation 7.2.1.3-1)."""
    ahead, left = as_seen_by(navigator, x, y)
    squared = ahead * ahead + left * left
    return _half_turns(ahead, left), (squared / (squared + _TRACKER_SCALE)) ** 2


@uncounted
def _speed(rule: Any, value: float) -> float:
    return float(min(1.0, max(-1.0, value / rule.top_speed)))


@uncounted
def observe(rules: Floats, state: State, observation: Floats) -> None:
    rule, episode = rules[0], state.episode[0]
    navigator, target = state.bodies[NAVIGATOR], state.bodies[episode.tracked]
    target_direction, target_distance = _track(navigator, target.x, target.y)
    depot_direction, depot_distance = _track(navigator, target.depot_x, target.depot_y)
    target_gap = gap(target)
    # In the order of OBSERVATIONS. A loop over a tuple would cost a jump for each value.
    observation[0] = _antenna(rule, navigator, 0)
    observation[1] = _antenna(rule, navigator, 1)
    observation[2] = _antenna(rule, navigator, 2)
    observation[3] = target_direction
    observation[4] = target_distance
    observation[5] = depot_direction
    observation[6] = depot_distance
    observation[7] = episode.steer
    observation[8] = episode.thrust
    observation[9] = float(episode.carrying)
    observation[10] = _speed(rule, navigator.vx * navigator.cos + navigator.vy * navigator.sin)
    observation[11] = _speed(rule, navigator.vy * navigator.cos - navigator.vx * navigator.sin)
    observation[12] = target_gap / (target_gap + _HALF_GAP)
    observation[13] = episode.delivered / (len(state.bodies) - FIRST_TARGET)
    observation[14] = collision_share(episode)
    observation[15] = episode.switch_cycle / rule.horizon
    observation[16] = episode.paid / (abs(episode.paid) + _HALF_SCORE)
    observation[17] = 1 - episode.cycles / rule.horizon
