"""One population: its method, its task, and the generation now in hand."""

import math
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np

from exapt_envs.spaces import Floats
from exapt_envs.task import FITNESS
from exapt_evolve.champions import make_evaluator
from exapt_evolve.evaluation import Evaluator, Results
from exapt_evolve.running.early_termination import MedianCutoffs
from exapt_evolve.running.tightening import smallest_increase
from exapt_evolve.study.schema import Stage, TaskSpec


class Leader(NamedTuple):
    """A generation's best individual."""

    agent: Any
    fitness: float  # as the method holds it, which may be an average over generations
    outcome: Floats  # of this generation's episodes
    seed: int
    generation: int


class Niche:
    """Asks its method for agents, evaluates them, and tells it the results."""

    evaluator: Evaluator
    agents: Sequence[Any]
    results: Results

    def __init__(self, name: str, first_seed: int, threads: int) -> None:
        self.name, self._first_seed, self._threads = name, first_seed, threads
        self.episode_seed = self._next_seed = first_seed
        self.tightened: dict[str, int] = {}  # by task name
        self.proposed = self.evaluations = self.steps = 0
        self._best: int | None = None

    def use(self, method: Any) -> None:
        self.method = method
        self._case_errors = bool(getattr(method, "wants_case_errors", False))
        self._practise = getattr(method, "practise", None)

    def enter(self, stage: Stage, spec: TaskSpec) -> None:
        self.task_name, self._spec = stage.tasks[self.name], spec
        self._tighten, self._same_seed = spec.tighten, spec.seeds == "run"
        self.evaluator = make_evaluator(self.spec, self._threads)
        self._drifting = stage.selection == "random"
        early = stage.early_termination
        self.cutoffs = MedianCutoffs(early, self.evaluator) if early else None

    @property
    def spec(self) -> TaskSpec:
        """The task in force, as far as it has been tightened."""
        if self._tighten is None:
            return self._spec
        value = self.tightened.get(self.task_name, self._tighten.start)
        options = {**self._spec.options, self._tighten.option: value}
        return self._spec.model_copy(update={"options": options})

    def evaluate(self) -> None:
        episodes = len(self.evaluator.arenas)
        practised = 0
        if self._practise:
            played, steps = self._practise(self.evaluator)
            practised = played // episodes
            self.steps += steps
        agents = self.agents = self._ask()
        count = len(agents)
        if count == 0:
            raise ValueError("ask() returned no agents")
        self.proposed = count + practised
        self.episode_seed = self._first_seed if self._same_seed else self._next_seed
        self._next_seed += episodes
        cutoffs = self.cutoffs.for_generation(count) if self.cutoffs else None
        self.results = self.evaluator.evaluate(
            agents, self.episode_seed, cutoffs, self._case_errors
        )
        self.evaluations += self.proposed
        self.steps += self.results.total_steps
        self._best = None
        if self._tighten:
            self._hold_to_ceiling(self._tighten.option, self._tighten.ceiling)

    def tell(self) -> None:
        results = self.results
        if self._drifting:
            order = np.random.default_rng(self._next_seed).permutation(len(results))
            errors = None if results.case_errors is None else results.case_errors[order]
            results = Results(results.measure, results.outcomes[order], errors)
        self.method.tell(results)

    def only(self, index: int) -> Sequence[Any]:
        """A population of one, which keeps any shortcut that the whole population has."""
        return self.agents[index : index + 1]

    @property
    def best(self) -> int:
        if self._best is None:
            held = self._held_best()
            self._best = held[0] if held else self.results.best()
        return self._best

    @property
    def best_fitness(self) -> float:
        held = self._held_best()
        return held[1] if held else float(self.results.outcomes[self.best, FITNESS])

    @property
    def champion(self) -> Any:
        return self.agents[self.best]

    def leader(self, generation: int) -> Leader:
        outcome = self.results.outcomes[self.best].copy()
        return Leader(self.champion, self.best_fitness, outcome, self.episode_seed, generation)

    def crown(self, leader: Leader) -> None:
        """Make an earlier generation's best the `champion`, as the run ends."""
        self.agents = [*self.agents, leader.agent]
        outcomes = np.vstack([self.results.outcomes, leader.outcome])
        self.results, self._best = Results(self.results.measure, outcomes), len(outcomes) - 1
        self.episode_seed = leader.seed

    def get_state(self) -> dict[str, Any]:
        return {
            "method": self.method.get_state(),
            "counts": [self._next_seed, self.evaluations, self.steps],
            "tightened": self.tightened,
            "cutoffs": self.cutoffs.get_state() if self.cutoffs else None,
        }

    def set_state(self, state: dict[str, Any], stage: Stage, spec: TaskSpec) -> None:
        self.method.set_state(state["method"])
        self._next_seed, self.evaluations, self.steps = state["counts"]
        self.tightened = state["tightened"]
        self.enter(stage, spec)
        if self.cutoffs:
            self.cutoffs.set_state(state["cutoffs"])

    def _ask(self) -> Sequence[Any]:
        agents: Sequence[Any] = self.method.ask()
        if hasattr(agents, "play"):
            return agents
        if not isinstance(agents, Iterable):
            raise ValueError(f"ask() must return a list of agents, not {type(agents).__name__}")
        # A copy, because `tell` may reorder the method's own list before the champion is read.
        return list(agents)

    def _held_best(self) -> tuple[int, float] | None:
        return None if self._drifting else getattr(self.method, "champion", None)

    def _hold_to_ceiling(self, option: str, ceiling: float) -> None:
        """Tighten before anyone is selected, so that no stale fitness is ever used."""
        limit = ceiling if self.results.measure.maximise else -ceiling
        while (over := self.results.score.max() - limit) > 0:
            now, best = self.spec.options[option], self.only(self.results.best())

            def excess(increase: int, now: int = now, best: Sequence[Any] = best) -> float:
                harder = make_evaluator(self._spec, **{option: now + increase})
                score = harder.evaluate(best, self.episode_seed).score[0]
                return float(score - limit) if math.isfinite(score) else -1.0

            self.tightened[self.task_name] = now + smallest_increase(excess, float(over), option)
            self.evaluator = make_evaluator(self.spec, self._threads)
            self.results = self.evaluator.evaluate(
                self.agents, self.episode_seed, None, self._case_errors
            )
