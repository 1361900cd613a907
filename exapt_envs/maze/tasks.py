"""Exapt/Maze-v0 and Exapt/MazeExplore-v0."""

import math
import os
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from numbers import Integral
from typing import Any, ClassVar, Literal

import numpy as np
from gymnasium import spaces
from pydantic import Field, field_validator

from exapt_envs.compiled import entry
from exapt_envs.maze import rules as compiled
from exapt_envs.maze import text
from exapt_envs.maze.generator import Recipe
from exapt_envs.maze.grid import Layout
from exapt_envs.maze.rules import Act, Rules, State
from exapt_envs.spaces import Floats
from exapt_envs.task import FITNESS, Kernels, Measure, Task


@entry
def _reset(rules: Rules, state: State, seed: int) -> None:
    compiled.reset(rules, state, seed)


class MazeTask(Task):
    """What the tasks of the maze world share."""

    world = "maze"
    kernels = Kernels(compiled.step, compiled.observe, compiled.judge)
    world_options = ("maze", "arrows", "senses_trail")
    render_modes = ("ansi", "rgb_array")
    explore: ClassVar[bool]

    # A built-in maze's number; "generated", or a table of `Recipe` settings; a file's path; text,
    # or a list of rows. By default each episode draws one of the seven built-in mazes.
    maze: int | str | dict[str, Any] | None = None
    arrows: Literal["walkable", "blocking"] = "walkable"  # whether a painted cell can be entered
    senses_trail: bool = True  # whether the observation tells which neighbours have been visited
    horizon: int | None = Field(None, ge=1, le=10**12)  # acts; by default, 8 for each cell

    @field_validator("maze", mode="before")
    @classmethod
    def _load(cls, maze: Any) -> Any:
        """Check the maze now, and keep a file's text, so that copies never need the file."""
        if maze is None:
            return None
        if isinstance(maze, Integral) and not isinstance(maze, bool) and maze in text.BUILT_IN:
            return int(maze)
        if isinstance(maze, Mapping):
            return Recipe.parse(maze).model_dump(exclude_unset=True)
        if isinstance(maze, str) and maze == "generated":
            return {}
        if isinstance(maze, str) and (not maze or maze.splitlines() != [maze]):
            return text.parse(maze).text()
        if isinstance(maze, str | os.PathLike):
            return text.read(os.fspath(maze)).text()
        if isinstance(maze, Sequence) and all(isinstance(row, str) for row in maze):
            return text.parse("\n".join(row.rstrip("\r\n") for row in maze)).text()
        raise ValueError(f"a maze is {text.CHOICES}; not {maze!r:.80}")

    @cached_property
    def measure(self) -> Measure:
        name = "area times cells visited" if self.explore else "area over distance left"
        return Measure(name, True, compiled.COMPONENT_NAMES, behaviour=("row", "column"))

    @cached_property
    def observation_space(self) -> spaces.Box:
        low = np.zeros(compiled.OBSERVATION_SIZE, np.float32)
        low[compiled.ARROWS : compiled.TIME_LEFT] = -1
        return spaces.Box(low, np.ones_like(low))

    @cached_property
    def action_space(self) -> spaces.Space[Any]:
        return spaces.Discrete(len(Act))

    @cached_property
    def rules(self) -> Rules:
        return self.rules_for(self._layouts)

    @property
    def max_steps(self) -> int:
        return self.horizon or compiled.DEFAULT_ACTS_PER_CELL * self._largest_area

    @property
    def reset_kernel(self) -> Callable[..., None] | None:
        return None if self._endless_recipe else compiled.reset

    def new_state(self) -> State:
        area = self._largest_area
        cells, trail = np.zeros(area, np.uint8), np.zeros(area, np.uint8)
        state = State(np.zeros(1, compiled.RUNNER), cells, trail, np.zeros(area, np.int32))
        _reset(self.rules, state, 0)
        return state

    def reset(self, state: State, seed: int) -> None:
        _reset(self.episode_rules(seed), state, seed)

    def episode_rules(self, seed: int) -> Rules:
        """Rules that hold the maze of this episode."""
        recipe = self._endless_recipe
        return self.rules_for([recipe.layout(seed)]) if recipe else self.rules

    def rules_for(self, layouts: Sequence[Layout]) -> Rules:
        options = (self.horizon or 0, self.explore, self.arrows == "blocking", self.senses_trail)
        mazes, first = [], 0
        for layout in layouts:
            mazes.append((first, len(layout.cells), layout.columns, layout.start))
            first += len(layout.cells)
        return Rules(
            np.array([options], compiled.OPTIONS),
            np.array(mazes, compiled.MAZE),
            np.concatenate([layout.cells for layout in layouts]),
            np.concatenate([layout.distances for layout in layouts]),
        )

    def episode_return(self, outcome: Floats) -> float:
        return math.log(outcome[FITNESS])

    def render(self, state: State, mode: str) -> Any:
        from exapt_envs.maze import drawing

        return drawing.as_text(state) if mode == "ansi" else drawing.as_picture(state)

    @cached_property
    def _layouts(self) -> list[Layout]:
        if isinstance(self.maze, dict):
            return [Recipe.parse(self.maze).layout(0)]
        if isinstance(self.maze, str):
            return [text.parse(self.maze)]
        return [text.built_in(number) for number in ([self.maze] if self.maze else text.BUILT_IN)]

    @cached_property
    def _endless_recipe(self) -> Recipe | None:
        """The recipe, if each episode has a new maze."""
        endless = isinstance(self.maze, dict) and self.maze.get("seed") is None
        return Recipe.model_validate(self.maze) if endless else None

    @cached_property
    def _largest_area(self) -> int:
        return max(len(layout.cells) for layout in self._layouts)


class Maze(MazeTask):
    """Find a finish that cannot be seen, with painted arrows for memory.

    Actions:
        One `Act`: move forward or backward, face another way, paint or erase an arrow, or stop.

    Observations:
        22 values, all relative to where the runner faces: which neighbours are walls and which
        have been visited, the arrows on them and underfoot, the last act's move and turn, the
        time left, and the maze's size.

    Reward:
        Adds up to the natural logarithm of the fitness, area / (d + 1), where d is the number of
        moves from the runner to the finish.

    Ending:
        Terminates on the finish, at the stop action, or after `horizon` acts.
    """

    explore = False


class MazeExplore(MazeTask):
    """Visit as many cells as possible. The finish is a cell like any other.

    Actions:
        As in `Maze`.

    Observations:
        As in `Maze`.

    Reward:
        Adds up to the natural logarithm of the fitness, the area times the cells visited.

    Ending:
        Terminates at the stop action, or after `horizon` acts.
    """

    explore = True
