"""Laying out the arena for an episode."""

import math

import numpy as np

from exapt_envs.compiled import entry, kernel, routine
from exapt_envs.compiled.rng import Rng, below, between, reseed
from exapt_envs.navigator import arena, chipmunk
from exapt_envs.navigator.arena import HEIGHT, MAX_TARGETS, WIDTH, clearance
from exapt_envs.navigator.state import (
    COLLECT,
    EPISODE,
    FIRST_TARGET,
    NAVIGATOR,
    State,
    gap,
    separation,
)
from exapt_envs.spaces import Floats

_COLUMNS, _ROWS = 5, 4

# The walled arena.
_START, _DEPOT = (70.0, 70.0), (320.0, 340.0)
_CLUSTER, _CLUSTER_SPACING, _CLUSTER_JITTER = (320.0, 250.0), 24.0, 3.0
_LONE_CLEARANCE, _LONE_RANGE = 25.0, 200.0  # the least, for a target outside the cluster

# The open arena: each cell of a grid has a depot at this offset and a target opposite.
# No target can start in a depot, or within reach of the navigator's nose.
_CELL_OFFSET, _CELL_JITTER = (28.0, 22.0), 12.0

_BLANK = np.zeros(1, EPISODE)


@kernel
def _grid_cell(index: int) -> tuple[float, float]:
    """A cell's column and row, counted from the middle of the grid."""
    return index % _COLUMNS - (_COLUMNS - 1) / 2, index // _COLUMNS - (_ROWS - 1) / 2


@routine
def _shuffled_cells(rng: Rng) -> Floats:
    cells = np.empty(MAX_TARGETS, np.int64)
    for index in range(MAX_TARGETS):
        other = below(rng, index + 1)
        cells[index] = cells[other]
        cells[other] = index
    return cells


@routine
def _jittered(rng: Rng, x: float, y: float, jitter: float) -> tuple[float, float]:
    return x + between(rng, -jitter, jitter), y + between(rng, -jitter, jitter)


@routine
def _open_place(rng: Rng, cell: int, side: float) -> tuple[float, float]:
    column, row = _grid_cell(cell)
    x = WIDTH * (0.5 + column / _COLUMNS) + side * _CELL_OFFSET[0]
    y = HEIGHT * (0.5 + row / _ROWS) + side * _CELL_OFFSET[1]
    return _jittered(rng, x, y, _CELL_JITTER)


@routine
def _disperse(rng: Rng, bodies: Floats) -> None:
    bodies[NAVIGATOR].x, bodies[NAVIGATOR].y = WIDTH / 2, HEIGHT / 2
    target_cells, depot_cells = _shuffled_cells(rng), _shuffled_cells(rng)
    for index in range(len(bodies) - FIRST_TARGET):
        target = bodies[FIRST_TARGET + index]
        target.x, target.y = _open_place(rng, target_cells[index], -1.0)
        target.depot_x, target.depot_y = _open_place(rng, depot_cells[index], 1.0)


@routine
def _enclose(rng: Rng, bodies: Floats, clustered: bool) -> None:
    navigator = bodies[NAVIGATOR]
    navigator.x, navigator.y = _START
    for index in range(len(bodies)):
        bodies[index].depot_x, bodies[index].depot_y = _DEPOT
    if clustered:
        cells = _shuffled_cells(rng)
        for index in range(len(bodies) - FIRST_TARGET):
            column, row = _grid_cell(cells[index])
            x, y = _CLUSTER[0] + column * _CLUSTER_SPACING, _CLUSTER[1] + row * _CLUSTER_SPACING
            target = bodies[FIRST_TARGET + index]
            target.x, target.y = _jittered(rng, x, y, _CLUSTER_JITTER)
        return
    target = bodies[FIRST_TARGET]
    while True:
        target.x, target.y = between(rng, 0.0, WIDTH), between(rng, 0.0, HEIGHT)
        # Clear of obstacles even in a task that has none, so that a seed means one place.
        room = clearance(target.x, target.y, _LONE_CLEARANCE, True)
        if room >= _LONE_CLEARANCE and separation(target, navigator) >= _LONE_RANGE:
            return


@routine
def _fill_space(rules: Floats, bodies: Floats, handles: Floats, heading: float) -> None:
    sleep_time = math.inf if rules[0].wander > 0 else arena.SLEEP_TIME
    chipmunk.renew_space(handles, rules[0].damping, arena.IDLE_SPEED, sleep_time)
    chipmunk.add_fixed_shapes(handles, bodies)
    mass, moment = arena.NAVIGATOR_MASS, arena.NAVIGATOR_MOMENT
    for index in range(len(bodies)):
        chipmunk.add_body(handles, bodies, index, mass, moment, heading)
        mass, moment, heading = arena.TARGET_MASS, arena.TARGET_MOMENT, 0.0


@routine
def start(rules: Floats, state: State, seed: int) -> None:
    """Begin the episode that `seed` fixes."""
    bodies, rng = state.bodies, state.rng
    reseed(rng, seed)
    heading = between(rng, -math.pi, math.pi)
    if rules[0].walled:
        _enclose(rng, bodies, rules[0].goal == COLLECT)
    else:
        _disperse(rng, bodies)
    _fill_space(rules, bodies, state.handles, heading)

    state.episode[0] = _BLANK[0]
    episode = state.episode[0]
    episode.seed, episode.tracked = seed, FIRST_TARGET
    episode.present = (1 << len(bodies)) - (1 << FIRST_TARGET)
    episode.to_target.closeness = episode.to_depot.closeness = 1.0
    episode.first_range = separation(bodies[NAVIGATOR], bodies[FIRST_TARGET])
    episode.first_gap = gap(bodies[FIRST_TARGET])
    state.log[0].x, state.log[0].y = bodies[NAVIGATOR].x, bodies[NAVIGATOR].y


@entry
def reset(rules: Floats, state: State, seed: int) -> None:
    start(rules, state, seed)
