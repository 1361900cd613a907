"""Which task prepares for which."""

import numpy as np

from exapt_evolve.report.blocks import Blocks, Table
from exapt_evolve.report.charts import INK, Sheet, label, short
from exapt_evolve.report.subject import Comparison, Subject


def _cells(subject: Subject) -> dict[tuple[str, str], Comparison]:
    """Each two-stage arm by its first and last task, if they make a matrix."""
    found: dict[tuple[str, str], Comparison] = {}
    for comparison in subject.comparisons:
        arm = comparison.arm
        tasks = [stage.task for stage in arm.stages]
        if comparison.against is not arm.control or len(tasks) != 2 or not all(tasks):
            continue
        if found.setdefault((str(tasks[0]), str(tasks[1])), comparison) is not comparison:
            return {}
    return found if {first for first, _ in found} & {last for _, last in found} else {}


def matrix(subject: Subject) -> Blocks:
    if not (found := _cells(subject)):
        return
    tasks = list(
        dict.fromkeys(last for _, last in found) | dict.fromkeys(first for first, _ in found)
    )
    wins = np.full((len(tasks), len(tasks)), np.nan)
    sheet = Sheet([""], height=1.3 + 0.55 * len(tasks))
    axes = sheet.axes[0]
    for (first, last), (_, _, verdict) in found.items():
        row, column = tasks.index(first), tasks.index(last)
        wins[row, column] = 100 * verdict.wins
        decided = verdict.word != "undecided"
        axes.text(
            column,
            row,
            (f"{verdict.wins:.0%}\n" if np.isfinite(verdict.wins) else "") + verdict.word,
            ha="center",
            va="center",
            color="white" if abs(verdict.wins - 0.5) > 0.33 else INK,
            weight="bold" if decided else "normal",
            size=9.5 if len(tasks) < 8 else 7,
        )
    places = np.arange(len(tasks))
    mesh = axes.pcolormesh(places, places, wins, cmap="PuOr", vmin=0, vmax=100, ec="white")
    sheet.figure.colorbar(mesh, label="% of pairings won", use_gridspec=False)
    names = [short(task, 20) for task in tasks]
    axes.set_xticks(places, names, rotation=30 * (len(tasks) * max(map(len, names)) > 80))
    axes.set_yticks(places, names)
    axes.invert_yaxis()
    axes.grid(False)
    label(axes, "then on", "evolved first on")
    yield sheet.chart(
        "transfer-matrix",
        "How often a run that began on the row's task ends better on the column's than one that "
        "spent all its time there. A cell that says helped is a stepping stone.",
    )
    words = {pair: f"{each.verdict.word}, {each.verdict.wins:.0%}" for pair, each in found.items()}
    rows = [[first, *(words.get((first, last), "") for last in tasks)] for first in tasks]
    yield Table("transfer-matrix", "The same matrix.", ("first task", *tasks), rows, folded=True)
