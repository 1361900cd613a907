"""Whole populations in a maze, giving exactly what their episodes would, much sooner.

The interpreter acts on the maze directly. Once the runner's place, facing and paint all recur,
whole laps are skipped.
"""

from typing import Any, NamedTuple

import numpy as np

from exapt_envs.compiled import entry, uncounted
from exapt_envs.maze.rules import STOP, Rules, State, judge, look, perform, reset
from exapt_envs.maze.tasks import MazeTask
from exapt_envs.spaces import Floats
from exapt_evolve.programs.agents import Programs
from exapt_evolve.programs.interpreter import Code, assemble, interpreter, new_code
from exapt_evolve.programs.maze_primitives import (
    EXECUTIONS_PER_CELL,
    NO_ACT,
    cell_read,
    value_and_act,
)
from exapt_evolve.programs.pruning import pruned
from exapt_evolve.programs.tree import Tree


class Assembled(NamedTuple):
    """Program `i` is `code[starts[i]:starts[i + 1]]`."""

    code: Code
    starts: Floats
    registers: Floats


class Shortcut:
    """Keeps the last population's instructions, since a study plays it in several mazes."""

    def __init__(self) -> None:
        self._last: tuple[Tree, Assembled] | None = None

    def play(self, programs: Programs, task: MazeTask, seed: int) -> Floats:
        last = self._last
        if last is None or last[0] is not programs.nodes:
            last = self._last = programs.nodes, _assemble(programs.nodes, programs.starts)
        outcomes = task.new_outcomes(len(programs))
        _play(task.episode_rules(seed), task.new_state(), seed, last[1], outcomes)
        return outcomes


@entry
def _assemble(nodes: Tree, starts: Floats) -> Assembled:
    count, values = len(starts) - 1, np.zeros(2, np.int64)
    code, registers = new_code(len(nodes)), np.zeros(len(nodes) + 1, np.int64)
    places = np.zeros(count + 1, np.int64)
    own = 1  # register 0 takes the values that nobody reads
    for row in range(count):
        tree = pruned(nodes[starts[row] : starts[row + 1]], np.bool_(False), values)  # type: ignore[arg-type]
        places[row + 1] = assemble(tree, code, places[row], registers, own, np.int64(0))  # type: ignore[arg-type]
        own += len(tree)
    return Assembled(code, places, registers)


@uncounted
def _in_maze(world: Any, slot: int, first: float, second: float) -> tuple[float, bool]:
    """Pauses only when the episode is over."""
    rules, state = world
    value, act = value_and_act(slot, int(first), look(state, cell_read(slot, int(first))))
    return value, act != NO_ACT and perform(rules, state, act)


_run = interpreter(_in_maze)


@uncounted
def _same_paint(state: State, paint: Floats) -> bool:
    differences = np.uint8(0)
    for cell in range(state.runner[0].area):
        differences |= state.cells[cell] ^ paint[cell]
    return bool(differences == 0)


@uncounted
def _episode(rules: Rules, state: State, programs: Assembled, row: int, paint: Floats) -> None:
    """Brent's cycle detection: compare with a snapshot, which is retaken at doubling gaps."""
    runner, start, stop = state.runner[0], programs.starts[row], programs.starts[row + 1]
    left, gap, age = EXECUTIONS_PER_CELL * runner.area, 0, 0
    cell = facing = steps = 0
    while left > 0:
        if age == gap:
            cell, facing, steps = runner.cell, runner.facing, runner.steps
            gap, age = 2 * gap + 1, 0
            for index in range(runner.area):
                paint[index] = state.cells[index]
        if _run(programs.code, programs.registers, start, stop, (rules, state))[1]:
            return
        left, age = left - 1, age + 1
        if runner.cell == cell and runner.facing == facing and _same_paint(state, paint):
            acts = runner.steps - steps
            laps = min(left // age, (runner.horizon - 1 - runner.steps) // max(1, acts))
            runner.steps += laps * acts
            left, age = left - laps * age, gap
    perform(rules, state, STOP)


@entry
def _play(rules: Rules, state: State, seed: int, programs: Assembled, outcomes: Floats) -> None:
    paint = np.empty(len(state.cells), np.uint8)
    for row in range(len(outcomes)):
        reset(rules, state, seed)
        _episode(rules, state, programs, row, paint)
        judge(rules, state, outcomes[row])
