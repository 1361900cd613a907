"""One seed of one arm: the generational loop."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from exapt_envs.compiled.rng import new_rng
from exapt_envs.settings import unknown
from exapt_envs.spaces import require_equal_spaces
from exapt_envs.task import COMPONENTS, FITNESS
from exapt_evolve.catalogue import METHODS, RECORDERS
from exapt_evolve.champions import make_evaluator
from exapt_evolve.evaluation import Evaluator
from exapt_evolve.methods.protocol import Setup
from exapt_evolve.recorders.base import Recorder
from exapt_evolve.recorders.niches import Migrations
from exapt_evolve.running import plugins
from exapt_evolve.running.journal import Journal
from exapt_evolve.running.migration import migrate
from exapt_evolve.running.niche import Niche
from exapt_evolve.study.schema import Stage, Study, Threshold

# Episode seeds start below the first of these and test seeds above the second, so that they
# never meet, and all fit the 31 bits that some environments insist on.
_EPISODE_SEEDS, _TEST_SEEDS = 2**29, 3 * 2**29


class Run:
    """Evolves an arm's niches through its stages, one `advance` at a time.

    When the study sets a population, a generation is that many agents however many a method
    proposes at once, so changing the method keeps the budget. The first `ask`, which may hold
    extra random candidates, counts as one generation.
    """

    def __init__(self, study: Study, arm: str, seed: int, threads: int = 1) -> None:
        self.study, self.arm_name, self.seed, self.threads = study, arm, seed, threads
        self.arm = study.arms[arm]
        self.population = self.arm.population or study.population
        episode_seed, test_seed = np.random.SeedSequence(seed).generate_state(2).tolist()
        self.test_seed: int = _TEST_SEEDS + test_seed % 2**28
        self.niches = {
            name: Niche(name, episode_seed % _EPISODE_SEEDS, threads)
            for name in self.arm.stages[0].tasks
        }
        self.outcome_niche = self.niches[study.outcome_niche(arm)]
        self.generation = 0  # the one now in hand
        self.finished = False
        self.migrants = [0] * len(self.arm.routes)
        self._rng = new_rng(episode_seed)
        self._proposed = 0  # agents, or rounds of `ask` if the study sets no population
        self._evaluators: dict[str, Evaluator] = {}
        self._niches = list(self.niches.values())
        self._routes = [
            (index, self.niches[route.source], self.niches[route.to], route.tournament)
            for index, route in enumerate(self.arm.routes)
        ]
        self._begin_stage(0)
        self._start_methods()
        self.recorders = self._build_recorders()
        self._watchers = [
            recorder.after_generation
            for recorder in self.recorders
            if type(recorder).after_generation is not Recorder.after_generation
        ]
        self.journal = Journal(self)

    @property
    def stage(self) -> Stage:
        return self.arm.stages[self.stage_index]

    @property
    def evaluations(self) -> int:
        return sum(niche.evaluations for niche in self._niches)

    @property
    def steps(self) -> int:
        return sum(niche.steps for niche in self._niches)

    @property
    def generations_done(self) -> int:
        return self._proposed // (self.population or 1)

    @property
    def can_checkpoint(self) -> bool:
        hooks = (hasattr(self.outcome_niche.method, hook) for hook in ("get_state", "set_state"))
        return all(hooks) and self.journal.can_checkpoint

    @property
    def progress(self) -> float:
        """Roughly how much of the run is done, from 0 to 1."""
        if planned := self.arm.planned_generations:
            return min(1.0, self.generations_done / planned)
        now = self.generations_done, self.evaluations, self.steps
        shares = (
            (value - start) / (limit - start)
            for value, start, limit in zip(now, self.stage_start, self._limits, strict=True)
        )
        return (self.stage_index + min(1.0, max(shares))) / len(self.arm.stages)

    def evaluator(self, task: str, **options: Any) -> Evaluator:
        """For a task that the study names, or any id, with this arm's options and these."""
        if task in self._evaluators and not options:
            return self._evaluators[task]
        made = make_evaluator(self.study.task_in(self.arm_name, task), self.threads, **options)
        if not options:
            self._evaluators[task] = made
        return made

    def save(self, name: str, data: bytes) -> None:
        """Add a file to this run's folder. A PNG or a GIF is also shown in TensorBoard."""
        self.journal.save(name, data)

    def adopt(self, agents: Sequence[Any]) -> None:
        for niche in self._niches:
            plugins.require_hooks(niche.method, ["adopt"], "start_from")
            niche.method.adopt(agents)

    def advance(self) -> None:
        """Play one generation."""
        size = self.population
        self.generation = self._proposed // (size or 1)
        for niche in self._niches:
            niche.evaluate()
        for index, source, destination, tournament in self._routes:
            self.migrants[index] += migrate(self._rng, source, destination, tournament)
        for niche in self._niches:
            niche.tell()
        if size is None or self._proposed == 0:
            self._proposed += size or 1
        else:
            self._proposed += self.outcome_niche.proposed
        for watcher in self._watchers:
            watcher()
        stage_over = self._proposed >= self._last_proposal or (self._other_ends and self._ended())
        if stage_over or self.generation >= self.journal.next_generation:
            self.journal.note_generation(stage_over)
        if stage_over:
            self._end_stage()

    def check(self) -> None:
        """Raise `ValueError` for anything that would stop this run later."""
        first = self.arm.stages[0].tasks
        extra = [*self.study.probes, self.study.outcome_task(self.arm_name)]
        for stage in self.arm.stages:
            pairs = [(first[niche], task) for niche, task in stage.tasks.items()]
            pairs += [
                (stage.tasks[route.source], stage.tasks[route.to]) for route in self.arm.routes
            ]
            pairs += [(first[self.outcome_niche.name], task) for task in extra]
            for names in pairs:
                one, other = (self.evaluator(name).arenas for name in names)
                for arena in {*one, *other}:
                    require_equal_spaces((one[0].id, arena.id), one[0].spaces, arena.spaces)
            for name, task in stage.tasks.items():
                Niche(name, 0, 1).enter(stage, self.study.task_in(self.arm_name, task))
            if stage.threshold:
                self._threshold_column(stage, stage.threshold)
        if self._routes:
            plugins.require_hooks(self.outcome_niche.method, ["take_migrant"], "migration")

    def close(self) -> None:
        for niche in self._niches:
            getattr(niche.method, "close", lambda: None)()

    def get_state(self) -> dict[str, Any]:
        return {
            "proposed": self._proposed,
            "stage": [self.stage_index, self.stage_start],
            "rng": self._rng,
            "migrants": self.migrants,
            "niches": [niche.get_state() for niche in self._niches],
            "recorders": [recorder.get_state() for recorder in self.recorders],
            "journal": self.journal.get_state(),
        }

    def set_state(self, state: dict[str, Any]) -> None:
        self._proposed, self._rng = state["proposed"], state["rng"]
        self.migrants = state["migrants"]
        played = [*(stage["stage"] for stage in state["journal"]["stages"]), state["stage"][0]]
        if fresh := [index for index in played if self.arm.stages[index].fresh_start]:
            # The saved methods were built from that stage's task and seed.
            self._begin_stage(fresh[-1])
            self.close()
            self._start_methods()
        self._begin_stage(*state["stage"])
        for niche, saved in zip(self._niches, state["niches"], strict=True):
            spec = self.study.task_in(self.arm_name, niche.task_name)
            niche.set_state(saved, self.stage, spec)
        for recorder, saved in zip(self.recorders, state["recorders"], strict=True):
            recorder.set_state(saved)
        self.journal.set_state(state["journal"])

    def _start_methods(self) -> None:
        plugin = self.study.method_of(self.arm_name)
        for index, niche in enumerate(self._niches):
            arena = niche.evaluator.arenas[0]
            seed = np.random.SeedSequence([self.seed, index, self.stage_index, 1]).generate_state(1)
            setup = Setup(*arena.spaces, int(seed[0]) >> 1, self.population, arena.task)
            niche.use(plugins.build("method", plugin, METHODS, setup))
            plugins.require_hooks(niche.method, ["ask", "tell"], "every method")

    def _build_recorders(self) -> list[Recorder]:
        recorders: list[Recorder] = [Migrations(self)] if self._routes else []
        for plugin in self.study.recorders:
            recorders.append(plugins.build("recorder", plugin, RECORDERS, self))
            purpose = f"the recorder {plugins.label(plugin.name)}"
            plugins.require_hooks(self.outcome_niche.method, recorders[-1].needs, purpose)
        return recorders

    def _begin_stage(self, index: int, start: Sequence[int] | None = None) -> None:
        self.stage_index = index
        self.stage_start = list(start or (self.generations_done, self.evaluations, self.steps))
        stage = self.stage
        lengths = stage.generations, stage.evaluations, stage.steps
        self._limits = [a + (b or math.inf) for a, b in zip(self.stage_start, lengths, strict=True)]
        until = max(stage.until_generation or math.inf, self.stage_start[0] + 1)
        self._limits[0] = min(self._limits[0], until)
        self._last_proposal = self._limits[0] * (self.population or 1)
        self._other_ends = bool(stage.evaluations or stage.steps or stage.threshold)
        self._threshold = stage.threshold
        self._column = self._threshold_column(stage, stage.threshold) if stage.threshold else 0
        for niche in self._niches:
            niche.enter(stage, self.study.task_in(self.arm_name, stage.tasks[niche.name]))

    def _threshold_column(self, stage: Stage, threshold: Threshold) -> int:
        components = self.evaluator(stage.tasks[self.outcome_niche.name]).measure.components
        if threshold.component == "fitness":
            return FITNESS
        if threshold.component not in components:
            raise ValueError(unknown("component", threshold.component, ["fitness", *components]))
        return COMPONENTS + components.index(threshold.component)

    def _ended(self) -> bool:
        if threshold := self._threshold:
            values = self.outcome_niche.results.outcomes[:, self._column]
            if threshold.at_least is not None and np.fmax.reduce(values) >= threshold.at_least:
                return True
            if threshold.at_most is not None and np.fmin.reduce(values) <= threshold.at_most:
                return True
        return self.evaluations >= self._limits[1] or self.steps >= self._limits[2]

    def _end_stage(self) -> None:
        for recorder in self.recorders:
            recorder.after_stage()
        stages, index = self.arm.stages, self.stage_index + 1
        # A middle stage whose time has already passed is skipped. The last one always plays.
        while index < len(stages) - 1 and self.generations_done >= (
            stages[index].until_generation or math.inf
        ):
            index += 1
        self.finished = index == len(stages)
        self.journal.note_stage()
        if self.finished:
            return
        self._begin_stage(index)
        if self.stage.fresh_start:
            self.close()
            self._start_methods()
            return
        for niche in self._niches:
            getattr(niche.method, "task_switched", lambda: None)()
