"""One evaluation cycle: act, advance the physics, and keep the tallies."""

from typing import Any

from exapt_envs.compiled import entry, uncounted
from exapt_envs.compiled.rng import between
from exapt_envs.navigator import chipmunk
from exapt_envs.navigator.arena import (
    DELIVERY_GAP,
    DEPOT_RADIUS,
    HULL,
    SUBSTEPS,
    distance_to_polygon,
    length,
)
from exapt_envs.navigator.fitness import closeness, fitness, worth
from exapt_envs.navigator.start import reset
from exapt_envs.navigator.state import (
    COLLECT,
    FIRST_TARGET,
    NAVIGATOR,
    STEER,
    SWITCH,
    THRUST,
    State,
    allocate,
    as_seen_by,
    gap,
    separation,
)
from exapt_envs.spaces import Floats
from exapt_envs.task import RUNNING, TERMINATED

SWITCH_THRESHOLD = 0.5
_VELOCITY_KEPT = 0.8


@uncounted
def _lowest_target(targets: int) -> int:
    """The first body in a set of bits, or NAVIGATOR for none."""
    if targets == 0:
        return NAVIGATOR
    index = FIRST_TARGET
    while not targets >> index & 1:
        index += 1
    return index


@uncounted
def _drive(rule: Any, episode: Any, navigator: Any) -> None:
    push = rule.thrust * episode.thrust
    vx = _VELOCITY_KEPT * navigator.vx + push * navigator.cos
    vy = _VELOCITY_KEPT * navigator.vy + push * navigator.sin
    if vx * vx + vy * vy > rule.top_speed * rule.top_speed:
        scale = rule.top_speed / length(vx, vy)
        vx, vy = vx * scale, vy * scale
    navigator.vx, navigator.vy, navigator.spin = vx, vy, rule.turn_rate * episode.steer


@uncounted
def _switch_pair(episode: Any, bodies: Floats) -> None:
    if episode.switch_cycle == 0:
        episode.switch_cycle, episode.switch_gap = episode.cycles, gap(bodies[FIRST_TARGET])
    episode.tracked = episode.tracked + 1 if episode.tracked + 1 < len(bodies) else FIRST_TARGET


@uncounted
def _jostle_targets(wander: float, state: State) -> None:
    for index in range(FIRST_TARGET, len(state.bodies)):
        if state.episode[0].present >> index & 1:
            state.bodies[index].vx += between(state.rng, -wander, wander)
            state.bodies[index].vy += between(state.rng, -wander, wander)


@uncounted
def _simulate(state: State) -> int:
    """Advance the physics, and give a bit for each target that the navigator touched."""
    episode, navigator, first = (
        state.episode[0],
        state.bodies[NAVIGATOR],
        state.bodies[FIRST_TARGET],
    )
    x, y, first_x, first_y = navigator.x, navigator.y, first.x, first.y
    collided, touched = False, 0
    chipmunk.wake(state.bodies, NAVIGATOR)
    for seconds in SUBSTEPS:
        chipmunk.advance(state.handles, seconds)
        fixed, targets = chipmunk.touching(state.bodies, NAVIGATOR)
        collided, touched = collided or fixed, touched | targets
    episode.collisions += collided
    episode.travelled += length(navigator.x - x, navigator.y - y)
    episode.pushed += length(first.x - first_x, first.y - first_y)
    from_start = length(navigator.x - state.log[0].x, navigator.y - state.log[0].y)
    episode.farthest = max(episode.farthest, from_start)
    return touched


@uncounted
def _measure(pursuit: Any, distance: float) -> None:
    pursuit.total += distance
    pursuit.count += 1


@uncounted
def _conclude(pursuit: Any) -> None:
    pursuit.closeness = closeness(pursuit)
    pursuit.total, pursuit.count = 0.0, 0


@uncounted
def _collect(state: State, touched: int) -> None:
    """Drop off the target being carried, or pick one up."""
    episode, navigator = state.episode[0], state.bodies[NAVIGATOR]
    if episode.carrying:
        ahead, left = as_seen_by(navigator, navigator.depot_x, navigator.depot_y)
        _measure(episode.to_depot, length(ahead, left))
        if distance_to_polygon(HULL, ahead, left) <= DEPOT_RADIUS:
            _conclude(episode.to_target)
            _conclude(episode.to_depot)
            episode.carrying = 0
            episode.delivered += 1
    elif touched:
        index = _lowest_target(touched)
        chipmunk.remove_body(state.handles, state.bodies, index)
        episode.present &= ~(1 << index)
        episode.carrying, episode.tracked = 1, _lowest_target(episode.present)


@uncounted
def _count_in_depots(episode: Any, bodies: Floats) -> None:
    count, stirring = 0, False
    for index in range(FIRST_TARGET, len(bodies)):
        target = bodies[index]
        squared = (target.x - target.depot_x) ** 2 + (target.y - target.depot_y) ** 2
        count += squared <= DELIVERY_GAP**2
        stirring |= chipmunk.is_awake(bodies, index)
    episode.delivered, episode.settled = count, not stirring


@uncounted
def step(rules: Floats, state: State, action: Floats) -> tuple[float, int]:
    rule, episode, bodies = rules[0], state.episode[0], state.bodies
    if episode.cycles >= len(state.log):
        return 0.0, TERMINATED
    navigator, line = bodies[NAVIGATOR], state.log[episode.cycles]
    line.x, line.y = navigator.x, navigator.y
    for index in (STEER, THRUST, SWITCH):
        line.action[index] = action[index]
    episode.cycles += 1
    episode.steer, episode.thrust = action[STEER], action[THRUST]

    _drive(rule, episode, navigator)
    if action[SWITCH] > SWITCH_THRESHOLD and not rule.walled:
        _switch_pair(episode, bodies)
    if rule.wander > 0:
        _jostle_targets(rule.wander, state)
    touched = _simulate(state)
    if episode.tracked != NAVIGATOR:
        _measure(episode.to_target, separation(navigator, bodies[episode.tracked]))
    if rule.goal == COLLECT:
        _collect(state, touched)
    elif not rule.walled and (touched or not episode.settled):
        _count_in_depots(episode, bodies)

    owed = worth(rule.goal, fitness(rules, state))
    reward, episode.paid = owed - episode.paid, owed
    all_collected = episode.present == 0 and not episode.carrying
    return reward, TERMINATED if all_collected or episode.cycles >= rule.horizon else RUNNING


@entry
def _play(rules: Floats, state: State, actions: Floats) -> None:
    for cycle in range(len(actions)):
        step(rules, state, actions[cycle])


def replayed(rules: Floats, seed: int, actions: Floats) -> State:
    """A new state, after these actions (cycles, 3) of the episode that `seed` fixes."""
    state = allocate(rules)
    reset(rules, state, seed)
    _play(rules, state, actions)
    return state
