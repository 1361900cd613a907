"""Early termination against the previous generation's median (Graham 2008, section 7.1.1.4)."""

from typing import Any

import numpy as np

from exapt_envs.spaces import Floats
from exapt_evolve.evaluation import Cutoffs, Evaluator
from exapt_evolve.study.schema import EarlyTermination


class MedianCutoffs:
    """Each mark's floor is the median score there of the agents that reached it last time."""

    def __init__(self, settings: EarlyTermination, evaluator: Evaluator) -> None:
        self._after, self._generations = settings.after, 0
        self._marks = []
        for arena in evaluator.arenas:
            if arena.max_steps is None:
                raise ValueError(f"early termination needs a time limit, and {arena.id} has none")
            steps = [max(1, round(mark * arena.max_steps)) for mark in settings.marks]
            self._marks.append(np.unique(steps).astype(np.int64))
        self._scores = [np.empty((0, len(marks))) for marks in self._marks]

    def for_generation(self, agents: int) -> list[Cutoffs]:
        in_force = self._generations >= self._after
        self._generations += 1
        floors = [_medians(scores if in_force else scores[:0]) for scores in self._scores]
        self._scores = [np.full((agents, len(marks)), np.nan) for marks in self._marks]
        return list(map(Cutoffs, self._marks, floors, self._scores))

    def get_state(self) -> Any:
        return [self._generations, self._scores]

    def set_state(self, state: Any) -> None:
        self._generations, self._scores = state


def _medians(scores: Floats) -> Floats:
    reached = [column[np.isfinite(column)] for column in scores.T]
    return np.array([np.median(column) if column.size else -np.inf for column in reached])
