"""Did it help? And what should make the reader careful?"""

import math

import numpy as np

from exapt_evolve.analysis.arms import Arm, stalled_warning
from exapt_evolve.analysis.estimates import Estimate, finite, gain
from exapt_evolve.analysis.verdicts import LEVEL, POWER, Contest, superiority
from exapt_evolve.report.blocks import (
    Blocks,
    Finding,
    Note,
    Table,
    centre_word,
    counted,
    interval,
    number,
)
from exapt_evolve.report.subject import Comparison, Subject

COUNTLESS = 10_000  # seeds
_HEADINGS = (
    *("arm", "against", "verdict", "centre", "advantage", "chance of winning"),
    *("p", "Holm p", "seeds to settle"),
)


def verdicts(subject: Subject) -> Blocks:
    yield from _cautions(subject)
    rows = []
    for comparison in subject.comparisons:
        arm, against, verdict = comparison
        robust = subject.robust[arm]
        advantage = gain(arm.outcomes, against.outcomes, arm.maximise, robust)
        wins = superiority(Contest(arm.outcomes, against.outcomes, arm.maximise))
        parts = _effect(comparison, advantage, robust), _doubt(comparison), _budget(arm, against)
        yield Finding(arm.label, verdict.word, " ".join(filter(None, parts)))
        numbers = advantage, wins, verdict.p, verdict.corrected, verdict.seeds
        rows.append([arm.label, against.label, verdict.word, centre_word(robust), *numbers])
    if rows:
        caption = (
            "The verdicts in full. A verdict follows the two-sided Mann-Whitney test, corrected "
            f"by Holm's method for {counted(len(rows), 'comparison')}, at the {LEVEL:.0%} level. "
            "An advantage above 0 is better, whichever way the measure runs. Intervals are 95% "
            f"bootstrap intervals. The seeds to settle give {POWER:.0%} power if the effect seen "
            "so far is the true one."
        )
        yield Table("verdicts", caption, _HEADINGS, rows, folded=True)
    elif subject.arms:
        yield Note("There is no verdict, because no arm has a control with finished runs.")


def _cautions(subject: Subject) -> Blocks:
    for folder in subject.folders:
        done = sum(len(arm.runs) for arm in subject.arms if arm.folder is folder)
        planned = folder.stored.runs * len(folder.stored.arms)
        if done < planned:
            text = f"{folder.path} is unfinished: {done:,} of {counted(planned, 'run')} ended."
            advice = "Only those count here. Repeat its exapt run command to go on."
            yield Note(f"{text} {advice}", warning=True)
    if alone := [arm.label for arm in subject.arms if len(arm.runs) == 1]:
        which = "Every arm has" if len(alone) == len(subject.arms) else f"{', '.join(alone)}:"
        text = "only one seed, which gives no intervals and can settle nothing. Raise --runs."
        yield Note(f"{which} {text}", warning=True)
    if warning := stalled_warning(subject.arms):
        yield Note(warning, warning=True)
    for arm in subject.arms:
        if missing := int(np.isnan(arm.outcomes).sum()):
            text = f"{missing:,} of {counted(len(arm.runs), 'run')} ended with no finite fitness"
            yield Note(f"{arm.label}: {text}. Leaving them out may bias its verdict.", warning=True)


def _effect(comparison: Comparison, advantage: Estimate, robust: bool) -> str:
    arm, against, verdict = comparison
    if math.isnan(verdict.p):
        return f"It cannot be compared with {against.label}: one of them has no finite outcome."
    centre = np.median if robust else np.mean
    mine, theirs = (number(centre(finite(each.outcomes))) for each in (arm, against))
    worse = advantage.value < 0
    gap = Estimate(-advantage.value, -advantage.high, -advantage.low) if worse else advantage
    size = f"{'worse' if worse else 'better'} by {number(gap.value)}" if gap.value else "level"
    margin = f" (95% interval {interval(gap)})" if interval(gap) else ""
    text = (
        f"{centre_word(robust).capitalize()} {arm.measure} {mine}, against {theirs} for "
        f"{against.label}: {size}{margin}. It wins "
        f"{verdict.wins:.0%} of the pairings of their runs; corrected p = {verdict.corrected:.2g}."
    )
    if verdict.word != "undecided" and advantage.value * (verdict.wins - 0.5) < 0:
        text += " The verdict follows the pairings: a few extreme runs pull the other way."
    return text


def _doubt(comparison: Comparison) -> str:
    seeds = comparison.verdict.seeds
    stalled = comparison.arm.stalled and comparison.against.stalled  # no more runs would help
    if comparison.verdict.word != "undecided" or stalled:
        return ""
    if math.isnan(seeds):
        return "There are too few runs to tell how many would settle it."
    if len(np.unique(finite([*comparison.arm.outcomes, *comparison.against.outcomes]))) == 1:
        return "Every run of both ended alike, so longer runs may tell more than further seeds."
    if seeds > COUNTLESS:
        return f"So small a difference would take over {COUNTLESS:,} seeds an arm to settle."
    rounding = 10 ** max(0, math.floor(math.log10(seeds)) - 1)
    return f"About {math.ceil(seeds / rounding) * rounding:,} seeds an arm would settle it."


def _budget(arm: Arm, against: Arm) -> str:
    if not (ratios := arm.unequal_budget(against)):
        return ""
    return (
        f"The budgets differ: it had {ratios[0]:.2f} times the evaluations, "
        f"and {ratios[1]:.2f} times the steps."
    )
