"""The table that closes `exapt run`."""

import math
import shlex

from rich import box
from rich.console import Console
from rich.table import Table

from exapt_evolve.analysis.arms import Arm, load_arms, stalled_warning
from exapt_evolve.analysis.estimates import finite, typical
from exapt_evolve.analysis.verdicts import mann_whitney
from exapt_evolve.own_modules import modules_of
from exapt_evolve.storage.folder import EVENTS, RESULTS, StudyFolder


def print_summary(folder: StudyFolder) -> None:
    """Print each arm's mean, interval and p value against its control, and where the files are."""
    if not (arms := load_arms([folder])):
        return
    console = Console(highlight=False, markup=False, emoji=False, soft_wrap=True)
    measures = dict.fromkeys(
        f"{arm.measure} ({'higher' if arm.maximise else 'lower'} is better)" for arm in arms
    )
    console.print(f"\n{folder.stored.name}: {' or '.join(measures)}", style="bold")
    controls = dict.fromkeys(arm.control.name for arm in arms if arm.control)
    pairs = [(arm, arm.control if controls else arms[0]) for arm in arms]
    unequal = [arm.name for arm, other in pairs if other and arm.unequal_budget(other)]
    table = _table(arms, show_budgets=bool(unequal))
    natural = console.measure(table, options=console.options.update_width(999)).maximum
    console.width = max(console.width, natural)
    console.print(table)
    against = " or ".join(controls) or arms[0].name
    test = f" p is Mann-Whitney's, against {against}." if controls else ""
    console.print(f"Means have 95% intervals.{test}")
    if unequal:
        console.print(f"Unequal budgets: {', '.join(unequal)}, against {against}.", style="yellow")
    if warning := stalled_warning(arms):
        console.print(warning, style="yellow")
    imports = (word for module in modules_of(folder.stored) for word in ("--import", module))
    arguments = shlex.join([str(folder.path), *imports])
    console.print(f"\nResults      {folder.path / RESULTS}")
    console.print(f"Curves       tensorboard --logdir {shlex.quote(str(folder.path / EVENTS))}")
    console.print(f"Report       exapt report {arguments}")
    console.print(f"Film         exapt replay {arguments}")


def _table(arms: list[Arm], show_budgets: bool) -> Table:
    columns = [("runs", [str(len(arm.runs)) for arm in arms])]
    for name in ("evaluations", "steps") if show_budgets else ():
        columns.append((name, [f"{arm.column(name).mean():,.0f}" for arm in arms]))
    outcome = arms[0].study.outcome
    compared = {f"fitness_at_{mark}": f"at generation {mark}" for mark in outcome.at_generations}
    for name, heading in (compared | {"fitness": "at the end"}).items():
        columns.append((heading, [_mean(arm, name) for arm in arms]))
        if any(arm.control for arm in arms):
            columns.append(("p", [_p_value(arm, name) for arm in arms]))
    if outcome.target is not None:
        columns.append(("success", [f"{arm.column('success').mean():.0%}" for arm in arms]))
    for niche in dict.fromkeys(route.to for arm in arms for route in arm.routes):
        columns.append((f"seeded {niche}", [_seeded(arm, niche) for arm in arms]))

    table = Table("arm", box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False)
    for heading, _ in columns:
        table.add_column(heading, justify="right")
    for row, arm in enumerate(arms):
        table.add_row(arm.name, *(cells[row] for _, cells in columns))
    return table


def _mean(arm: Arm, column: str) -> str:
    if not len(values := finite(arm.column(column))):
        return ""
    mean, _, high = typical(values)
    margin = high - mean if values.min() < values.max() else 0
    missing = f" (of {len(values)})" if len(values) < len(arm.runs) else ""
    if not margin > 0:
        return f"{mean:.4g}{missing}"
    if not 1e-5 <= margin < 1e6:
        return f"{mean:.3g} ± {margin:.2g}{missing}"
    decimals = min(6, max(0, 1 - math.floor(math.log10(margin))))
    return f"{mean:.{decimals}f} ± {margin:.{decimals}f}{missing}"


def _p_value(arm: Arm, column: str) -> str:
    if not (arm.control and arm.control.measure == arm.measure):
        return ""
    p = mann_whitney(finite(arm.column(column)), finite(arm.control.column(column)))
    return "" if math.isnan(p) else f"{p:.2g}"


def _seeded(arm: Arm, niche: str) -> str:
    reachable = any(route.to == niche for route in arm.routes)
    return f"{len(finite(arm.column(f'seeded_{niche}')))} runs" if reachable else ""
