"""Programs for the regression world: formulae in the data's own units."""

import re
from collections.abc import Callable, Mapping
from functools import cached_property
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray
from pydantic import Field, field_validator

from exapt_envs.compiled import entry, uncounted
from exapt_envs.regression.rules import EXTRA_ROWS, TARGET
from exapt_envs.regression.scoring import LARGEST_PREDICTION, count_hits, fill_outcome, total_error
from exapt_envs.regression.table import MAX_COLUMNS
from exapt_envs.regression.tasks import Regression
from exapt_envs.spaces import Floats
from exapt_envs.task import Task
from exapt_evolve.evaluation import Trial
from exapt_evolve.methods.protocol import Setup
from exapt_evolve.programs.agents import Programs
from exapt_evolve.programs.columns import Shelf, column_bytes, evaluate, new_shelf
from exapt_evolve.programs.general import ARITHMETIC, FURTHER_MATHEMATICS, RANDOM_CONSTANT
from exapt_evolve.programs.interpreter import Code, execute
from exapt_evolve.programs.language import Language
from exapt_evolve.programs.operations import INPUT
from exapt_evolve.programs.primitives import Primitive, PrimitiveSet
from exapt_evolve.programs.tree import Tree

CACHE_BYTES = 256 * 2**20  # for all the shelves of one population together

_SLOTS_PER_PROGRAM = 32
_MOST_SHELVES = 16
_VERDICT = np.dtype([("digest", np.uint64), ("error", np.float32), ("hits", np.int32)])
_NO_VERDICT = -1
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


@entry
def _score(
    nodes: Tree,
    starts: NDArray[np.int64],
    outcomes: Floats,
    targets: Floats,
    tolerance: float,
    verdicts: NDArray[Any],
    columns: Floats,
    slots: NDArray[Any],
    index: NDArray[np.uint32],
    work: NDArray[np.int32],
) -> None:
    shelf, count = Shelf(columns, slots, index, work), len(targets)
    for row in range(len(outcomes)):
        digest = nodes[starts[row]].content
        verdict = verdicts[digest % np.uint64(len(verdicts))]
        if verdict.hits == _NO_VERDICT or verdict.digest != digest:
            predictions = columns[evaluate(shelf, nodes, starts[row])]
            verdict.digest, verdict.error = digest, total_error(predictions, targets, count)
            verdict.hits = count_hits(predictions, targets, count, tolerance)
        fill_outcome(outcomes[row], np.float64(verdict.error), verdict.hits, count)


class _Exam:
    """One episode's samples, and what is known of the programs that have met them."""

    def __init__(self, task: Regression, seed: int, programs: int) -> None:
        self.task = task  # kept, so that no other task can have its `id`
        state = task.new_state()
        task.reset(state, seed)
        affordable = CACHE_BYTES // column_bytes(task.max_steps)
        shelf = new_shelf(
            state.samples[:-EXTRA_ROWS], min(_SLOTS_PER_PROGRAM * programs, affordable)
        )
        verdicts = np.zeros(8 * programs + 1, _VERDICT)
        verdicts["hits"] = _NO_VERDICT
        self.bytes = shelf.columns.nbytes
        self.arguments = (state.samples[TARGET].copy(), task.tolerance, verdicts, *shelf)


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
        count, key = len(programs), (id(task), trial.seed if task.draws_samples else 0)
        exam = self._exams.get(key)
        if exam is None:
            self._check_inputs(task)
            exam = _Exam(task, trial.seed, count)
            if count > 1:  # a lone champion's tests should not displace the population's
                self._keep(key, exam)
        outcomes = task.new_outcomes(count)
        _score(programs.nodes, programs.starts, outcomes, *exam.arguments)
        return outcomes

    def _check_inputs(self, task: Regression) -> None:
        """Inputs are read by position, so other names are fine but another order is a mistake."""
        theirs = self._make_words(task.input_names)
        reordered = theirs != self.inputs and set(theirs) == set(self.inputs)
        if reordered or len(theirs) != len(self.inputs):
            raise ValueError(
                f"these programs read {', '.join(self.inputs)}, but the task has "
                f"{', '.join(theirs)}; choose and order the columns with inputs="
            )

    def _keep(self, key: tuple[int, int], exam: _Exam) -> None:
        exams = self._exams
        while exams and (
            len(exams) >= _MOST_SHELVES
            or exam.bytes + sum(other.bytes for other in exams.values()) > CACHE_BYTES
        ):
            del exams[next(iter(exams))]
        exams[key] = exam

    @cached_property
    def _exams(self) -> dict[tuple[int, int], _Exam]:
        return {}
