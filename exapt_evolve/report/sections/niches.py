"""Arms with several niches: who lived where, who moved, and the family tree."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes

from exapt_evolve.analysis.arms import Arm
from exapt_evolve.analysis.curves import curve, needs_medians
from exapt_evolve.analysis.estimates import finite, typical
from exapt_evolve.analysis.shifts import shifts
from exapt_evolve.report.blocks import Blocks, Table, centre_word
from exapt_evolve.report.charts import (
    Sheet,
    draw_curves,
    label,
    legend,
    pens,
    short,
    use_logarithms,
)
from exapt_evolve.report.subject import Subject


def niches(subject: Subject) -> Blocks:
    arms = [arm for arm in subject.arms if len(arm.niches) > 1 or _some_inviable(arm)]
    if arms:
        sheet = Sheet([arm.label for arm in arms], height=2.9)
        for axes, arm in zip(sheet.axes, arms, strict=False):
            _draw_viable(axes, arm)
        yield sheet.chart("viable", "How many individuals may breed: means with 95% bands.")
    if places := [(arm, niche) for arm in arms for niche in arm.niches if len(arm.niches) > 1]:
        sheet = Sheet(
            [arm.niche_label(niche) for arm, niche in places],
            height=2.3,
            across=3 if len(places) > 4 else 2,
        )
        for axes, (arm, niche) in zip(sheet.axes, places, strict=False):
            _draw_fitness(axes, arm, niche)
        yield sheet.chart("niche-fitness", "Each niche's best on its own task, with 95% bands.")
    arms = [arm for arm in arms if arm.routes]
    if not arms:
        return
    sheet = Sheet([arm.label for arm in arms], height=2.9)
    for axes, arm in zip(sheet.axes, arms, strict=False):
        _draw_migrations(axes, arm)
    yield sheet.chart("migrations", "The mean number of migrants that have settled, by route.")
    yield Table(
        "migrations",
        "Migrants in a run, with 95% intervals.",
        ("arm", "from", "to", "runs that used it", "mean migrants"),
        [_traffic(arm, *route) for arm in arms for route in _routes(arm)],
    )
    sheet = Sheet([arm.label for arm in arms], height=1 + 0.55 * max(len(a.niches) for a in arms))
    for axes, arm in zip(sheet.axes, arms, strict=False):
        _draw_cladogram(axes, arm)
    yield sheet.chart(
        "cladogram",
        "Each niche branches from the one that sent it the most migrants. E marks the exaptation, "
        "at the median generation of its first viable individual; the pale bar spans the middle "
        "half of the runs that seeded it. Secondary adaptation follows.",
    )


def _routes(arm: Arm) -> list[tuple[str, str]]:
    return [(route.source, route.to) for route in arm.routes]


def _some_inviable(arm: Arm) -> bool:
    size = arm.study.arms[arm.name].population or arm.study.population or 0
    counts = np.concatenate([history["viable"] for history in arm.histories()])
    steady = 0 < counts.min() == counts.max()  # as from a method that asks for few agents at once
    return bool(counts.mean() < 0.9 * size and not steady)


def _draw_viable(axes: Axes, arm: Arm) -> None:
    names = arm.niches
    lines = [curve(arm.histories(name), "viable", robust=False) for name in names]
    draw_curves(axes, lines, pens(len(names)), robust=False)
    label(axes, "generation", "viable individuals")
    if len(names) > 1:
        legend(axes, names, pens(len(names)))


def _draw_fitness(axes: Axes, arm: Arm, niche: str) -> None:
    histories, pen = arm.histories(niche), pens(len(arm.niches))[arm.niches.index(niche)]
    robust = needs_medians(histories, "fitness")
    draw_curves(axes, [curve(histories, "fitness", robust)], [pen], robust)
    measure = arm.task_measures[arm.stages[-1].tasks[niche]]["name"]
    label(axes, "generation", f"{centre_word(robust)} {measure}")


def _draw_migrations(axes: Axes, arm: Arm) -> None:
    routes = _routes(arm)
    lines = [curve(arm.histories(to), f"migrants_from_{source}", False) for source, to in routes]
    for line, pen in zip(lines, pens(len(routes)), strict=True):
        axes.plot(line.places, line.band.value, color=pen.colour, linestyle=pen.dashes)
    totals = finite([line.band.value[-1] for line in lines])
    used = totals[totals > 0]
    if len(used) and used.max() > 30 * used.min():
        use_logarithms(axes, [0, 1, *used])
    label(axes, "generation", "migrants so far")
    legend(axes, [f"{source} to {to}" for source, to in routes], pens(len(routes)))


def _traffic(arm: Arm, source: str, to: str) -> list[Any]:
    counts = arm.column(f"migrants_{source}_{to}")
    return [arm.label, source, to, int((counts > 0).sum()), typical(counts)]


def _draw_cladogram(axes: Axes, arm: Arm) -> None:
    names = arm.niches
    parents = {shift.niche: shift.source for shift in shifts(arm) if shift.source != shift.niche}
    end = max(history["generation"][-1] for history in arm.histories())
    destinations, labels = {to for _, to in _routes(arm)}, []
    for row, (name, pen) in enumerate(zip(names, pens(len(names)), strict=True)):
        seeded = finite(arm.column(f"seeded_{name}")) if name in destinations else np.zeros(1)
        share = f"\n{len(seeded)} of {len(arm.runs)} runs" if name in destinations else ""
        labels.append(short(name, 20) + share)
        if not len(seeded):
            axes.text(end / 2, row, "never seeded", ha="center", va="center", style="italic")
            continue
        early, start, late = np.quantile(seeded, [0.25, 0.5, 0.75])
        axes.plot([start, end], [row, row], color=pen.colour, linewidth=3)
        if name in parents:
            axes.plot([start, start], [names.index(parents[name]), row], color=pen.colour)
            axes.fill_between([early, late], row - 0.14, row + 0.14, color=pen.colour, alpha=0.25)
            badge = {"boxstyle": "circle,pad=0.2", "facecolor": "white", "edgecolor": pen.colour}
            axes.text(start, row, "E", ha="center", va="center", weight="bold", bbox=badge)
    axes.set_yticks(range(len(names)), labels)
    axes.set(ylim=(len(names) - 0.5, -0.5), xlim=(-0.03 * end - 0.1, 1.02 * end + 0.1))
    axes.grid(False, axis="y")
    label(axes, "generation")
