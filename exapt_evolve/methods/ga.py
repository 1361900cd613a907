"""The generational genetic algorithm, over any encoding."""

from collections.abc import Sequence
from typing import Any, Literal, Protocol, Self

import numpy as np
from pydantic import Field, model_validator

from exapt_envs.compiled.rng import Rng, new_rng
from exapt_envs.settings import Settings
from exapt_envs.task import FITNESS, SCORE
from exapt_evolve.evaluation import Results
from exapt_evolve.methods.protocol import check_told
from exapt_evolve.methods.selection import (
    COPY,
    CROSS,
    FIRST,
    OPERATION,
    Plan,
    copies,
    plan_generation,
)


class Encoding(Protocol):
    """A kind of genome, handled a population at a time.

    A population is a list of agents, or any sequence of them that can also be sliced and
    assigned to by index. Agents taken from it never change afterwards.
    """

    def random(self, count: int, rng: Rng) -> Any: ...

    def breed(self, population: Any, plan: Plan, rng: Rng) -> Any:
        """A new population, with a child for each row of the plan; see `check_plan`."""

    def gather(self, agents: Sequence[Any]) -> Any:
        """A population of these agents. Raise `ValueError` for agents of another kind."""

    def to_state(self, population: Any) -> Any:
        """Dicts and lists of JSON values and arrays, for `from_state`."""

    def from_state(self, state: Any) -> Any: ...


class GASettings(Settings):
    """Selection settings. A method extends these with its encoding's, and its own defaults."""

    tournament: int = Field(2, ge=1, le=10_000)
    crossover: float = Field(0.5, ge=0, le=1)  # the share of children with two parents
    reproduction: float = Field(0.0, ge=0, le=1)  # the share copied; the rest are mutants
    twins: bool = False  # whether a crossover yields two children
    upset: float = Field(0.0, ge=0, le=1)  # the chance that the worse of two wins their match
    elites: int = Field(1, ge=1)  # how many of the best stay unchanged
    elite: Literal["newest", "oldest"] = "newest"  # who stays, among equals
    average_elite: bool = False  # judge the elite by all its evaluations on this task
    initial_best_of: int = Field(1, ge=1, le=1000)  # random candidates for each first individual

    @model_validator(mode="after")
    def _check_shares(self) -> Self:
        if self.crossover + self.reproduction > 1 + 1e-9:
            raise ValueError("crossover and reproduction add up to more than 1")
        return self


class GeneticAlgorithm:
    """Elites, and tournaments among the viable.

    Every generation is evaluated whole, elite included. After a switch the population is
    evaluated on the new task before any of it is selected, and that counts as a generation.
    """

    def __init__(self, encoding: Encoding, settings: GASettings, size: int, seed: int) -> None:
        self.encoding, self.settings, self.size = encoding, settings, size
        self.population: Any = None
        self._rng = new_rng(seed)
        self._plan = np.full((size, 3), -1, np.int64)
        self._selection = (
            settings.tournament,
            settings.crossover,
            settings.reproduction,
            settings.twins,
            settings.elite == "newest",
            settings.elites,
            settings.upset,
        )
        self._outcomes: Any = None  # of the last generation told
        self._asked = self._switched = False
        self._elite_total, self._elite_count = 0.0, 0
        self.champion: tuple[int, float] | None = None

    @property
    def parents(self) -> Plan:
        return self._plan[:, FIRST:]

    def ask(self) -> Any:
        if self._asked:
            return self.population
        if self.population is None:
            self.population = self.encoding.random(
                self.size * self.settings.initial_best_of, self._rng
            )
        elif self._outcomes is not None:
            self._breed()
        self._asked, self._switched = True, False
        return self.population

    def tell(self, results: Results) -> None:
        check_told(self.population if self._asked else None, results)
        self._asked, self._outcomes = False, results.outcomes
        if self.settings.average_elite:
            self._average_elite(results.measure.maximise)

    def task_switched(self) -> None:
        self._switched = True

    def take_migrant(self, index: int, agent: Any) -> None:
        self.population[index] = agent
        if index < self.size:
            self._plan[index] = -1
        if index == 0:  # the elite's tally is not the newcomer's
            self._elite_total, self._elite_count = 0.0, 0

    def adopt(self, agents: Sequence[Any]) -> None:
        self.population = self.encoding.gather([agents[i % len(agents)] for i in range(self.size)])

    def cross(self, first: Any, second: Any, seed: int) -> Any:
        pair = self.encoding.gather([first, second])
        return self.encoding.breed(pair, np.array([[CROSS, 0, 1]], np.int64), new_rng(seed))[0]

    def get_state(self) -> dict[str, Any]:
        return {
            "population": self.encoding.to_state(self.population),
            "outcomes": self._outcomes,
            "rng": self._rng,
            "switched": self._switched,
            "elite": [self._elite_total, self._elite_count],
        }

    def set_state(self, state: dict[str, Any]) -> None:
        self.population = self.encoding.from_state(state["population"])
        self._outcomes, self._rng = state["outcomes"].copy(), state["rng"].copy()
        self._switched = state["switched"]
        self._elite_total, self._elite_count = state["elite"]

    def _breed(self) -> None:
        outcomes, kept = self._outcomes, None
        if len(outcomes) > self.size:
            groups = outcomes[:, SCORE].reshape(self.size, -1)
            kept = groups.argmax(axis=1) + np.arange(self.size) * groups.shape[1]
            outcomes = outcomes[kept]
        if self._switched:
            self._plan = copies(np.arange(self.size))
        else:
            plan_generation(self._rng, outcomes, self._plan, *self._selection)
        if kept is not None:
            self.parents[:] = np.where(self.parents < 0, -1, kept[self.parents])
        if self.settings.average_elite:
            self._follow_elite()
        self.population = self.encoding.breed(self.population, self._plan, self._rng)

    def _follow_elite(self) -> None:
        """Start a new tally when the elite changes, and forget the old task's."""
        elite = self._plan[0, FIRST]
        if self._switched:
            self._elite_total, self._elite_count = 0.0, 0
        elif elite != 0 or self._elite_count == 0:
            self._elite_total, self._elite_count = float(self._outcomes[elite, FITNESS]), 1

    def _average_elite(self, maximise: bool) -> None:
        outcomes = self._outcomes = self._outcomes.copy()
        if self._plan[0, OPERATION] == COPY and np.isfinite(outcomes[0, SCORE]):
            self._elite_total += float(outcomes[0, FITNESS])
            self._elite_count += 1
            mean = outcomes[0, FITNESS] = self._elite_total / self._elite_count
            outcomes[0, SCORE] = mean if maximise else -mean
        best = int(np.argmax(outcomes[:, SCORE]))
        self.champion = best, float(outcomes[best, FITNESS])
