"""The conditions that all the agents of a generation meet."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from exapt_envs.spaces import Floats


class Cutoffs(NamedTuple):
    """Early termination: an episode stops at a mark where its score is below the floor."""

    marks: Floats  # (marks,) int64 step counts, ascending
    floors: Floats  # (marks,) higher-is-better scores
    scores: Floats  # (agents, marks), filled in with the scores at each mark reached


def no_cutoffs(agents: int) -> Cutoffs:
    return Cutoffs(np.empty(0, np.int64), np.empty(0), np.empty((agents, 0)))


@dataclass(slots=True)
class Trial:
    """One episode for each agent.

    A population can play a trial faster than its agents would one by one, by offering
    `play(task, trial)`. That returns `task.new_outcomes(len(population))`, filled exactly as the
    episodes would fill it, or None for a task that it has no shortcut for. Under early
    termination it is asked only if its `obeys_cutoffs` is true.
    """

    seed: int
    threads: int = 1
    cutoffs: Cutoffs | None = None
