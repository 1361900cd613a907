"""Which of a champion's parts serve the old task, the new one, or both."""

from collections.abc import Sequence
from itertools import islice
from typing import NamedTuple

import numpy as np

from exapt_envs.spaces import Floats
from exapt_evolve.champions import Champion, make_evaluator
from exapt_evolve.study.schema import TaskSpec

MATTERS = 0.05  # a part serves a task if losing it costs more than this share of the fitness
MAX_PARTS = 1000
ROLES = ("neither", "old only", "new only", "both")


class Knockouts(NamedTuple):
    """Each array has a column for the old task and one for the new."""

    parts: list[str]
    intact: Floats  # (2,) the whole champion's fitness
    without: Floats  # (parts, 2)
    losses: Floats  # (parts, 2) as a share of `intact`, from -1 to 1; below 0 is an improvement

    @property
    def roles(self) -> list[str]:
        return [ROLES[old + 2 * new] for old, new in (self.losses > MATTERS).tolist()]


def knock_out(champion: Champion, old: TaskSpec, new: TaskSpec, episodes: int = 1) -> Knockouts:
    """Remove each of the agent's `parts()` in turn. All of them meet the same episodes."""
    if not hasattr(champion.policy, "parts"):
        raise ValueError(f"a {champion.kind} agent has no parts() to knock out")
    parts = list(islice(champion.policy.parts(), MAX_PARTS))
    agents = [champion.policy, *(agent for _, agent in parts)]
    played = [_play(agents, task, champion.seed, episodes) for task in (old, new)]
    fitness, scores = np.transpose(played, (1, 2, 0))
    with np.errstate(all="ignore"):
        losses = np.nan_to_num((scores[0] - scores[1:]) / np.abs(scores[0])).clip(-1, 1)
    return Knockouts([label for label, _ in parts], fitness[0], fitness[1:], losses)


def _play(agents: Sequence[object], task: TaskSpec, seed: int, episodes: int) -> Floats:
    evaluator = make_evaluator(task)
    seeds = (seed + n * len(evaluator.arenas) for n in range(episodes))
    results = [evaluator.evaluate(agents, each) for each in seeds]
    return np.mean([(each.fitness, each.score) for each in results], 0)
