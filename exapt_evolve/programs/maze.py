"""Programs that run mazes (chapter 10)."""

from collections.abc import Callable, Mapping
from functools import cached_property
from typing import Any, ClassVar, NamedTuple

import numpy as np
from gymnasium import spaces

from exapt_envs.compiled import uncounted
from exapt_envs.maze.rules import OBSERVATION_SIZE, STOP, Act, area_in, seen_in
from exapt_envs.maze.tasks import Maze, MazeExplore, MazeTask
from exapt_envs.spaces import Floats
from exapt_envs.task import Task
from exapt_evolve.evaluation import Trial
from exapt_evolve.programs.agents import Programs
from exapt_evolve.programs.interpreter import Code, interpreter
from exapt_evolve.programs.language import Language
from exapt_evolve.programs.maze_primitives import (
    EXECUTIONS_PER_CELL,
    NO_ACT,
    PRIMITIVES,
    cell_read,
    value_and_act,
)
from exapt_evolve.programs.maze_shortcut import Shortcut
from exapt_evolve.programs.primitives import PrimitiveSet
from exapt_evolve.programs.tree import Tree

_PROGRESS = np.dtype([("at", np.int64), ("executions", np.int64), ("act", np.int64)])


class _Brain(NamedTuple):
    code: Code
    registers: Floats
    progress: Floats  # (1,) _PROGRESS


@uncounted
def _from_observation(world: Any, slot: int, first: float, second: float) -> tuple[float, bool]:
    """Pauses at each act, which the environment then takes."""
    observation, progress = world
    seen = seen_in(observation, cell_read(slot, int(first)))
    value, progress.act = value_and_act(slot, int(first), seen)
    return value, progress.act != NO_ACT


_run = interpreter(_from_observation)


@uncounted
def _control(brain: _Brain, observation: Floats, action: Floats) -> None:
    progress, world = brain.progress[0], (observation, brain.progress[0])
    while True:
        from_the_top = progress.at == 0
        progress.at, acts = _run(brain.code, brain.registers, progress.at, len(brain.code), world)
        if acts:
            action[0] = progress.act
            return
        progress.at, progress.executions = 0, progress.executions + 1
        # After a whole execution without an act, all the rest would be the same.
        if from_the_top or progress.executions >= EXECUTIONS_PER_CELL * area_in(observation):
            action[0] = STOP
            return


class MazeLanguage(Language):
    """A program is executed twice for each cell of the maze, and then stops."""

    name = "maze"
    population = 50
    value_needed = False
    precision = np.int64
    defaults: ClassVar[Mapping[str, Any]] = {
        "tournament": 3,
        "crossover": 0.5,
        "max_size": 500,
        "initialiser": "sized",
        "initial_size": 40,
        "crossovers": "descending",
        "mutations": "subtree",
    }

    @property
    def primitives(self) -> PrimitiveSet:
        return PRIMITIVES

    @property
    def observation_size(self) -> int:
        return OBSERVATION_SIZE

    @cached_property
    def action_space(self) -> spaces.Space[Any]:
        return spaces.Discrete(len(Act))

    @property
    def controller(self) -> Callable[..., None]:
        return _control

    def new_brain(self, nodes: Tree) -> _Brain:
        return _Brain(*self.assembled(nodes, shared=0), np.zeros(1, _PROGRESS))

    def play(self, programs: Programs, task: Task, trial: Trial) -> Floats | None:
        # A user's subclass may have changed the rules, which the shortcut would not follow.
        if not isinstance(task, MazeTask) or type(task) not in (Maze, MazeExplore):
            return None
        return self._shortcut.play(programs, task, trial.seed)

    @cached_property
    def _shortcut(self) -> Shortcut:
        return Shortcut()
