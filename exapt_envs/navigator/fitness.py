"""The five fitness functions (sections 7.1.1.2 and 7.2.1.2), and the rewards made from them."""

import math
from typing import Any

from exapt_envs.compiled import uncounted
from exapt_envs.navigator.state import (
    APPROACH,
    AVOID,
    COLLECT,
    FIRST_TARGET,
    NAVIGATOR,
    PUSH,
    PUSH_IN_TIERS,
    State,
    gap,
    separation,
)
from exapt_envs.spaces import Floats
from exapt_envs.task import COMPONENTS, FITNESS, STEPS, VIABLE

COMPONENT_NAMES = ("delivered", "collision_share", "travelled", "x", "y")

_COLLISION_WEIGHT = 0.3
_TYPICAL_DISTANCE = 400.0
_COLLECT_SCALE = 100_000.0
_TIER = 1_000_000.0
_NOTICEABLE = 5.0  # the least movement that earns a tier
_DISTANCE_PER_REWARD = 100.0


@uncounted
def collision_share(episode: Any) -> float:
    return float(episode.collisions / max(1, episode.cycles))


@uncounted
def closeness(pursuit: Any) -> float:
    """The closeness measure, with the pursuit that is under way folded in."""
    return float(
        pursuit.closeness * (pursuit.total + 1) / (_TYPICAL_DISTANCE * max(1, pursuit.count))
    )


@uncounted
def _with_collisions(value: float, episode: Any) -> float:
    """Worsen a minimised value. The printed formula multiplies, which would reward collisions."""
    factor = 1 - _COLLISION_WEIGHT * collision_share(episode)
    return value / factor if value > 0 else value * factor


@uncounted
def _approach(episode: Any) -> float:
    return float(episode.to_target.total / max(1, episode.to_target.count) - episode.farthest / 4)


@uncounted
def _tiers(horizon: int, state: State) -> float:
    episode, target = state.episode[0], state.bodies[FIRST_TARGET]
    timing, boost = 1.0, 10.0
    if episode.switch_cycle > 0:
        timing = 9 * episode.switch_cycle / horizon
        boost = 100 - 10 * episode.switch_gap / episode.first_gap
    pushed_closer = episode.first_gap - gap(target)
    if pushed_closer > 0:
        return float(_TIER - pushed_closer * timing * boost)
    if episode.pushed > _NOTICEABLE:
        return float(2 * _TIER - episode.pushed * timing)
    moved_closer = episode.first_range - separation(state.bodies[NAVIGATOR], target)
    if moved_closer > _NOTICEABLE:
        return float(3 * _TIER - moved_closer * timing)
    return float(4 * _TIER - episode.travelled * timing)


@uncounted
def fitness(rules: Floats, state: State) -> float:
    goal, episode = rules[0].goal, state.episode[0]
    if goal == PUSH:
        return float(episode.delivered)
    if goal == PUSH_IN_TIERS:
        return _tiers(rules[0].horizon, state)
    if goal == APPROACH:
        return _approach(episode)
    if goal == AVOID:
        return _with_collisions(_approach(episode), episode)
    both = closeness(episode.to_target) + closeness(episode.to_depot)
    return _with_collisions(_COLLECT_SCALE * both, episode)


@uncounted
def worth(goal: int, value: float) -> float:
    """What the rewards add up to, for a fitness: a few units, and higher when it is better."""
    if goal == PUSH:
        return value
    if goal == COLLECT:
        return math.log10(_COLLECT_SCALE / value)
    if goal == PUSH_IN_TIERS:
        ceiling = math.ceil(value / _TIER)
        return 4 - ceiling + math.log(1 + (ceiling * _TIER - value)) / math.log(1 + _TIER)
    return -value / _DISTANCE_PER_REWARD


@uncounted
def judge(rules: Floats, state: State, outcome: Floats) -> None:
    episode, navigator = state.episode[0], state.bodies[NAVIGATOR]
    outcome[FITNESS], outcome[STEPS], outcome[VIABLE] = fitness(rules, state), episode.cycles, 1
    delivered, collisions = float(episode.delivered), collision_share(episode)
    components = (delivered, collisions, episode.travelled, navigator.x, navigator.y)
    for index, value in enumerate(components):
        outcome[COMPONENTS + index] = value
