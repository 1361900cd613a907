"""Champions taken apart."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes

from exapt_evolve.analysis.arms import Arm
from exapt_evolve.analysis.knockouts import MATTERS, ROLES, Knockouts, knock_out
from exapt_evolve.analysis.shifts import shifts
from exapt_evolve.replay.casting import champions_of_run, on_task
from exapt_evolve.report.blocks import Blocks, Note, Table
from exapt_evolve.report.charts import COLOURS, FAINT, Sheet, label
from exapt_evolve.report.sections.champions import excusing, featured
from exapt_evolve.report.subject import Subject

MOST_BARS = 12


class _Dissection(NamedTuple):
    arm: Arm
    moment: str
    old: str
    new: str
    found: Knockouts


def knockouts(subject: Subject) -> Blocks:
    notes: dict[Note, None] = {}
    done: list[_Dissection] = []
    controls = {arm.control for arm in subject.arms}
    for arm in [arm for arm in featured(subject) if shifts(arm) and arm not in controls][:2]:
        with excusing(notes, f"No knockouts for {arm.label}"):
            done += _dissect(arm)
    yield from notes
    if not done:
        return
    yield Table(
        "knockout-roles",
        "Parts of the median run's champions were removed in turn: all of them, or an even sample "
        f"if episodes are long. A part serves a task if that costs over {MATTERS:.0%} of the "
        "champion's fitness there, or on the old task, of the earlier champion's if that was more.",
        ("arm", "champion", "old task", "fitness", "new task", "its fitness", "parts", *ROLES),
        [
            [arm.label, moment, old, found.intact[0], new, found.intact[1], found.total]
            + [found.roles.count(role) for role in ROLES]
            for arm, moment, old, new, found in done
        ],
    )
    if drawn := [each for each in done if _examples(each.found)]:
        bars = max(len(_examples(each.found)) for each in drawn)
        sheet = Sheet([f"{each.arm.label}, {each.moment}" for each in drawn], 1.2 + 0.24 * bars)
        for axes, each in zip(sheet.axes, drawn, strict=False):
            _draw_losses(axes, each)
        yield sheet.chart("knockouts", "The parts that matter most. A loss below 0 is a gain.")
    if not any(each.found.parts for each in done):
        return
    yield Table(
        "knockouts",
        "Every knockout: the fitness on each task without the part.",
        ("arm", "champion", "part", "old task", "new task", "serves"),
        [
            [arm.label, moment, part, *fitness, role]
            for arm, moment, _, _, found in done
            for part, fitness, role in zip(found.parts, found.without, found.roles, strict=True)
        ],
        folded=True,
    )


def _dissect(arm: Arm) -> Iterator[_Dissection]:
    """The champions before and after the outcome niche's last shift."""
    own = [shift for shift in shifts(arm) if shift.niche == arm.niche]
    shift = max(own or shifts(arm), key=lambda each: each.stage)
    champions = champions_of_run(arm.median_run.folder.path)
    after = [each for each in champions if each.origin.get("niche") == shift.niche][-1]
    before = [c for c in champions if c.origin.get("niche") == shift.source and c is not after][-1]
    old, new = (
        on_task(after, arm.study.task_in(arm.name, task)).task for task in (shift.old, shift.new)
    )
    episodes = 1 if new.seeds == "run" else 3  # such a champion knows only its own episode
    moved = shift.source != shift.niche
    first = knock_out(before, old, new, episodes)
    yield _Dissection(arm, shift.source if moved else "at the switch", shift.old, shift.new, first)
    last = knock_out(after, old, new, episodes, old_best=first.intact[0])
    yield _Dissection(arm, shift.niche if moved else "at the end", shift.old, shift.new, last)


def _examples(found: Knockouts) -> list[int]:
    """The parts that matter most in each role, taken in turns and then grouped by role."""
    roles, taken, turns = found.roles, Counter[str](), {}
    for part in np.argsort(-found.losses.clip(0).sum(1), kind="stable").tolist():
        if roles[part] != "neither":
            taken[roles[part]] += 1
            turns[part] = taken[roles[part]]
    chosen = sorted(turns, key=turns.__getitem__)[:MOST_BARS]
    return sorted(chosen, key=lambda part: ("old only", "both", "new only").index(roles[part]))


def _clipped(text: str, length: int = 26) -> str:
    return text if len(text) <= length else f"{text[: length - 1]}…"


def _draw_losses(axes: Axes, dissection: _Dissection) -> None:
    found = dissection.found
    order = _examples(found)
    rows = np.arange(len(order))
    old = axes.barh(rows - 0.19, 100 * found.losses[order, 0], 0.36, color=COLOURS[4])
    new = axes.barh(rows + 0.19, 100 * found.losses[order, 1], 0.36, color=COLOURS[0])
    axes.axvline(0, color=FAINT, linewidth=1)
    axes.set_yticks(rows, [_clipped(found.parts[index]) for index in order], fontsize=8.5)
    axes.invert_yaxis()
    axes.grid(False, axis="y")
    label(axes, "% of fitness lost")
    axes.legend(
        [old, new],
        ["old task", "new task"],
        loc="upper left",
        bbox_to_anchor=(1, 1),
        handlelength=1,
    )
