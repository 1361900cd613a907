"""Paths through the space of two tasks' fitness."""

from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes

from exapt_envs.spaces import Floats
from exapt_evolve.analysis.arms import Arm, History
from exapt_evolve.analysis.curves import band, sampled
from exapt_evolve.analysis.estimates import finite, spans_magnitudes
from exapt_evolve.analysis.shifts import Shift, column_for, forgetting, shifts
from exapt_evolve.report.blocks import Blocks
from exapt_evolve.report.charts import Pen, Sheet, label, legend, mark, pens, use_logarithms
from exapt_evolve.report.subject import MOST_LINES, Panel, Subject

CORNERS = 40  # of a path: with more, the noise between generations hides its course
_SOON = np.array([0, 0.15, 0.35, 0.65])  # extra corners, where a path turns sharply after a shift


class _Plane(NamedTuple):
    panel: Panel
    old: str
    new: str


class _Path(NamedTuple):
    name: str
    old: Floats  # (runs, corners)
    new: Floats
    turn: int | None  # the corner of the shift


def paths(subject: Subject) -> Blocks:
    planes = [plane for panel in subject.panels for plane in _planes(panel) if _travellers(plane)]
    if not planes:
        return
    sheet = Sheet([plane.panel.title(f"{plane.old} to {plane.new}") for plane in planes], 3.6)
    for axes, plane in zip(sheet.axes, planes, strict=False):
        _draw_plane(axes, plane)
    yield sheet.chart(
        "paths",
        "The mean path of the best individual, as in figures 5.1, 6.18 and 6.34 of Graham (2008); "
        "on a logarithmic axis the mean is geometric. Right and up are better. A circle marks the "
        "shift to the new task, and a square the end. A cumulative exaptation keeps at least half "
        "of its gain on the old task; a replacement gives it up.",
    )


def _planes(panel: Panel) -> list[_Plane]:
    """The axes are the study's probes if it has any to offer, and otherwise its own tasks."""
    pairs: dict[tuple[str, str], None] = {}
    for arm in panel.arms:
        probes = [(probe, arm.task) for probe in arm.study.probes if probe != arm.task]
        for shift in shifts(arm):
            pairs |= dict.fromkeys(probes or [(shift.old, shift.new)])
    return [_Plane(panel, *pair) for pair in pairs]


def _travellers(plane: _Plane) -> list[tuple[Arm, str]]:
    """The niches that were followed on both tasks, and have to do with either."""
    found = [
        (arm, niche)
        for arm in plane.panel.arms
        for niche, history in arm.runs[0].histories.items()
        if column_for(history, plane.old) and column_for(history, plane.new)
        if plane.old in arm.study.probes
        or any(stage.tasks[niche] in (plane.old, plane.new) for stage in arm.stages)
    ]
    return found[:MOST_LINES]


def _draw_plane(axes: Axes, plane: _Plane) -> None:
    travellers = _travellers(plane)
    niched = any(len(arm.niches) > 1 for arm, _ in travellers)
    chosen = pens(len(travellers)) if niched else [plane.panel.pens[arm] for arm, _ in travellers]
    found = [_path(arm, niche, plane) for arm, niche in travellers]
    across, wide = _means([path.old for path in found])
    up, tall = _means([path.new for path in found])
    for x, y, path, pen in zip(across, up, found, chosen, strict=True):
        _draw_path(axes, x, y, path.turn, pen)
    if wide:
        use_logarithms(axes, np.concatenate(across), "x")
    if tall:
        use_logarithms(axes, np.concatenate(up), "y")
    measures = travellers[0][0].task_measures
    names = {task: measures[task]["name"] for task in (plane.old, plane.new)}
    label(axes, *(name if name == task else f"{name}, on {task}" for task, name in names.items()))
    axes.xaxis.set_inverted(not measures[plane.old]["maximise"])
    axes.yaxis.set_inverted(not measures[plane.new]["maximise"])
    legend(axes, [path.name for path in found], chosen)


def _draw_path(axes: Axes, x: Floats, y: Floats, turn: int | None, pen: Pen) -> None:
    known = np.flatnonzero(np.isfinite(x + y))
    if len(known):
        axes.plot(x[known], y[known], color=pen.colour, linestyle=pen.dashes)
        mark(axes, x[known[-1]], y[known[-1]], pen, "s")
        if turn is not None:
            corner = known[np.abs(known - turn).argmin()]
            mark(axes, x[corner], y[corner], pen)


def _means(samples: list[Floats]) -> tuple[list[Floats], bool]:
    """Each path's means, and whether they are geometric."""
    pooled = np.concatenate([each.ravel() for each in samples])
    if not spans_magnitudes(pooled):
        return [band(each, robust=False).value for each in samples], False
    least = pooled[pooled > 0].min()  # stands in for 0
    return [np.exp(band(np.log(each.clip(least)), robust=False).value) for each in samples], True


def _path(arm: Arm, niche: str, plane: _Plane) -> _Path:
    histories, name, turn = arm.histories(niche), arm.niche_label(niche), None
    places = np.linspace(0, max(history["generation"][-1] for history in histories), CORNERS)
    if (shift := _shift(arm, niche, plane)) and (lost := forgetting(shift)):
        moment = np.median(finite([shift.moment(run) for run in arm.runs]))
        places = np.union1d(places, np.minimum(moment + places[1] * _SOON, places[-1]))
        name, turn = f"{name}: {lost.kind}", int(np.searchsorted(places, moment))
    columns = [column_for(histories[0], task) or "" for task in (plane.old, plane.new)]
    tests = [f"test_{task}" for task in (plane.old, plane.new)]
    if set(columns) & set(tests) and histories[0].keys() >= set(tests):
        columns = tests  # both from the same moments
    old, new = (sampled([_alive(h, name) for h in histories], name, places) for name in columns)
    if shift and turn is not None and shift.source != niche:  # it branches off its source's path
        for values, column in zip((old, new), columns, strict=True):
            values[:, :turn] = np.nan
            values[:, [turn]] = sampled(arm.histories(shift.source), column, places[[turn]])
    return _Path(name, old, new, turn)


def _alive(history: History, column: str) -> History:
    """Until a niche has a viable individual, its best is nobody's ancestor."""
    return {**history, column: np.where(history["viable"] > 0, history[column], np.nan)}


def _shift(arm: Arm, niche: str, plane: _Plane) -> Shift | None:
    """The niche's move away from the plane's old task, or its last move if that is a probe."""
    own = [shift for shift in shifts(arm) if shift.niche == niche]
    exact = [shift for shift in own if shift.old == plane.old]
    probed = own[::-1] if plane.old in arm.study.probes else []
    return next((shift._replace(old=plane.old) for shift in exact or probed), None)
