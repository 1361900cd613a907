"""Programs for any environment: a tree for each value of the action, and a little memory."""

import math
from collections.abc import Callable, Mapping
from functools import cached_property
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np
from gymnasium import spaces
from pydantic import Field, field_validator

from exapt_envs.compiled import kernel, uncounted
from exapt_envs.spaces import (
    HIGH,
    LOW,
    WHOLE,
    Floats,
    action_limits,
    space_from_data,
    space_to_data,
)
from exapt_evolve.methods.protocol import Setup
from exapt_evolve.programs import operations as op
from exapt_evolve.programs.interpreter import Code, execute
from exapt_evolve.programs.language import Language
from exapt_evolve.programs.primitives import Primitive, PrimitiveSet
from exapt_evolve.programs.tree import MAX_SLOTS, Tree

ARITHMETIC = (Primitive("+", op.ADD), Primitive("-", op.SUBTRACT), Primitive("*", op.MULTIPLY))
FURTHER_MATHEMATICS = (
    Primitive("/", op.DIVIDE),
    Primitive("neg", op.NEGATE),
    Primitive("ssqr", op.SIGNED_SQUARE),
    Primitive("ssqrt", op.SIGNED_ROOT),
    Primitive("sin", op.SINE),
    Primitive("cos", op.COSINE),
    Primitive("tanh", op.TANH),
    Primitive("exp", op.EXPONENTIAL),
    Primitive("log", op.LOGARITHM),
    Primitive("if", op.IF_NOT_NEGATIVE),
)
RANDOM_CONSTANT = Primitive("ERC", op.CONSTANT)

MEMORY = 2  # registers that keep their values from step to step
_UNUSUAL = ("neg", "ssqr", "ssqrt", "cos", "exp", "log")
_LARGEST = float(np.finfo(np.float32).max)


class _Brain(NamedTuple):
    code: Code
    registers: Floats
    limits: Floats


@kernel
def _legal(value: float, low: float, high: float, whole: bool) -> float:
    """The action for a tree's value: [-1, 1] spans the limits, where both are finite."""
    value = 0.0 if math.isnan(value) else value
    if high - low < _LARGEST:
        value = low + (op.bounded(value) + 1) / 2 * (high - low + whole)
    value = np.floor(value) if whole else value
    return min(high, _LARGEST, max(low, -_LARGEST, value))


@uncounted
def _control(brain: _Brain, observation: Floats, action: Floats) -> None:
    code, registers, limits = brain
    for index in range(observation.size):
        registers[MEMORY + index] = observation[index]
    execute(code, registers, 0, len(code))
    for index in range(action.size):
        value = registers[MEMORY + observation.size + index]
        action[index] = _legal(
            value, limits[LOW, index], limits[HIGH, index], limits[WHOLE, index] != 0
        )


class GeneralLanguage(Language):
    name = "general"
    defaults: ClassVar[Mapping[str, Any]] = {
        "tournament": 4,
        "crossover": 0.5,
        "max_size": 200,
        "initial_depths": (1, 4),
        "mutation_depth": 3,
        "mutations": {"koza": 2, "raise": 1, "lower": 1, "point": 2},
        "point_rate": 0.2,
    }

    inputs: int = Field(ge=0, le=MAX_SLOTS - MEMORY)
    actions: dict[str, Any]

    @field_validator("actions")
    @classmethod
    def _check_actions(cls, actions: dict[str, Any]) -> dict[str, Any]:
        try:
            actions = space_to_data(space_from_data(actions))
        except (AssertionError, KeyError, OverflowError, TypeError) as error:
            raise ValueError(f"this is not an action space: {error!r}") from error
        if not actions["low"]:
            raise ValueError("the action has no values for a program to set")
        return actions

    @classmethod
    def from_setup(cls, setup: Setup) -> Self:
        shape = setup.observation_space.shape
        if shape is None:
            raise ValueError(
                f"tree programs observe arrays of numbers, not {setup.observation_space}; "
                "wrap the environment in FlattenObservation"
            )
        return cls.parse({"inputs": math.prod(shape), "actions": space_to_data(setup.action_space)})

    @cached_property
    def primitives(self) -> PrimitiveSet:
        return PrimitiveSet(
            [
                *(Primitive(f"x{i}", op.INPUT, MEMORY + i) for i in range(self.inputs)),
                *(Primitive(f"m{i}", op.RECALL, i) for i in range(MEMORY)),
                *(Primitive(f"set-m{i}", op.STORE, i) for i in range(MEMORY)),
                RANDOM_CONSTANT,
                *ARITHMETIC,
                *FURTHER_MATHEMATICS,
            ]
        )

    @property
    def usual_primitives(self) -> PrimitiveSet:
        return self.primitives.only(self.primitives.by_name.keys() - _UNUSUAL)

    @property
    def trees(self) -> int:
        return int(self._limits.shape[1])

    @property
    def observation_size(self) -> int:
        return self.inputs

    @cached_property
    def action_space(self) -> spaces.Space[Any]:
        return space_from_data(self.actions)

    @property
    def controller(self) -> Callable[..., None]:
        return _control

    def new_brain(self, nodes: Tree) -> _Brain:
        return _Brain(*self.assembled(nodes, MEMORY + self.inputs), self._limits)

    @cached_property
    def _limits(self) -> Floats:
        return action_limits(self.action_space)
