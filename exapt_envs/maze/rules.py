"""The rules of the maze world, compiled."""

import math
from enum import IntEnum
from typing import NamedTuple

import numpy as np

from exapt_envs.compiled import uncounted
from exapt_envs.compiled.rng import scramble
from exapt_envs.maze.grid import BACKWARD, BLANK, FORWARD, MAX_SIDE, NORTH, WALL, offset
from exapt_envs.spaces import Floats
from exapt_envs.task import COMPONENTS, FITNESS, RUNNING, STEPS, TERMINATED, VIABLE


class Act(IntEnum):
    """The actions. Directions are relative to where the runner faces."""

    MOVE_FORWARD = 0
    FACE_RIGHT = 1
    FACE_BACKWARD = 2
    FACE_LEFT = 3
    MOVE_BACKWARD = 4
    PAINT_FORWARD = 5
    PAINT_RIGHT = 6
    PAINT_BACKWARD = 7
    PAINT_LEFT = 8
    ERASE = 9
    STOP = 10


# Facing a direction is the act FACE + direction, and painting it (or BLANK) is PAINT + direction.
FACE, PAINT = 0, Act.PAINT_FORWARD.value
MOVE_FORWARD, MOVE_BACKWARD, STOP = Act.MOVE_FORWARD.value, Act.MOVE_BACKWARD.value, Act.STOP.value

CURRENT = 6  # the runner's own cell, where a direction names a neighbour
DEFAULT_ACTS_PER_CELL = 8
VISITED = 1 << 4  # in the trail, beside a bit for each compass direction taken from the cell

# Where each part of an observation begins. An arrow is two values: forward, and to the right.
WALLS, SEEN, ARROWS, OWN_ARROW, MOVED, TURNED, TIME_LEFT, SIZE = 0, 4, 8, 16, 18, 19, 20, 21
OBSERVATION_SIZE = 22
SIZE_SCALE = math.log(MAX_SIDE**2)

COMPONENT_NAMES = ("solved", "distance", "visited", "row", "column")
SOLVED, DISTANCE, VISITED_CELLS, ROW, COLUMN = range(COMPONENTS, COMPONENTS + 5)

OPTIONS = np.dtype(
    [("horizon", "i8"), ("explore", "?"), ("blocking", "?"), ("senses_trail", "?")], align=True
)
# Where a maze lies in the rules' arrays.
MAZE = np.dtype([("first", "i8"), ("area", "i8"), ("columns", "i8"), ("start", "i8")])
RUNNER = np.dtype(
    [
        *[(name, "i8") for name in ("area", "columns", "start", "horizon")],
        *[(name, "i8") for name in ("cell", "facing", "steps", "visited", "moved", "turned")],
        ("size", "f8"),  # the area as it is observed
        ("paid", "f8"),  # the rewards so far
        ("solved", "?"),
    ],
    align=True,
)


class Rules(NamedTuple):
    """The options, and the mazes that an episode is drawn from, end to end."""

    options: Floats  # (1,) OPTIONS; a horizon of 0 stands for the default
    mazes: Floats  # MAZE
    cells: Floats
    distances: Floats


class State(NamedTuple):
    """The arrays have room for the largest maze, and the first `area` cells are in use."""

    runner: Floats  # (1,) RUNNER
    cells: Floats  # uint8: BLANK, WALL, or the compass direction of an arrow
    trail: Floats  # uint8
    distances: Floats  # int32 moves to the finish


@uncounted
def reset(rules: Rules, state: State, seed: int) -> None:
    maze = rules.mazes[scramble(np.uint64(seed)) % np.uint64(len(rules.mazes))]
    cells, distances = rules.cells[maze.first :], rules.distances[maze.first :]
    for cell in range(maze.area):
        state.cells[cell], state.distances[cell] = cells[cell], distances[cell]
        state.trail[cell] = 0
    state.trail[maze.start] = VISITED
    runner = state.runner[0]
    runner.area, runner.columns, runner.start = maze.area, maze.columns, maze.start
    runner.horizon = rules.options[0].horizon or DEFAULT_ACTS_PER_CELL * maze.area
    runner.cell, runner.facing, runner.visited, runner.solved = maze.start, NORTH, 1, False
    runner.steps = runner.moved = runner.turned = 0
    runner.size, runner.paid = math.log(maze.area) / SIZE_SCALE, 0.0


@uncounted
def _beside(state: State, direction: int) -> int:
    runner = state.runner[0]
    return int(runner.cell + offset((runner.facing + direction) & 3, runner.columns))


@uncounted
def look(state: State, where: int) -> int:
    """What a neighbour holds, or the runner's own cell if `where` is no direction."""
    runner = state.runner[0]
    content = np.int64(state.cells[_beside(state, where) if where < BLANK else runner.cell])
    return int((content - runner.facing) & 3 if content < BLANK else content)


@uncounted
def _move(rules: Rules, state: State, direction: int) -> None:
    runner, target = state.runner[0], _beside(state, direction)
    content = state.cells[target]
    if content == WALL or (content != BLANK and rules.options[0].blocking):
        return
    heading = (runner.facing + direction) & 3
    if state.trail[target] == 0:
        runner.visited += 1
        runner.solved |= state.distances[target] == 0
    state.trail[runner.cell] |= 1 << heading
    state.trail[target] |= VISITED | 1 << (heading ^ 2)
    runner.cell, runner.moved = target, 1 - direction


@uncounted
def perform(rules: Rules, state: State, act: int) -> bool:
    """Take one step, and say whether it ends the episode."""
    runner = state.runner[0]
    runner.steps += 1
    runner.moved = runner.turned = 0
    if act == MOVE_FORWARD:
        _move(rules, state, FORWARD)
    elif act == MOVE_BACKWARD:
        _move(rules, state, BACKWARD)
    elif act < PAINT:
        runner.facing, runner.turned = (runner.facing + act) & 3, act
    elif act < STOP:
        arrow = act - PAINT
        state.cells[runner.cell] = BLANK if arrow == BLANK else (runner.facing + arrow) & 3
    arrived = runner.solved and not rules.options[0].explore
    return bool(arrived or act == STOP or runner.steps >= runner.horizon)


@uncounted
def _distance(state: State) -> int:
    runner = state.runner[0]
    return 0 if runner.solved else int(state.distances[runner.cell])


@uncounted
def _fitness(rules: Rules, state: State) -> float:
    runner = state.runner[0]
    if rules.options[0].explore:
        return float(runner.area * runner.visited)
    return float(runner.area / (_distance(state) + 1))


@uncounted
def step(rules: Rules, state: State, action: Floats) -> tuple[float, int]:
    over = perform(rules, state, int(action[0]))
    runner, reward = state.runner[0], 0.0
    if runner.moved != 0 or runner.steps == 1:
        earned = math.log(_fitness(rules, state))
        reward, runner.paid = earned - runner.paid, earned
    return reward, TERMINATED if over else RUNNING


@uncounted
def _show_direction(observation: Floats, index: int, direction: int) -> None:
    """A unit vector in the runner's frame, or zeros for what is no direction."""
    sign = 0 if direction >= BLANK else 1 - (direction & 2)
    observation[index] = sign * (1 - (direction & 1))
    observation[index + 1] = sign * (direction & 1)


@uncounted
def observe(rules: Rules, state: State, observation: Floats) -> None:
    runner, senses_trail = state.runner[0], rules.options[0].senses_trail
    for direction in range(4):
        content = look(state, direction)
        observation[WALLS + direction] = content == WALL
        observation[SEEN + direction] = senses_trail & (state.trail[_beside(state, direction)] != 0)
        _show_direction(observation, ARROWS + 2 * direction, content)
    _show_direction(observation, OWN_ARROW, look(state, CURRENT))
    observation[MOVED] = runner.moved
    observation[TURNED] = (runner.turned & 1) * (2 - runner.turned)
    observation[TIME_LEFT] = 1 - runner.steps / runner.horizon
    observation[SIZE] = runner.size


@uncounted
def seen_in(observation: Floats, where: int) -> int:
    """What `look` gave when the observation was made."""
    if where < BLANK and observation[WALLS + where] != 0:
        return WALL
    index = ARROWS + 2 * where if where < BLANK else OWN_ARROW
    forward, right = int(observation[index]), int(observation[index + 1])
    if forward != 0:
        return (1 - forward) & 3
    return (2 - right) & 3 if right != 0 else BLANK


@uncounted
def area_in(observation: Floats) -> int:
    return round(math.exp(observation[SIZE] * SIZE_SCALE))


@uncounted
def judge(rules: Rules, state: State, outcome: Floats) -> None:
    runner = state.runner[0]
    outcome[FITNESS], outcome[STEPS], outcome[VIABLE] = _fitness(rules, state), runner.steps, 1
    outcome[SOLVED], outcome[DISTANCE] = runner.solved, _distance(state)
    outcome[VISITED_CELLS] = runner.visited
    outcome[ROW], outcome[COLUMN] = runner.cell // runner.columns, runner.cell % runner.columns
