"""The eel's two tasks."""

from functools import cached_property
from typing import Any, ClassVar, Literal

import numpy as np
from gymnasium import spaces
from pydantic import Field

from exapt_envs.eel import senses, stepping
from exapt_envs.eel.anatomy import BODY_LENGTH, STRUTS, resting_points
from exapt_envs.eel.state import (
    BODY_LENGTHS,
    COLLAPSE_PENALTY,
    COLLAPSED,
    EEL,
    ENERGY,
    MEASURED,
    RULES,
    judge,
)
from exapt_envs.spaces import Floats
from exapt_envs.task import FITNESS, Kernels, Measure, Task

_AT_REST = np.zeros(1, EEL)
_AT_REST["position"] = resting_points()


class EelSwim(Task):
    """Swim as far as possible along +x, the way that the head first points.

    Actions:
        32 motors, block by block from the head, each block's in the order top, right, bottom,
        left. A motor shortens its face; at 0 or below it is relaxed.

    Observations:
        The 32 struts' strains, and their rates; the velocity in the body's frame; the heading;
        the goal's direction in the body's frame, and its nearness; the share of time left.

    Reward:
        The step's progress in length units (the body is 6.4), less `energy_weight` times the
        muscles' work. A collapse forfeits any gains, and 10 more.

    Ending:
        Terminates at the horizon, or when the body collapses, for a fitness of -10000.
    """

    world: ClassVar[str] = "eel"
    kernels: ClassVar[Kernels] = Kernels(stepping.step, senses.observe, judge, stepping.step_many)
    world_options: ClassVar[tuple[str, ...]] = ("water", "muscle", "shared_strut", "substeps")
    render_modes: ClassVar[tuple[str, ...]] = ("rgb_array",)
    render_fps: ClassVar[float] = 20

    horizon: int = Field(200, ge=1, le=10_000_000)
    water: float = Field(1.0, ge=0, le=1000)  # multiplies the drag
    muscle: float = Field(25.0, ge=0, le=10_000)  # a strut's full tension, per unit of its length
    shared_strut: Literal["max", "sum"] = "max"  # how a strut combines its two faces' motors
    substeps: int = Field(20, ge=1, le=10_000)  # of the integrator; much below 20 it is unstable
    energy_weight: float = Field(0.0, ge=0, le=1000)  # fitness lost per unit of the muscles' work

    @property
    def measure(self) -> Measure:
        return Measure("travel", components=MEASURED, behaviour=("x", "y", "z"))

    @cached_property
    def observation_space(self) -> spaces.Box:
        return spaces.Box(-senses.LIMIT, senses.LIMIT, (senses.SIZE,), np.float32)

    @cached_property
    def action_space(self) -> spaces.Box:
        return spaces.Box(-1, 1, (STRUTS,), np.float32)

    @cached_property
    def rules(self) -> Floats:
        rules = np.zeros(1, RULES)
        for name, value in self.rule_values().items():
            rules[name] = value
        return rules

    def rule_values(self) -> dict[str, Any]:
        """The fields of `RULES` that are not zero."""
        names = ("horizon", "substeps", "water", "muscle", "energy_weight")
        values = {name: getattr(self, name) for name in names}
        return {**values, "summed": self.shared_strut == "sum"}

    @property
    def max_steps(self) -> int:
        return self.horizon

    def new_state(self) -> Floats:
        return _AT_REST.copy()

    def reset(self, state: Floats, seed: int) -> None:
        state.view(np.uint8)[:] = _AT_REST.view(np.uint8)
        state["side"] = -1 if seed % 2 else 1

    def episode_return(self, outcome: Floats) -> float:
        if not outcome[COLLAPSED]:
            return float(outcome[FITNESS])
        earned = outcome[BODY_LENGTHS] * BODY_LENGTH - self.energy_weight * outcome[ENERGY]
        return float(min(earned, 0) - COLLAPSE_PENALTY)

    def render(self, state: Floats, mode: str) -> Floats:
        from exapt_envs.eel.picture import draw

        return draw(self.rules[0], state[0])


class EelSeek(EelSwim):
    """End as near as possible to a goal at one side.

    Actions:
        As in `EelSwim`.

    Observations:
        As in `EelSwim`.

    Reward:
        How much nearer the step brought the centre of mass to the goal, less `energy_weight`
        times the muscles' work. A collapse forfeits any gains, and 10 more.

    Ending:
        Terminates at the horizon, or when the body collapses, for a fitness of -10000.
    """

    distance: float = Field(2.0, gt=0, le=10_000)  # to the goal, in body lengths
    bearing: float = Field(60.0, ge=0, le=180)  # of the goal, in degrees from straight ahead
    side: Literal["left", "right", "either"] = "left"  # "either" is left on even seeds

    @property
    def measure(self) -> Measure:
        return super().measure._replace(name="distance closed")

    def rule_values(self) -> dict[str, Any]:
        angle = np.radians(-self.bearing if self.side == "right" else self.bearing)
        return {
            **super().rule_values(),
            "seeking": True,
            "either_side": self.side == "either",
            "goal": self.distance * BODY_LENGTH * np.array([np.cos(angle), np.sin(angle), 0]),
        }
