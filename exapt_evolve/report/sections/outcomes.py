"""How the runs ended."""

from collections import Counter
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from exapt_evolve.analysis.arms import Arm
from exapt_evolve.analysis.estimates import finite, typical
from exapt_evolve.report.blocks import Blocks, Table, centre_word
from exapt_evolve.report.charts import COLOURS, INK, Sheet, label, short, use_logarithms
from exapt_evolve.report.subject import Panel, Subject, sheet_for

MOST_DOTS = 200  # for one arm
_SUMMARISED = ("arm", "seed", "fitness", "test_fitness", "evaluations", "steps")


def outcomes(subject: Subject) -> Blocks:
    tallest = max(len(panel.arms) for panel in subject.panels)
    sheet = sheet_for(subject.panels, height=0.9 + 0.33 * tallest)
    for axes, panel in zip(sheet.axes, subject.panels, strict=False):
        _distributions(axes, panel)
    caption = (
        "Each dot is a run. A box spans the middle half of an arm's runs, split at the median."
    )
    yield sheet.chart("outcomes", caption)
    yield Table(
        "arms",
        "Outcomes, with 95% intervals, and the mean budget of a run. Held out is the mean fitness "
        "on seeds that evolution never met.",
        ("arm", "runs", "mean", "median", "held out", "evaluations", "steps"),
        [_summary(arm) for arm in subject.arms],
    )
    yield Table(
        "columns",
        "Everything else in results.csv: means with 95% intervals, or counts of each value.",
        ("arm", "column", "runs with a value", "mean", "counts"),
        [row for arm in subject.arms for row in _other_columns(arm)],
        folded=True,
    )


def _distributions(axes: Axes, panel: Panel) -> None:
    samples = [finite(arm.outcomes) for arm in panel.arms]
    jitter = np.random.default_rng(0)
    for place, (arm, values) in enumerate(zip(panel.arms, samples, strict=True)):
        colour, shown = panel.pens[arm].colour, values[:MOST_DOTS]
        heights = place + jitter.uniform(-0.2, 0.2, len(shown))
        axes.plot(shown, heights, "o", color=colour, alpha=0.6, markersize=4.5, markeredgewidth=0)
        if len(values) > 1:
            low, middle, high = np.quantile(values, [0.25, 0.5, 0.75])
            axes.fill_between([low, high], place - 0.33, place + 0.33, color=colour, alpha=0.16)
            axes.plot([middle] * 2, [place - 0.33, place + 0.33], color=INK, solid_capstyle="butt")
    if panel.family.robust:
        use_logarithms(axes, np.concatenate(samples), "x")
    axes.set_yticks(range(len(samples)), [short(arm.label) for arm in panel.arms])
    axes.set_ylim(len(samples) - 0.5, -0.5)
    axes.grid(False, axis="y")
    first = panel.family.first
    label(axes, f"{first.measure} ({'higher' if first.maximise else 'lower'} is better)")


def _summary(arm: Arm) -> list[Any]:
    estimates = (
        typical(arm.outcomes),
        typical(arm.outcomes, True),
        typical(arm.column("test_fitness")),
    )
    budget = (arm.column(name).mean() for name in ("evaluations", "steps"))
    return [arm.label, len(arm.runs), *estimates, *budget]


def _other_columns(arm: Arm) -> list[list[Any]]:
    results = [run.record["row"] for run in arm.runs]
    rows = []
    for name in dict.fromkeys(name for row in results for name in row if name not in _SUMMARISED):
        values = [row[name] for row in results if row.get(name) is not None]
        if all(isinstance(value, int | float) for value in values):
            rows.append([arm.label, name, len(values), typical(values), ""])
        else:
            commonest = Counter(map(str, values)).most_common(8)
            counts = ", ".join(f"{short(value, 40)}: {count}" for value, count in commonest)
            rows.append([arm.label, name, len(values), None, counts])
    return rows


def preadaptation(subject: Subject) -> Blocks:
    """For families whose arms start on one task, and leave it at three or more different times."""
    sweeps = []
    for family in subject.families:
        lengths = {arm: _preadapted_for(arm) for arm in family.arms if _is_plain(arm)}
        firsts = {arm.stages[0].task for arm in lengths if lengths[arm]}
        if len(firsts) == 1 and len(set(lengths.values())) >= 3:
            sweeps.append((family, sorted(lengths.items(), key=lambda item: item[1])))
    if not sweeps:
        return
    sheet = Sheet([family.title for family, _ in sweeps])
    for axes, (family, sweep) in zip(sheet.axes, sweeps, strict=False):
        for folder, colour in zip(subject.folders, COLOURS, strict=False):
            own = [(arm, length) for arm, length in sweep if arm.folder is folder]
            if own:
                value, low, high = np.array(
                    [typical(arm.outcomes, family.robust) for arm, _ in own]
                ).T
                places, margins = [length for _, length in own], np.abs([value - low, high - value])
                name = short(own[0][0].label.removesuffix(f": {own[0][0].name}"))
                axes.errorbar(
                    places, value, margins, marker="o", capsize=3, color=colour, label=name
                )
        if len(subject.folders) > 1:
            axes.legend(loc="upper left", bbox_to_anchor=(1, 1))
        if family.robust:
            use_logarithms(axes, [typical(arm.outcomes, True).value for arm, _ in sweep])
        label(
            axes,
            "generations before the last task",
            f"{centre_word(family.robust)} {family.first.measure}",
        )
    caption = "Each point is an arm's outcome with its 95% interval, at its mean time of switching."
    yield sheet.chart("preadaptation", caption)


def _is_plain(arm: Arm) -> bool:
    stages = arm.stages
    return all(s.task and s.selection == "fitness" and not s.fresh_start for s in stages)


def _preadapted_for(arm: Arm) -> float:
    others = (
        stage["last_generation"] - stage["first_generation"] + 1
        for run in arm.runs
        for stage in run.record["stages"]
        if stage["tasks"][arm.niche] != arm.task
    )
    return float(sum(others) / len(arm.runs))
