"""The six board tasks."""

import math
from functools import cached_property
from typing import Any, ClassVar

import numpy as np
from gymnasium import spaces
from pydantic import Field

from exapt_envs.board import kernels as game
from exapt_envs.board import wide
from exapt_envs.board.grid import COLUMNS, KINDS, MAX_BOXES, ROWS, to_text
from exapt_envs.spaces import Floats
from exapt_envs.task import FITNESS, Kernels, Measure, Task


class ExactPoints(int):
    """A score too large for a float to hold. Vector envs would force a plain int into 64 bits."""


class BoardTask(Task):
    """Place boxes on a board of 30 rows and 14 columns, which is then judged.

    Actions:
        A row, a column, and a box S, A, L or R (0 to 3) or *finish* (4). A later box overwrites
        an earlier one.

    Observations:
        The cells row by row (blank 0, S 0.25, A 0.5, L 0.75, R 1), then the share of turns left.

    Reward:
        The change in log(1 + fitness), which is what the rewards add up to.

    Ending:
        Terminates on *finish*, or after `horizon` turns.
    """

    horizon: int = Field(MAX_BOXES, ge=1, le=10_000)
    min_boxes: int = Field(0, ge=0, le=10_000)  # until then *finish* only wastes a turn

    world = "board"
    kernels = Kernels(game.step, game.observe, game.judge)
    world_options = ("horizon", "min_boxes")
    render_modes = ("ansi", "rgb_array")
    render_fps = 20
    animated = False
    judged_by: ClassVar[int]
    measure_name: ClassVar[str]

    @cached_property
    def measure(self) -> Measure:
        return Measure(self.measure_name, components=("boxes",), behaviour=("boxes",))

    @cached_property
    def observation_space(self) -> spaces.Box:
        return spaces.Box(0, 1, (ROWS * COLUMNS + 1,), np.float32)

    @cached_property
    def action_space(self) -> spaces.MultiDiscrete:
        return spaces.MultiDiscrete([ROWS, COLUMNS, KINDS + 1])

    @cached_property
    def rules(self) -> Any:
        rules = np.zeros(1, game.RULES)
        rules["measure"] = self.judged_by
        for name, value in self:
            if name in type(self).model_fields:
                rules[name] = wide.from_int(value) if name == "penalty" else value
        return rules

    @property
    def max_steps(self) -> int:
        return self.horizon

    def new_state(self) -> Any:
        return np.zeros(1, game.STATE)

    def reset(self, state: Any, seed: int) -> None:
        game.start(self.rules, state)

    @property
    def reset_kernel(self) -> Any:
        return game.reset

    def episode_return(self, outcome: Floats) -> float:
        return math.log1p(outcome[FITNESS])

    def action_masks(self, state: Any) -> Floats:
        masks = np.ones(ROWS + COLUMNS + KINDS + 1, np.bool_)
        masks[-1] = state["boxes"][0] >= self.min_boxes
        return masks

    def render(self, state: Any, mode: str) -> Any:
        from exapt_envs.board import drawing

        board = state["board"][0]
        caption = f"{self.measure_name}: {self.judge(state)[FITNESS]:.6g}"
        balls = self.judged_by in (game.BALL_GAME, game.BALL_GAME_LEA)
        area = self.judged_by in (game.LEA, game.BALL_GAME_LEA)
        draw = drawing.as_text if mode == "ansi" else drawing.as_picture
        return draw(drawing.describe(to_text(board), balls, area), caption)


class BallGame(BoardTask):
    """Collect points from a ball that falls through the boxes (formulas 6.1.5-1 and 6.1.5-2)."""

    penalty: int = Field(0, ge=0, le=10**32)  # points lost for each box placed

    judged_by = game.BALL_GAME
    measure_name = "points"

    def final_info(self, state: Any) -> dict[str, Any]:
        info = super().final_info(state)
        if info["fitness"] >= 2**53:
            info["fitness"] = ExactPoints(wide.to_int(*game.exact_ball_game(self.rules, state)))
        return info


class LEA(BoardTask):
    """The largest enclosed area, if boxes join the top to the bottom (section 6.3.3)."""

    relaxed: bool = False  # section 6.5.1: the area plus 1, with no conditions

    judged_by = game.LEA
    measure_name = "enclosed area"


class PLCR(BoardTask):
    """The product of each kind's largest region, if boxes join top to bottom (section 6.4.2)."""

    judged_by = game.PLCR
    measure_name = "product of regions"


class Sieve(BoardTask):
    """The number of holes, if none is larger than five cells (section 6.4.3)."""

    judged_by = game.SIEVE
    measure_name = "holes"


class CRD(BoardTask):
    """The squared number of distances between rings, less 4 for each box (section 6.4.4)."""

    edge_rings: bool = True  # whether the board's edge can be part of a ring

    judged_by = game.CRD
    measure_name = "ring distances"


class BallGameLEA(BoardTask):
    """The logarithm of the ball game's points, times relaxed LEA (formula 6.5.1-1)."""

    # With both false this is the plain product of section 6.3.6.
    relaxed: bool = True
    logarithm: bool = True

    judged_by = game.BALL_GAME_LEA
    measure_name = "points and area"
