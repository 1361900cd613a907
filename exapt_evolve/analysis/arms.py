"""The finished runs of one or more study folders, as arms that can be compared."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from exapt_envs.spaces import Floats
from exapt_evolve.analysis.estimates import finite, spans_magnitudes
from exapt_evolve.storage.folder import RunFolder, StudyFolder
from exapt_evolve.study.resolving import CONTROLS
from exapt_evolve.study.schema import Route, Stage, Study

History = dict[str, Floats]
BUDGET_TOLERANCE = 0.02
MOST_ROWS = 1000  # a longer history is thinned, but keeps its tests and its stages' ends


@dataclass(eq=False)
class FinishedRun:
    folder: RunFolder
    record: dict[str, Any]

    @cached_property
    def histories(self) -> dict[str, History]:
        """The numeric columns of each niche's history."""
        table = self.folder.history()
        numbers = {name: values for name, values in table.items() if values.dtype.kind == "f"}
        found = {}
        for niche in self.record["stages"][0]["tasks"]:
            rows = np.flatnonzero(table["niche"] == niche)
            rows = rows[_worth_keeping(numbers, rows)] if len(rows) > MOST_ROWS else rows
            found[niche] = {name: values[rows] for name, values in numbers.items()}
        return found

    @property
    def switches(self) -> list[int]:
        """The first generation of each stage but the first."""
        return [stage["first_generation"] for stage in self.record["stages"][1:]]


def _worth_keeping(columns: History, rows: Floats) -> Floats:
    keep = np.zeros(len(rows), bool)
    keep[:: len(rows) // MOST_ROWS + 1] = keep[-1] = True
    ends = np.flatnonzero(np.diff(columns["stage"][rows]))
    keep[ends] = keep[ends + 1] = True
    for name, values in columns.items():
        if name.startswith("test_") and (tested := np.isfinite(values[rows])).sum() <= MOST_ROWS:
            keep |= tested
    return keep


@dataclass(eq=False)
class Arm:
    """An arm that has at least one finished run."""

    label: str  # its name, after its folder's if there are several folders
    name: str
    folder: StudyFolder
    runs: list[FinishedRun]
    control: "Arm | None" = None
    rivals: list["Arm"] = field(default_factory=list)  # the others that it is tested against

    @property
    def study(self) -> Study:
        return self.folder.stored

    @property
    def stages(self) -> list[Stage]:
        return self.study.arms[self.name].stages

    @property
    def routes(self) -> list[Route]:
        return self.study.arms[self.name].routes

    @property
    def niches(self) -> list[str]:
        return list(self.stages[0].tasks)

    @property
    def niche(self) -> str:
        return self.study.outcome_niche(self.name)

    @property
    def task(self) -> str:
        """The name of the task that it is judged by."""
        return self.study.outcome_task(self.name)

    @property
    def measure(self) -> str:
        return str(self.runs[0].record["outcome"]["name"])

    @property
    def maximise(self) -> bool:
        return bool(self.runs[0].record["outcome"]["maximise"])

    @property
    def task_measures(self) -> dict[str, dict[str, Any]]:
        return dict(self.runs[0].record["measures"])

    @cached_property
    def outcomes(self) -> Floats:
        return self.column("fitness")

    @cached_property
    def stalled(self) -> bool:
        """Whether every run ended alike, with nobody viable."""
        alike = len(np.unique(finite(self.outcomes))) <= 1  # if not, no history need be read
        return alike and all(run.histories[self.niche]["viable"][-1] == 0 for run in self.runs)

    @cached_property
    def switches(self) -> list[float]:
        """The median first generation of each later stage, among the runs that played it."""
        starts: dict[int, list[int]] = {}
        for run in self.runs:
            for stage in run.record["stages"][1:]:
                starts.setdefault(stage["stage"], []).append(stage["first_generation"])
        return [float(np.median(starts[stage])) for stage in sorted(starts)]

    @property
    def median_run(self) -> FinishedRun:
        """The one to show: neither the luckiest nor the worst."""
        scores = np.nan_to_num(self.outcomes if self.maximise else -self.outcomes, nan=-np.inf)
        return self.runs[np.argsort(scores, kind="stable")[len(scores) // 2]]

    def column(self, name: str) -> Floats:
        """A column of results.csv, with NaN for an empty cell."""
        return np.array([run.record["row"].get(name) for run in self.runs], np.float64)

    def histories(self, niche: str | None = None) -> list[History]:
        return [run.histories[niche or self.niche] for run in self.runs]

    def niche_label(self, niche: str) -> str:
        return f"{self.label} / {niche}" if len(self.niches) > 1 else self.label

    def unequal_budget(self, other: "Arm") -> tuple[float, float] | None:
        """How many times the other's evaluations and steps it had, or None at equal budget."""
        evaluations, steps = (
            self.column(name).mean() / max(other.column(name).mean(), 1)
            for name in ("evaluations", "steps")
        )
        # Steps also vary with how agents behave, so they are the budget only where a study says so.
        ratio = steps if any(stage.steps for stage in self.stages) else evaluations
        return None if abs(ratio - 1) <= BUDGET_TOLERANCE else (evaluations, steps)

    def judged_like(self, other: "Arm") -> bool:
        mine, theirs = (arm.study.task_in(arm.name, arm.task) for arm in (self, other))
        same = ("id", "options", "cases", "combine")
        return self.measure == other.measure and all(
            getattr(mine, key) == getattr(theirs, key) for key in same
        )


@dataclass(eq=False)
class Family:
    """Arms that share a control, or failing that a measure, and so share a chart."""

    arms: list[Arm]
    title: str = ""

    @cached_property
    def robust(self) -> bool:
        """Whether the outcomes call for medians and a logarithmic axis."""
        return spans_magnitudes(np.concatenate([arm.outcomes for arm in self.arms]))

    @property
    def first(self) -> Arm:
        return self.arms[0]


def load_arms(folders: Sequence[StudyFolder]) -> list[Arm]:
    by_folder = [
        dict(_arms_of(folder, f"{prefix}: " if len(folders) > 1 else ""))
        for folder, prefix in zip(folders, _short_names(folders), strict=True)
    ]
    for arms in by_folder:
        for name, arm in arms.items():
            arm.control = arms.get(arm.study.control_of(name) or "")
            variants = (arms.get(f"{name}-{kind}") for kind in CONTROLS)
            arm.rivals = [other for other in variants if other and other is not arm.control]
            if arms is not by_folder[0]:
                alike = [other for other in by_folder[0].values() if arm.judged_like(other)]
                namesakes = [other for other in alike if other.name == name]
                arm.rivals += namesakes or ([] if arm.control else alike[:1])
    return [arm for arms in by_folder for arm in arms.values()]


def stalled_warning(arms: Sequence[Arm]) -> str:
    labels = ", ".join(arm.label for arm in arms if arm.stalled)
    return labels and (
        f"{labels}: every run ended with nobody viable, so there was nothing to select. The "
        "world's page in the manual says what its tasks require."
    )


def _arms_of(folder: StudyFolder, prefix: str) -> Iterator[tuple[str, Arm]]:
    for name in folder.stored.arms:
        places = (folder.run(name, seed) for seed in folder.stored.seeds)
        if runs := [FinishedRun(place, record) for place in places if (record := place.record())]:
            yield name, Arm(prefix + name, name, folder, runs)


def _short_names(folders: Sequence[StudyFolder]) -> list[str]:
    """The fewest last parts of their paths that tell the folders apart."""
    paths = [folder.path.resolve().parts for folder in folders]
    for length in range(1, max(map(len, paths)) + 1):
        names = [Path(*parts[-length:]).as_posix() for parts in paths]
        if len(set(names)) == len(names):
            return names
    raise ValueError("the same folder is named twice")


def _shared_start(labels: list[str]) -> str:
    """The words that all of them start with, or else the first."""
    starts = [labels[0][: gap.start()] for gap in re.finditer(r"[-_ ]", labels[0])]
    shared = [start for start in starts if all(label.startswith(start) for label in labels)]
    return shared[-1] if shared and len(labels) > 1 else labels[0]


def families(arms: Sequence[Arm]) -> list[Family]:
    controls = {arm.control for arm in arms}
    groups: dict[Any, list[Arm]] = {}
    for arm in arms:
        head = arm.control or arm
        if arm.control or arm in controls:
            # A namesake in another folder shares the chart.
            twins = (a for a in arms if a.name == head.name and a.judged_like(head))
            key: Any = next(twins, head), arm.measure
        else:
            judges = (k for k, group in groups.items() if arm.judged_like(group[0]))
            key = next(judges, (arm.study.tasks[arm.task].id, arm.measure))
        groups.setdefault(key, []).append(arm)
    found = [
        Family(sorted(group, key=lambda arm: arm not in controls)) for group in groups.values()
    ]
    for family in found if len(found) > 1 else ():
        family.title = _shared_start([arm.label for arm in family.arms])
    if len({family.title for family in found}) < len(found):
        for family in found:
            family.title = family.first.label
    return found
