"""What a change of task carried forward, and what it cost the old task."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from exapt_envs.spaces import Floats
from exapt_evolve.analysis.arms import Arm, FinishedRun, History
from exapt_evolve.analysis.curves import POINTS, sampled
from exapt_evolve.analysis.estimates import Estimate, finite, gain, spans_magnitudes, typical

KEPT_ENOUGH = 0.5  # of the gain on the old task, for an exaptation to count as cumulative


class Shift(NamedTuple):
    """A population's move from an old task to a new one, by a switch or by migration."""

    arm: Arm
    niche: str
    old: str
    new: str
    source: str  # the niche that it came from, which after a switch is its own
    stage: int  # the last in which it played the old task

    def moment(self, run: FinishedRun) -> float:
        """Its last generation on the old task, or its niche's first with a viable individual."""
        if self.source != self.niche:
            seeded = run.record["row"].get(f"seeded_{self.niche}")
            return np.nan if seeded is None else float(seeded)
        ends = [s["last_generation"] for s in run.record["stages"] if s["stage"] <= self.stage]
        return float(ends[-1])


def shifts(arm: Arm) -> list[Shift]:
    stages = arm.stages
    last = stages[-1].tasks
    found = {
        (niche, task): Shift(arm, niche, task, last[niche], niche, index)
        for index, stage in enumerate(stages)
        for niche, task in stage.tasks.items()
        if task != last[niche]
    }
    return [*found.values(), *_by_migration(arm, last, len(stages) - 1)]


def _by_migration(arm: Arm, tasks: dict[str, str], stage: int) -> Iterator[Shift]:
    """Each niche that began empty descends from the one that sent it the most migrants."""
    for niche in dict.fromkeys(route.to for route in arm.routes):
        sources = [route.source for route in arm.routes if route.to == niche]
        counts = [np.nansum(arm.column(f"migrants_{source}_{niche}")) for source in sources]
        if max(counts) > 0 and (arm.column(f"seeded_{niche}") > 0).any():
            source = sources[int(np.argmax(counts))]
            yield Shift(arm, niche, tasks[source], tasks[niche], source, stage)


def column_for(history: History, task: str) -> str | None:
    """Where a history follows its best individual on a task: a probe, or else held-out tests."""
    return next((name for name in (f"probe_{task}", f"test_{task}") if name in history), None)


class Forgetting(NamedTuple):
    """The best individual's fitness on the old task, in the runs that made the shift."""

    at_start: Estimate
    at_shift: Estimate
    at_end: Estimate
    change: Estimate  # from the shift to the end; below 0 is worse
    kept: float  # the share of the gain up to the shift that remains; NaN if none is clear
    robust: bool  # whether these are medians, with `kept` found from their logarithms

    @property
    def kind(self) -> str:
        if np.isnan(self.kept):
            return "no clear gain"
        return "cumulative" if self.kept >= KEPT_ENOUGH else "replacement"


def forgetting(shift: Shift) -> Forgetting | None:
    """None if the old task was not followed, or no run made the shift."""
    arm, rows = shift.arm, []
    column = column_for(arm.histories()[0], shift.old)
    # A migration falls between tests, but its source's own fitness is logged throughout.
    stayed = shift.source != shift.niche and arm.stages[-1].tasks[shift.source] == shift.old
    earlier = "fitness" if stayed else None
    for run in arm.runs:
        if column and np.isfinite(moment := shift.moment(run)):
            before = sampled(
                [run.histories[shift.source]], earlier or column, np.array([0, moment])
            )[0]
            rows.append([*before, run.histories[shift.niche][column][-1]])
    if not rows:
        return None
    values, maximise = np.array(rows), arm.task_measures[shift.old]["maximise"]
    robust = spans_magnitudes(values)
    start, middle, end = (typical(part, robust) for part in values.T)
    levels = np.array([start.value, middle.value, end.value])
    if robust:
        levels = np.log(np.maximum(levels, values[values > 0].min()))
    sign = 1 if maximise else -1
    learned, left = sign * (levels[1:] - levels[0])
    rise, change = (typical(step, robust) for step in sign * np.diff(values).T)
    doubtful = not learned > 0 or rise.low <= 0
    return Forgetting(start, middle, end, change, np.nan if doubtful else left / learned, robust)


class Transfer(NamedTuple):
    """An arm's advantage over its control, each counted from its arrival on the judged task."""

    on_arrival: Estimate
    overall: Estimate  # averaged over the `generations` after that
    generations: int


def forward_transfer(arm: Arm, control: Arm, robust: bool) -> Transfer | None:
    """None unless both play the task that they are judged by, and the arm comes to it later."""
    stays = [[_stay(each, run) for run in each.runs] for each in (arm, control)]
    played = [[stay for stay in each if stay] for each in stays]
    if not (all(played) and any(stay["arrival"] for stay in played[0])):
        return None
    length = int(min(np.median([stay["generation"][-1] for stay in each]) for each in played))
    places = np.linspace(0, length, min(length + 1, POINTS))
    mine, theirs = (sampled(each, "outcome", places) for each in played)
    return Transfer(
        gain(mine[:, 0], theirs[:, 0], arm.maximise, robust),
        gain(_averages(mine), _averages(theirs), arm.maximise, robust),
        length + 1,
    )


def _averages(samples: Floats) -> Floats:
    return np.array([known.mean() for row in samples if len(known := finite(row))])


def _stay(arm: Arm, run: FinishedRun) -> History | None:
    """A run's outcome from when it came to its judged task for good."""
    arrival = None
    for stage in run.record["stages"]:
        if stage["tasks"][arm.niche] != arm.task:
            arrival = None
        elif arrival is None:
            arrival = stage["first_generation"]
    if arrival is None:
        return None
    history = run.histories[arm.niche]
    rows = history["generation"] >= arrival
    generations = history["generation"][rows]
    return {
        "generation": generations - generations[0],
        "outcome": history["outcome"][rows],
        "arrival": arrival,
    }
