"""Retesting a run's champion, to expose luck and gaits that only exploit a solver."""

import dataclasses
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

import numpy as np
from pydantic import Field

from exapt_envs.creature.body import Body
from exapt_envs.creature.task import ENGINES, MOST_SEGMENTS, CreatureTask
from exapt_envs.settings import Settings
from exapt_evolve.catalogue import AGENTS
from exapt_evolve.champions import agent_from_data, agent_to_data
from exapt_evolve.creatures.agent import Creature
from exapt_evolve.recorders.base import Recorder

if TYPE_CHECKING:
    from exapt_evolve.running.run import Run

FINE_STEP = 0.001
_NUDGE = 1e-6


class _CheckSettings(Settings):
    seeds: int = Field(5, ge=1, le=1000)


class ChampionCheck(Recorder):
    """Adds the champion's mean fitness over `seeds` seeds that evolution never met.

    `unseen_fitness` is on the task as it stands, `other_engine_fitness` on the other engine if
    that is installed and takes so many segments, and `fine_step_fitness` at a 1 ms step.
    `first_unseen_fitness` is that of the first generation's best, on the same seeds. Where a task
    ignores its seed, each trial has a `nudged` body instead.
    """

    def __init__(self, run: "Run", **settings: Any) -> None:
        super().__init__(run)
        self._seeds = _CheckSettings.parse(settings).seeds
        self._task = run.study.outcome_task(run.arm_name)
        task = run.evaluator(self._task).arenas[0].task
        if not isinstance(task, CreatureTask):
            raise ValueError(f"creature-check needs a creature task, and {self._task!r} is not one")
        self._scenery = task
        self._other_engine = next(engine for engine in ENGINES if engine != task.engine)
        self._first: Any = None

    def after_generation(self) -> None:
        if self.run.generation == 0:
            self._first = self.run.outcome_niche.champion

    def result(self) -> dict[str, Any]:
        champion, other = self.run.outcome_niche.champion, self._other_engine
        segments = len(getattr(champion, "body", self._scenery.phenotype))
        playable = find_spec(other) and segments <= MOST_SEGMENTS[other]
        return {
            "unseen_fitness": self._mean(champion),
            "other_engine_fitness": self._mean(champion, engine=other) if playable else None,
            "fine_step_fitness": self._mean(champion, time_step=FINE_STEP),
            "first_unseen_fitness": None if self._first is None else self._mean(self._first),
            "segments": segments if hasattr(champion, "body") else None,
        }

    def get_state(self) -> dict[str, Any] | None:
        return agent_to_data(self._first) if getattr(self._first, "kind", "") in AGENTS else None

    def set_state(self, state: dict[str, Any] | None) -> None:
        self._first = state and agent_from_data(state["kind"], state["agent"])

    def _mean(self, agent: Any, **options: Any) -> float:
        scores = []
        for trial in range(self._seeds):
            twin = agent
            if not self._scenery.seeded and isinstance(agent, Creature):
                twin = Creature(agent.genome, nudged(agent.body, trial), agent.kinds)
            elif not self._scenery.seeded:
                options["body"] = nudged(self._scenery.phenotype, trial)
            evaluator = self.run.evaluator(self._task, **options)
            seed = self.run.test_seed + trial * len(evaluator.arenas)
            scores.append(evaluator.evaluate([twin], seed).fitness[0])
        return float(np.mean(scores))


def nudged(body: Body, seed: int) -> Body:
    """The body with its edges changed by up to a millionth, which sends a chaotic gait astray."""
    changes = np.random.default_rng(seed).uniform(-_NUDGE, _NUDGE, body.sizes.shape)
    return dataclasses.replace(body, sizes=body.sizes * (1 + changes))
