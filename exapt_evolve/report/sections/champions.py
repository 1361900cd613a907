"""Champions on film, and taken apart."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

import gymnasium as gym
import numpy as np
from matplotlib.axes import Axes

from exapt_evolve.analysis.arms import Arm
from exapt_evolve.analysis.knockouts import MATTERS, MAX_PARTS, ROLES, Knockouts, knock_out
from exapt_evolve.analysis.shifts import shifts
from exapt_evolve.champions import Champion
from exapt_evolve.evaluation.arena import AgentError
from exapt_evolve.replay.casting import champions_of_run, on_task
from exapt_evolve.replay.portrait import portrait
from exapt_evolve.report.blocks import Blocks, Gallery, Note, Picture, Table, number
from exapt_evolve.report.charts import COLOURS, FAINT, Sheet, label, short
from exapt_evolve.report.subject import Subject

MOST_ARMS = 3
MOST_PICTURES = 8  # for one arm
MOST_BARS = 12
SECONDS = 6.0


def _featured(subject: Subject) -> list[Arm]:
    """The arm that won most often, its control, and then the next best."""
    ranked = sorted(subject.comparisons, key=lambda each: -np.nan_to_num(each.verdict.wins))
    arms = [arm for each in ranked if shifts(each.arm) for arm in (each.arm, each.against)]
    return list(dict.fromkeys([*arms, *subject.arms]))[:MOST_ARMS] if subject.champions else []


@contextmanager
def _excusing(notes: dict[Note, None], what: str) -> Iterator[None]:
    """A user's own agent or environment may be beyond us, and the rest of the report stands."""
    try:
        yield
    except (ValueError, OSError, AgentError, gym.error.Error) as error:
        notes[Note(f"{what}: {error}")] = None


def films(subject: Subject) -> Blocks:
    notes: dict[Note, None] = {}
    for arm in _featured(subject):
        run = arm.median_run.folder
        with _excusing(notes, f"No pictures of {arm.label}"):
            scenes = list(_scenes(arm, champions_of_run(run.path)))[-MOST_PICTURES:]
            pictures = [Picture(text, *portrait(each, SECONDS, "webp")) for text, each in scenes]
            yield Gallery(f"{arm.label}: its median run, seed {run.seed}", pictures)
        recorded = [file for file in run.path.glob("*.png") if not file.name.startswith("champion")]
        pictures = [Picture(file.stem, file.read_bytes(), "png") for file in sorted(recorded)]
        if pictures:
            yield Gallery(f"{arm.label}: recorded in that run", pictures[:MOST_PICTURES], wide=True)
    yield from notes


def _scenes(arm: Arm, champions: list[Champion]) -> Iterator[tuple[str, Champion]]:
    """Each champion on its own task, and the last one before the end on the last task too."""
    niched = len(arm.niches) > 1
    for champion in champions:
        task = champion.task.id.rpartition("/")[2].removesuffix("-v0")
        where = f"Niche {champion.origin.get('niche')}, g" if niched else "G"
        when = f"{where}eneration {champion.origin.get('generation')}"
        yield f"{when}, on {task}: {number(champion.fitness)}", champion
        if not niched and len(champions) > 1 and champion is champions[-2]:
            moved = on_task(champion, champions[-1].task)
            yield f"The same individual on the new task: {number(moved.evaluate())}", moved


class _Dissection(NamedTuple):
    arm: Arm
    moment: str
    old: str
    new: str
    found: Knockouts


def knockouts(subject: Subject) -> Blocks:
    notes: dict[Note, None] = {}
    done: list[_Dissection] = []
    for arm in [arm for arm in _featured(subject) if shifts(arm)][:2]:
        with _excusing(notes, f"No knockouts for {arm.label}"):
            done += _dissect(arm)
    yield from notes
    if not done:
        return
    yield Table(
        "knockout-roles",
        f"Each part of the median run's champions, up to {MAX_PARTS:,}, was removed in turn. A "
        f"part serves a task if that costs more than {MATTERS:.0%} of the champion's fitness "
        "there.",
        ("arm", "champion", "old task", "fitness", "new task", "its fitness", *ROLES),
        [
            [arm.label, moment, old, found.intact[0], new, found.intact[1]]
            + [Counter(found.roles)[role] for role in ROLES]
            for arm, moment, old, new, found in done
        ],
    )
    if not (done := [each for each in done if each.found.parts]):
        return
    bars = min(MOST_BARS, max(len(each.found.parts) for each in done))
    sheet = Sheet([f"{each.arm.label}, {each.moment}" for each in done], height=1.2 + 0.24 * bars)
    for axes, each in zip(sheet.axes, done, strict=False):
        _draw_losses(axes, each)
    yield sheet.chart(
        "knockouts", "The parts that matter most, of each kind. A loss below 0 is a gain."
    )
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
    old, new = (arm.study.task_in(arm.name, task) for task in (shift.old, shift.new))
    old, new = (
        champion.task
        if champion.task.id == task.id and not task.tighten
        else on_task(after, task).task
        for champion, task in ((before, old), (after, new))
    )
    moments = (
        ("at the switch", "at the end")
        if shift.source == shift.niche
        else (shift.source, shift.niche)
    )
    for moment, champion in zip(moments, (before, after), strict=True):
        found = knock_out(champion, old, new, max(1, min(arm.study.test.episodes, 3)))
        yield _Dissection(arm, moment, shift.old, shift.new, found)


def _examples(found: Knockouts) -> list[int]:
    """The parts that matter most in each role, taken in turns and then grouped by role."""
    roles, taken, turns = found.roles, Counter[str](), {}
    for part in np.argsort(-found.losses.clip(0).sum(1), kind="stable").tolist():
        taken[roles[part]] += 1
        turns[part] = roles[part] == "neither", taken[roles[part]]
    chosen = sorted(turns, key=turns.__getitem__)[:MOST_BARS]
    return sorted(
        chosen, key=lambda part: ("old only", "both", "new only", "neither").index(roles[part])
    )


def _draw_losses(axes: Axes, dissection: _Dissection) -> None:
    found = dissection.found
    order = _examples(found)
    rows = np.arange(len(order))
    old = axes.barh(rows - 0.19, 100 * found.losses[order, 0], 0.36, color=COLOURS[4])
    new = axes.barh(rows + 0.19, 100 * found.losses[order, 1], 0.36, color=COLOURS[0])
    axes.axvline(0, color=FAINT, linewidth=1)
    axes.set_yticks(rows, [short(found.parts[index], 28) for index in order], fontsize=8.5)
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
