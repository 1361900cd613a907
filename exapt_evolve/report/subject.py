"""What a report is about, with the findings that several sections share."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes

from exapt_evolve.analysis.arms import Arm, Family, families, load_arms
from exapt_evolve.analysis.curves import curve, needs_medians
from exapt_evolve.analysis.verdicts import Contest, Verdict, decide
from exapt_evolve.report.charts import Pen, Sheet, draw_curves, label, legend, mark_switch, pens
from exapt_evolve.storage.folder import StudyFolder

MOST_LINES = 12  # in one panel


class Comparison(NamedTuple):
    arm: Arm
    against: Arm
    verdict: Verdict


@dataclass(eq=False)
class Panel:
    """Arms of one family, few enough to draw together."""

    family: Family
    arms: list[Arm]

    @cached_property
    def pens(self) -> dict[Arm, Pen]:
        led = any(arm.control is self.arms[0] for arm in self.arms)
        return dict(zip(self.arms, pens(len(self.arms), led), strict=True))

    @cached_property
    def robust(self) -> bool:
        """Whether its learning curves call for medians."""
        histories = [history for arm in self.arms for history in arm.histories()]
        return self.family.robust or needs_medians(histories, "outcome")

    def draw(self, axes: Axes, arms: Sequence[Arm], column: str, robust: bool, axis: str) -> None:
        """A column of these arms' histories, with their switches marked."""
        lines = [curve(arm.histories(), column, robust, axis) for arm in arms]
        draw_curves(axes, lines, [self.pens[arm] for arm in arms], robust)
        for arm in arms:
            for generation in arm.switches:
                places = [np.interp(generation, h["generation"], h[axis]) for h in arm.histories()]
                mark_switch(axes, float(np.median(places)), self.pens[arm])

    def title(self, topic: str) -> str:
        return f"{self.family.title}: {topic}" if self.family.title else topic

    def finish(self, axes: Axes, x: str, y: str, arms: Sequence[Arm] | None = None) -> None:
        arms = self.arms if arms is None else arms
        label(axes, x, y)
        legend(axes, [arm.label for arm in arms], [self.pens[arm] for arm in arms])


@dataclass(eq=False)
class Subject:
    folders: Sequence[StudyFolder]
    threshold: float | None = None
    champions: bool = True

    @cached_property
    def arms(self) -> list[Arm]:
        return load_arms(self.folders)

    @cached_property
    def families(self) -> list[Family]:
        return families(self.arms)

    @cached_property
    def robust(self) -> dict[Arm, bool]:
        return {arm: family.robust for family in self.families for arm in family.arms}

    @cached_property
    def panels(self) -> list[Panel]:
        return [Panel(family, arms) for family in self.families for arms in _batches(family.arms)]

    @cached_property
    def comparisons(self) -> list[Comparison]:
        pairs = [
            (arm, other)
            for arm in self.arms
            for other in [arm.control, *arm.rivals]
            if other and other.measure == arm.measure
        ]
        verdicts = decide([Contest(a.outcomes, b.outcomes, a.maximise) for a, b in pairs])
        return [Comparison(*pair, verdict) for pair, verdict in zip(pairs, verdicts, strict=True)]


def sheet_for(panels: Sequence[Panel], height: float = 3.3) -> Sheet:
    """A crowded panel gets the whole width."""
    across = 1 if max(len(panel.arms) for panel in panels) > MOST_LINES // 2 else 2
    return Sheet([panel.family.title for panel in panels], height, across)


def _batches(arms: list[Arm]) -> Iterator[list[Arm]]:
    """Too many are split by folder, and then into batches that repeat the first: the control."""
    groups: dict[StudyFolder | None, list[Arm]] = {}
    for arm in arms:
        groups.setdefault(arm.folder if len(arms) > MOST_LINES else None, []).append(arm)
    for first, *rest in groups.values():
        for start in range(0, max(1, len(rest)), MOST_LINES - 1):
            yield [first, *rest[start : start + MOST_LINES - 1]]
