"""Which of a champion's parts serve the old task, the new one, or both."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from exapt_envs.spaces import Floats
from exapt_evolve.champions import Champion, make_evaluator
from exapt_evolve.evaluation import Evaluator
from exapt_evolve.evaluation.threads import usable_cores
from exapt_evolve.study.schema import TaskSpec

MATTERS = 0.05  # a part serves a task if losing it costs more than this share of the fitness
BUDGET = 250_000  # steps for one champion; past it come fewer episodes, and then fewer parts
ACTIONS_IN_A_STEP = 32  # a step with more counts as several, since a larger body simulates slower
FEWEST_PARTS, MOST_PARTS = 12, 1000
ROLES = ("neither", "old only", "new only", "both")


class Knockouts(NamedTuple):
    """Each array has a column for the old task and one for the new."""

    parts: list[str]  # those that were removed
    total: int  # how many parts there are
    intact: Floats  # (2,) the whole champion's fitness
    without: Floats  # (parts, 2)
    losses: Floats  # (parts, 2) as a share of the fitness, from -1 to 1; below 0 is a gain

    @property
    def roles(self) -> list[str]:
        return [ROLES[old + 2 * new] for old, new in (self.losses > MATTERS).tolist()]


def knock_out(
    champion: Champion,
    old: TaskSpec,
    new: TaskSpec,
    episodes: int = 3,
    old_best: float = 0.0,
    budget: float = BUDGET,
) -> Knockouts:
    """Remove each of the agent's `parts()` in turn. All of them meet the same episodes.

    Losses on the old task are shares of `old_best` if that is larger than the champion's own
    fitness there, so that a skill that has been forgotten is not credited to any part.
    """
    if not hasattr(champion.policy, "parts"):
        raise ValueError(f"a {champion.kind} agent has no parts() to knock out")
    evaluators = [make_evaluator(task, usable_cores()) for task in (old, new)]
    steps = sum(each.evaluate([champion.policy], champion.seed).total_steps for each in evaluators)
    space = getattr(champion.policy, "action_space", None)
    steps *= math.ceil(math.prod(getattr(space, "shape", ())) / ACTIONS_IN_A_STEP)
    affordable = int(min(budget / max(steps, 1), MOST_PARTS * episodes))
    every = list(champion.policy.parts())
    count = min(len(every), max(affordable, FEWEST_PARTS), MOST_PARTS)
    parts = [every[n * len(every) // count] for n in range(count)]
    episodes = max(1, min(episodes, affordable // (count + 1)))

    agents = [champion.policy, *(agent for _, agent in parts)]
    played = [_play(agents, each, champion.seed, episodes) for each in evaluators]
    fitness, scores = np.transpose(played, (1, 2, 0))
    with np.errstate(all="ignore"):
        losses = (scores[0] - scores[1:]) / np.fmax(np.abs(scores[0]), [abs(old_best), 0])
    labels = [label for label, _ in parts]
    return Knockouts(labels, len(every), fitness[0], fitness[1:], np.nan_to_num(losses).clip(-1, 1))


def _play(agents: Sequence[object], evaluator: Evaluator, seed: int, episodes: int) -> Floats:
    seeds = (seed + n * len(evaluator.arenas) for n in range(episodes))
    results = [evaluator.evaluate(agents, each) for each in seeds]
    return np.mean([(each.fitness, each.score) for each in results], 0)
