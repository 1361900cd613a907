"""Whether one sample of runs did better than another, and how sure that is."""

import math
from collections.abc import Sequence
from typing import Any, Literal, NamedTuple

import numpy as np
import scipy

from exapt_envs.spaces import Floats
from exapt_evolve.analysis.estimates import Estimate, bootstrapped, finite

LEVEL = 0.05  # the chance of claiming any effect that is not there, among all the verdicts
POWER = 0.8  # the chance that the seeds asked for would settle it


class Contest(NamedTuple):
    arm: Any  # the outcome of each run
    control: Any
    maximise: bool = True


class Verdict(NamedTuple):
    word: Literal["helped", "hurt", "undecided"]
    p: float  # two-sided Mann-Whitney; NaN if a side has no runs
    corrected: float  # by Holm's method
    wins: float  # the chance that a run beats one of the control's, counting ties as half
    seeds: float  # for each arm, to settle an undecided one; NaN if that cannot be told


def decide(contests: Sequence[Contest]) -> list[Verdict]:
    """A verdict for each contest, corrected for there being several."""
    samples = [_scores(contest) for contest in contests]
    raw = np.array([mann_whitney(*pair) for pair in samples])
    corrected = holm(raw)
    open_questions = max(1, int(np.count_nonzero(corrected >= LEVEL)))
    verdicts = []
    for (arm, control), p, adjusted in zip(samples, raw.tolist(), corrected.tolist(), strict=True):
        wins = math.nan if math.isnan(p) else float(_share_won(arm, control))
        if adjusted < LEVEL:
            verdicts.append(
                Verdict("helped" if wins > 0.5 else "hurt", p, adjusted, wins, math.nan)
            )
        else:
            seeds = seeds_needed(arm, control, LEVEL / open_questions)
            verdicts.append(Verdict("undecided", p, adjusted, wins, seeds))
    return verdicts


def mann_whitney(arm: Floats, control: Floats) -> float:
    """The two-sided p value, which is NaN if a side has no runs."""
    if not (len(arm) and len(control)):
        return math.nan
    if len({*arm, *control}) == 1:
        return 1.0
    return float(scipy.stats.mannwhitneyu(arm, control).pvalue)


def holm(p_values: Floats) -> Floats:
    """Holm's step-down correction. A NaN stays one, and is not counted as a test."""
    order = np.argsort(p_values)[: np.isfinite(p_values).sum()]
    corrected = np.full(len(p_values), np.nan)
    corrected[order] = np.maximum.accumulate(p_values[order] * np.arange(len(order), 0, -1))
    return np.minimum(corrected, 1)


def superiority(contest: Contest) -> Estimate:
    """Vargha and Delaney's A, with a bootstrap interval."""
    return bootstrapped(*_scores(contest), _share_won)


def seeds_needed(arm: Floats, control: Floats, level: float = LEVEL) -> float:
    """Noether's sample size, allowing for ties, if the effect seen so far is the true one."""
    if min(len(arm), len(control)) < 2:
        return math.nan
    edge = float(_share_won(arm, control)) - 0.5
    if edge == 0:
        return math.inf
    pooled = np.concatenate([arm, control])
    untied = 1 - ((np.unique_counts(pooled).counts / len(pooled)) ** 3).sum()
    needed = untied * scipy.stats.norm.ppf([1 - level / 2, POWER]).sum() ** 2 / (6 * edge**2)
    return float(max(math.ceil(needed), min(len(arm), len(control)) + 1))


def _scores(contest: Contest) -> tuple[Floats, Floats]:
    sign = 1 if contest.maximise else -1
    return sign * finite(contest.arm), sign * finite(contest.control)


def _share_won(arm: Floats, control: Floats, axis: int = -1) -> Any:
    count, others = arm.shape[-1], control.shape[-1]
    ranks = scipy.stats.rankdata(np.concatenate([arm, control], -1), axis=-1)
    return (ranks[..., :count].mean(-1) - (count + 1) / 2) / others
