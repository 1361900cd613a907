"""The winners' ancestors at the switch."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes

from exapt_evolve.analysis.arms import Arm
from exapt_evolve.analysis.estimates import typical
from exapt_evolve.recorders.lineage import LINEAGE
from exapt_evolve.report.blocks import Blocks, Note, Table
from exapt_evolve.report.charts import COLOURS, FAINT, Sheet, label
from exapt_evolve.report.subject import Subject
from exapt_evolve.storage.files import read_json

MOST_DOTS = 600


def lineage(subject: Subject) -> Blocks:
    switching = [arm for arm in subject.arms if arm.switches]
    traced = {arm: found for arm in switching if len(found := _ancestors(arm))}
    if not any("ancestors" in arm.runs[0].record["row"] for arm in switching):
        if switching:
            yield Note(
                'Lineage was not recorded. To trace it, add "lineage" to the study\'s recorders.'
            )
        return
    columns = ("ancestors", "ancestor_old_rank", "ancestor_new_rank")
    yield Table(
        "lineage",
        "The individuals at the last switch from whom each run's winner descends. A rank is the "
        "share of that population that they beat, weighted by their part in the winner; 0.5 is "
        "chance.",
        ("arm", "ancestors", "rank on the old task", "rank on the new task"),
        [[arm.label, *(typical(arm.column(name)) for name in columns)] for arm in switching],
    )
    if not traced:
        return
    sheet = Sheet([arm.label for arm in traced], across=3)
    for axes, ancestors in zip(sheet.axes, traced.values(), strict=False):
        _draw_ranks(axes, ancestors)
    caption = "A dot is an ancestor, and its area is its part in its run's winner."
    yield sheet.chart("lineage", caption)
    yield Table(
        "ancestors",
        "Every ancestor, by its place in the population at the last switch.",
        ("arm", "seed", "individual", "share", "rank on the old task", "rank on the new task"),
        [[arm.label, *row] for arm, ancestors in traced.items() for row in ancestors],
        folded=True,
    )


def _ancestors(arm: Arm) -> list[tuple[Any, ...]]:
    rows = []
    for run in arm.runs:
        if (file := run.folder.path / LINEAGE).is_file():
            switch = read_json(file)["switches"][-1]
            columns = zip(switch["shares"], switch["old_ranks"], switch["new_ranks"], strict=True)
            rows += [(run.folder.seed, n, *values) for n, values in enumerate(columns) if values[0]]
    return rows


def _draw_ranks(axes: Axes, ancestors: list[tuple[Any, ...]]) -> None:
    shares, old, new = np.array(sorted((row[2:] for row in ancestors), reverse=True)[:MOST_DOTS]).T
    axes.axhline(0.5, color=FAINT, linewidth=0.8)
    axes.axvline(0.5, color=FAINT, linewidth=0.8)
    axes.scatter(old, new, 3 + 200 * shares, COLOURS[0], alpha=0.4, linewidths=0)
    axes.set(xlim=(-0.07, 1.07), ylim=(-0.07, 1.07), aspect="equal")
    label(axes, "rank on the old task", "rank on the new task")
