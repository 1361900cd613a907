"""Forward transfer, forgetting, and tests on unseen seeds."""

from exapt_evolve.analysis.curves import needs_medians
from exapt_evolve.analysis.estimates import finite
from exapt_evolve.analysis.shifts import KEPT_ENOUGH, forgetting, forward_transfer, shifts
from exapt_evolve.report.blocks import Blocks, Note, Table, centre_word
from exapt_evolve.report.charts import Sheet
from exapt_evolve.report.subject import Subject


def transfer(subject: Subject) -> Blocks:
    rows = [
        [arm.label, against.label, centre_word(subject.robust[arm]), *found]
        for arm, against, _ in subject.comparisons
        if against is arm.control and (found := forward_transfer(arm, against, subject.robust[arm]))
    ]
    if rows:
        yield Table(
            "forward-transfer",
            "Forward transfer: the advantage over the control after equal time on the last task, "
            "with the earlier stages taken as free. Above 0 is better; intervals are 95% "
            "bootstrap.",
            ("arm", "against", "centre", "on arrival", "on average", "over generations"),
            rows,
        )
    moves = [shift for arm in subject.arms for shift in shifts(arm)]
    rows = [
        [
            shift.arm.niche_label(shift.niche),
            shift.old,
            centre_word(lost.robust),
            *lost[:5],
            lost.kind,
        ]
        for shift in moves
        if (lost := forgetting(shift))
    ]
    if rows:
        yield Table(
            "forgetting",
            "Forgetting: the best individual on the old task. A change below 0 is for the worse. "
            "Kept is the share of the old task's gain that remains at the end, found from "
            f"logarithms where the centre is a median. Keeping {KEPT_ENOUGH:g} makes an exaptation "
            "cumulative.",
            (
                "arm",
                "old task",
                "centre",
                "at first",
                "at the shift",
                "at the end",
                "change",
                "kept",
                "kind",
            ),
            rows,
        )
    elif moves:
        yield Note("Forgetting was not measured: add the old task to probes, or leave tests on.")


def held_out(subject: Subject) -> Blocks:
    charts = []
    for panel in (panel for panel in subject.panels if len(panel.arms[0].niches) == 1):
        tests = [(arm, f"test_{task}") for arm in panel.arms for task in arm.task_measures]
        made = (column for arm, column in tests if len(finite(arm.histories()[0].get(column, ()))))
        charts += [(panel, column) for column in dict.fromkeys(made)]
    if not charts:
        return
    names = [panel.title(column.removeprefix("test_")) for panel, column in charts]
    sheet = Sheet(names, height=2.9)
    for axes, (panel, column) in zip(sheet.axes, charts, strict=False):
        arms = [arm for arm in panel.arms if column in arm.histories()[0]]
        robust = needs_medians([history for arm in arms for history in arm.histories()], column)
        panel.draw(axes, arms, column, robust, "generation")
        measure = arms[0].task_measures[column.removeprefix("test_")]["name"]
        panel.finish(axes, "generation", f"{centre_word(robust)} {measure}", arms)
    caption = "The best individual on each of its arm's tasks, on seeds that evolution never met."
    yield sheet.chart("held-out", caption)
