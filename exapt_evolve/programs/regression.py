"""Programs for the regression world: formulae in the data's own units."""

import re
from collections.abc import Callable, Mapping
from functools import cached_property
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np
from gymnasium import spaces
from pydantic import Field, field_validator

from exapt_envs.compiled import uncounted
from exapt_envs.regression.scoring import LARGEST_PREDICTION
from exapt_envs.regression.table import MAX_COLUMNS
from exapt_envs.regression.tasks import Regression
from exapt_envs.spaces import Floats
from exapt_envs.task import Task
from exapt_evolve.evaluation import Trial
from exapt_evolve.methods.protocol import Setup
from exapt_evolve.programs.agents import Programs
from exapt_evolve.programs.general import ARITHMETIC, FURTHER_MATHEMATICS, RANDOM_CONSTANT
from exapt_evolve.programs.interpreter import Code, execute
from exapt_evolve.programs.language import Language
from exapt_evolve.programs.operations import INPUT
from exapt_evolve.programs.primitives import Primitive, PrimitiveSet
from exapt_evolve.programs.regression_shortcut import score
from exapt_evolve.programs.tree import Tree

_OTHER_PRIMITIVES = (RANDOM_CONSTANT, *ARITHMETIC, *FURTHER_MATHEMATICS)
# The published settings often leave a population of single leaves on other data.
_FOR_OWN_DATA = {
    "functions": ("+", "-", "*", "/"),
    "crossover": 0.5,
    "reproduction": 0.0,
    "mutations": {"koza": 2, "raise": 1, "lower": 2, "point": 2},
    "max_size": 200,
}


class _Brain(NamedTuple):
    code: Code
    registers: Floats


@uncounted
def _predict(brain: _Brain, observation: Floats, action: Floats) -> None:
    code, registers = brain
    for index in range(observation.size):
        registers[index] = observation[index]
    execute(code, registers, 0, len(code))
    value = registers[observation.size]
    action[0] = value if abs(value) < LARGEST_PREDICTION else LARGEST_PREDICTION


class RegressionLanguage(Language):
    name = "regression"
    precision = np.float32
    task_options: ClassVar[Mapping[str, Any]] = {"units": "raw"}
    # Table 9.1, but with reproduction where it says mutation: see docs/worlds/regression.md.
    defaults: ClassVar[Mapping[str, Any]] = {
        "reproduction": 0.1,
        "twins": True,
        "max_depth": 17,
        "duplicate_retries": 100,
    }

    inputs: tuple[str, ...] = Field(("x",), min_length=1, max_length=MAX_COLUMNS)

    @field_validator("inputs")
    @classmethod
    def _make_words(cls, inputs: tuple[str, ...]) -> tuple[str, ...]:
        """Columns' names as distinct words that a program's text can hold."""
        taken, words = {primitive.name for primitive in _OTHER_PRIMITIVES}, []
        for name in inputs:
            word = re.sub(r"\W+", "_", name)[:60].rstrip("_")
            word = word if word[:1].isalpha() else f"x_{word}".rstrip("_")
            while word in taken:
                word += "_"
            taken.add(word)
            words.append(word)
        return tuple(words)

    @classmethod
    def from_setup(cls, setup: Setup) -> Self:
        if not isinstance(setup.task, Regression):
            raise ValueError("the regression language is only for Exapt/Regression-v0")
        return cls(inputs=setup.task.input_names)

    @classmethod
    def defaults_for(cls, setup: Setup) -> Mapping[str, Any]:
        return _FOR_OWN_DATA if getattr(setup.task, "data", None) is not None else {}

    @cached_property
    def primitives(self) -> PrimitiveSet:
        variables = (Primitive(name, INPUT, slot) for slot, name in enumerate(self.inputs))
        return PrimitiveSet([*variables, *_OTHER_PRIMITIVES])

    @property
    def usual_primitives(self) -> PrimitiveSet:
        others = (primitive.name for primitive in (RANDOM_CONSTANT, *ARITHMETIC))
        return self.primitives.only([*self.inputs, *others])

    @property
    def observation_size(self) -> int:
        return len(self.inputs)

    @cached_property
    def action_space(self) -> spaces.Space[Any]:
        return spaces.Box(-LARGEST_PREDICTION, LARGEST_PREDICTION, (1,), np.float32)

    @property
    def controller(self) -> Callable[..., None]:
        return _predict

    def new_brain(self, nodes: Tree) -> _Brain:
        return _Brain(*self.assembled(nodes, len(self.inputs)))

    def play(self, programs: Programs, task: Task, trial: Trial) -> Floats | None:
        if type(task) is not Regression:
            return None
        if task.input_names != self.inputs:
            self._check_inputs(task)
        return score(programs, task, trial.seed)

    def _check_inputs(self, task: Regression) -> None:
        """Inputs are read by position, so other names are fine but another order is a mistake."""
        theirs = self._make_words(task.input_names)
        reordered = theirs != self.inputs and set(theirs) == set(self.inputs)
        if reordered or len(theirs) != len(self.inputs):
            raise ValueError(
                f"these programs read {', '.join(self.inputs)}, but the task has "
                f"{', '.join(theirs)}; choose and order the columns with inputs="
            )
