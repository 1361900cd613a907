"""How the runs got there."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes

from exapt_evolve.analysis.arms import Arm, Family
from exapt_evolve.analysis.curves import Curve, arrivals, lead, peak
from exapt_evolve.analysis.estimates import finite
from exapt_evolve.report.blocks import Blocks, Table, centre_word, number
from exapt_evolve.report.charts import FAINT, Sheet, draw_curves, label, mark
from exapt_evolve.report.subject import Panel, Subject, sheet_for


def curves(subject: Subject) -> Blocks:
    sheet = sheet_for(subject.panels)
    for axes, panel in zip(sheet.axes, subject.panels, strict=False):
        panel.finish(axes, "generation", _learning(axes, panel, "generation"))
    yield sheet.chart(
        "curves",
        "Each generation's best individual on the task that its arm is judged by, with 95% bands. "
        "A triangle marks a switch of task. Before it, a line appears only if that task is a "
        "probe.",
    )
    sheet = Sheet([title for panel in subject.panels for title in (panel.family.title, "")], 2.9)
    for left, right, panel in zip(sheet.axes[::2], sheet.axes[1::2], subject.panels, strict=False):
        _learning(right, panel, "steps")
        label(left, "evaluations", _learning(left, panel, "evaluations"))
        panel.finish(right, "environment steps", "")
    yield sheet.chart("curves-by-budget", "The same, against all that a run had spent.")


def _learning(axes: Axes, panel: Panel, axis: str) -> str:
    """Gives the name of what it drew."""
    panel.draw(axes, panel.arms, "outcome", panel.robust, axis)
    return f"{centre_word(panel.robust)} {panel.family.first.measure}"


def leads(subject: Subject) -> Blocks:
    found: dict[Arm, Curve] = {}
    rows = []
    for panel in subject.panels:
        for arm in panel.arms:
            if arm.control and arm.control.measure == arm.measure:
                line = lead(arm, arm.control, panel.robust)
                if top := peak(line):
                    found[arm] = line
                    rows.append(
                        [arm.label, arm.control.label, centre_word(panel.robust), *top[::-1]]
                    )
    panels = [panel for panel in subject.panels if found.keys() & panel.arms]
    if not panels:
        return
    sheet = sheet_for(panels)
    for axes, panel in zip(sheet.axes, panels, strict=False):
        arms = [arm for arm in panel.arms if arm in found]
        axes.axhline(0, color=FAINT, linewidth=1)
        draw_curves(axes, [found[a] for a in arms], [panel.pens[a] for a in arms], robust=False)
        for arm in arms:
            if top := peak(found[arm]):
                mark(axes, top[0], top[1].value, panel.pens[arm])
        measure = f"{centre_word(panel.robust)} {panel.family.first.measure}"
        panel.finish(axes, "generation", f"lead in {measure}", arms)
    caption = "Above 0, an arm is ahead of its control. Bands are 95%, and a dot marks each peak."
    yield sheet.chart("lead", caption)
    caption = "Each arm's greatest lead. A peak is picked after the fact, so it flatters the arm."
    yield Table(
        "peak-lead", caption, ("arm", "against", "centre", "peak lead", "at generation"), rows
    )


def thresholds(subject: Subject) -> Blocks:
    levels = {family: _level(subject, family) for family in subject.families}
    panels = [panel for panel in subject.panels if np.isfinite(levels[panel.family])]
    if not panels:
        return
    sheet = sheet_for(panels, height=2.9)
    for axes, panel in zip(sheet.axes, panels, strict=False):
        level = levels[panel.family]
        for arm, pen in panel.pens.items():
            times, shares = arrivals(arm, level).share_by_time()
            end = max(history["generation"][-1] for history in arm.histories())
            steps = np.append(times, end), 100 * np.append(shares, shares[-1])
            axes.step(*steps, where="post", color=pen.colour, linestyle=pen.dashes)
        axes.set_ylim(-3, 103)
        panel.finish(axes, "generation", f"% of runs that have reached {number(level)}")
    yield sheet.chart(
        "threshold",
        "Kaplan-Meier curves, in which a run that never gets there counts until it ends. The "
        "threshold is --threshold, or the study's target if any run met it, or else the first "
        "arm's median outcome.",
    )
    yield Table(
        "threshold",
        "The medians count every run, and are missing where fewer than half got there. The "
        "log-rank p compares generations with the control's, and is not corrected.",
        ("arm", "threshold", "reached", "never", "median generation", "median evaluations", "p"),
        [_times(arm, levels[family]) for family in subject.families for arm in family.arms],
    )


def _level(subject: Subject, family: Family) -> float:
    if subject.threshold is not None:
        return subject.threshold
    target = family.first.study.outcome.target
    if target is not None and any(arrivals(arm, target).reached.any() for arm in family.arms):
        return target
    outcomes = finite(family.first.outcomes)
    return float(np.median(outcomes)) if len(outcomes) else np.nan


def _times(arm: Arm, level: float) -> list[Any]:
    mine = arrivals(arm, level)
    p = mine.p_against(arrivals(arm.control, level)) if arm.control else None
    counts = int(mine.reached.sum()), int((~mine.reached).sum())
    return [arm.label, level, *counts, mine.median, arrivals(arm, level, "evaluations").median, p]
