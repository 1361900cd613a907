"""Exapt/Regression-v0."""

import zlib
from collections.abc import Callable, Mapping
from functools import cache, cached_property
from typing import Any, Literal, Self

import numpy as np
from gymnasium import spaces
from pydantic import Field, field_validator, model_validator

from exapt_envs.compiled import entry
from exapt_envs.regression import rules as compiled
from exapt_envs.regression import spreadsheet, table
from exapt_envs.regression.rules import PREDICTION, RADIUS, TARGET, Rules, State
from exapt_envs.regression.scoring import COMPONENT_NAMES, LARGEST_PREDICTION, MEAN_ERROR
from exapt_envs.regression.table import Table
from exapt_envs.regression.targets import TARGETS, Target
from exapt_envs.settings import unknown
from exapt_envs.spaces import Floats
from exapt_envs.task import STEPS, Kernels, Measure, Task

_DATA_OPTIONS = ("inputs", "decimal", "holdout", "holdout_seed", "rows")
_HEADROOM = 1.1  # how far scaled predictions reach, in half-ranges of the targets


@entry
def _reset(rules: Rules, state: State, seed: int) -> None:
    compiled.reset(rules, state, seed)


class Regression(Task):
    """Predict a published function, its derivative, or a column of your own data.

    Actions:
        One prediction, in [-1, 1], which spans a little more than the targets do. With
        `units="raw"`, the prediction itself.

    Observations:
        One sample's inputs, each scaled to [-1, 1], and the share of the samples that is left.
        With `units="raw"`, only the inputs, as they are.

    Reward:
        Adds up to minus the mean absolute error, in units of the scaled action. Beyond 2, which
        only raw predictions can reach, it grows logarithmically. The fitness is 1 / (1 + s),
        where s is the sum of the absolute errors, and 0 after an overflow.

    Ending:
        Terminates after the last sample.
    """

    world = "regression"
    render_modes = ("rgb_array",)
    kernels = Kernels(compiled.step, compiled.observe, compiled.judge)
    world_options = ("target", "data", "units", *_DATA_OPTIONS)
    animated = False

    # A published function ("f1" by default), or the column of `data` to predict (the last).
    target: str | None = None
    derivative: bool = False  # predict the slopes between neighbouring samples
    units: Literal["scaled", "raw"] = "scaled"
    tolerance: float = Field(0.01, ge=0, le=table.LARGEST_VALUE)  # the largest error that is a hit
    # Samples in an episode, drawn by its seed. By default as published, or every row.
    horizon: int | None = Field(None, ge=1, le=table.MAX_ROWS)

    # A CSV file's path, a pair (inputs, targets), a 2D array, or named columns such as a DataFrame.
    data: Any = Field(None, repr=False)
    inputs: tuple[str, ...] | None = Field(None, min_length=1)  # by default, all other columns
    decimal: Literal[".", ","] | None = None  # a file's decimal mark, where it is ambiguous
    holdout: float = Field(0.0, ge=0, lt=1)  # the share of the rows that is kept for testing
    holdout_seed: int = Field(0, ge=0)
    rows: Literal["training", "testing", "all"] = "training"

    @field_validator("data")
    @classmethod
    def _make_plain(cls, data: Any) -> Any:
        return None if data is None else table.plain_data(data)

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.data is None:
            for name in _DATA_OPTIONS:
                if getattr(self, name) != type(self).model_fields[name].default:
                    raise ValueError(f"{name} applies only to your own data, given as data=")
            if self.target is not None and self.target not in TARGETS:
                raise ValueError(unknown("target", self.target, TARGETS))
        if self.derivative and len(self.input_names) != 1:
            raise ValueError(f"a derivative needs one input, not {len(self.input_names)}")
        if self.data is not None:
            _ = self._table  # so that faults in the data are reported now
        return self

    @cached_property
    def input_names(self) -> tuple[str, ...]:
        return self._function.inputs if self.data is None else self._whole_table.names[:-1]

    @cached_property
    def draws_samples(self) -> bool:
        """Whether an episode's samples depend on its seed."""
        return self.data is None or self.max_steps < self._table.columns.shape[1]

    @property
    def held_out_options(self) -> Mapping[str, Any] | None:
        if self.data is None:
            return {}
        return {"rows": "testing"} if self.holdout and self.rows == "training" else None

    @cached_property
    def measure(self) -> Measure:
        return Measure("1 / (1 + total error)", True, COMPONENT_NAMES)

    @cached_property
    def observation_space(self) -> spaces.Box:
        return self._box(len(self.input_names) + (self.units == "scaled"))

    @cached_property
    def action_space(self) -> spaces.Box:
        return self._box(1)

    @cached_property
    def rules(self) -> Rules:
        if self.data is None:
            source, lowest = self._function.terms, self._function.lowest
            extents = [(lowest, 1.0) for _ in self.input_names]
            extents.append(_extent(self.target or "f1", self.derivative))
        else:
            # From every row, so that training and testing share their scales.
            whole = self._whole_table.slopes() if self.derivative else self._whole_table
            source, lowest = self._table.columns, 0.0
            extents = [(column.min(), column.max()) for column in whole.columns]
        low, high = np.transpose(extents)
        ranges = np.column_stack([(low + high) / 2, np.where(high > low, (high - low) / 2, 1.0)])
        ranges[-1, RADIUS] *= _HEADROOM
        source = np.ascontiguousarray(source, np.float64)
        key = zlib.crc32(source.data, self.derivative)
        flags = self.data is not None, self.derivative, self.units == "scaled"
        options = np.array([(key, self.tolerance, lowest, *flags)], compiled.OPTIONS)
        return Rules(options, source, ranges)

    @cached_property
    def max_steps(self) -> int:
        if self.data is None:
            return self.horizon or self._function.samples - self.derivative
        return min(self.horizon or table.MAX_ROWS, self._table.columns.shape[1])

    @property
    def reset_kernel(self) -> Callable[..., None]:
        return compiled.reset

    def new_state(self) -> State:
        shape = len(self.input_names) + compiled.EXTRA_ROWS, self.max_steps
        return State(np.zeros(1, compiled.PROGRESS), np.zeros(shape, np.float32))

    def reset(self, state: State, seed: int) -> None:
        _reset(self.rules, state, seed)

    def episode_return(self, outcome: Floats) -> float:
        mean_error = outcome[MEAN_ERROR] * outcome[STEPS] / self.max_steps
        return_for = compiled.return_for.py_func  # type: ignore[attr-defined]
        return float(return_for(mean_error, self.rules.ranges[-1, RADIUS]))

    def case_errors(self, state: State) -> Floats:
        return np.abs(state.samples[PREDICTION].astype(np.float64) - state.samples[TARGET])

    def render(self, state: State, mode: str) -> Any:
        from exapt_envs.regression.picture import draw

        name = (self.target or "f1") if self.data is None else self._table.names[-1]
        names = (*self.input_names, f"slope of {name}" if self.derivative else name)
        info = self.final_info(state)
        caption = (
            f"fitness {info['fitness']:.3g}     mean error {info['mean_error']:.3g}     "
            f"hits {info['hits']:,.0f} of {state.progress['done'][0]:,}"
        )
        return draw(state, names, self.tolerance, caption)

    def _box(self, size: int) -> spaces.Box:
        limit = 1.0 if self.units == "scaled" else LARGEST_PREDICTION
        return spaces.Box(-limit, limit, (size,), np.float32)

    @property
    def _function(self) -> Target:
        return TARGETS[self.target or "f1"]

    @cached_property
    def _whole_table(self) -> Table:
        if isinstance(self.data, str):
            return spreadsheet.read(self.data, self.target, self.inputs, self.decimal)
        return table.from_columns(self.data, self.target, self.inputs)

    @cached_property
    def _table(self) -> Table:
        part = self._whole_table.split(self.holdout, self.holdout_seed, self.rows)
        return part.slopes() if self.derivative else part


@cache
def _extent(target: str, derivative: bool) -> tuple[float, float]:
    return TARGETS[target].extent(derivative)
