"""The table that closes `exapt run`."""

import math
import shlex
from collections import defaultdict
from typing import Any

import numpy as np
from rich import box
from rich.console import Console
from rich.table import Table

from exapt_evolve.analysis.statistics import mann_whitney, mean_interval
from exapt_evolve.storage.folder import RESULTS, StudyFolder

Rows = list[dict[str, Any]]


def print_summary(folder: StudyFolder) -> None:
    """Print each arm's mean, interval and p value against its control, and where the files are."""
    console = Console(highlight=False, markup=False, emoji=False)
    records, study = folder.records(), folder.stored
    if not records:
        return
    arms: dict[str, Rows] = defaultdict(list)
    for record in records:
        arms[record["row"]["arm"]].append(record["row"])
    measures = {
        f"{outcome['name']} ({'higher' if outcome['maximise'] else 'lower'} is better)": None
        for outcome in (record["outcome"] for record in records)
    }
    console.print(f"\n{study.name}: {' or '.join(measures)}", style="bold", soft_wrap=True)
    table = _table(folder, arms)
    console.width = max(
        console.width, console.measure(table, options=console.options.update_width(999)).maximum
    )
    console.print(table)
    controls = dict.fromkeys(filter(None, map(study.control_of, arms)))
    test = f" p is Mann-Whitney's, against {' or '.join(controls)}." if controls else ""
    console.print(f"Means have 95% intervals.{test}\n", soft_wrap=True)
    path = shlex.quote(str(folder.path))
    console.print(f"Results      {folder.path / RESULTS}", soft_wrap=True)
    console.print(f"Curves       tensorboard --logdir {path}", soft_wrap=True)
    console.print(f"Report       exapt report {path}", soft_wrap=True)


def _table(folder: StudyFolder, arms: dict[str, Rows]) -> Table:
    study = folder.stored
    compared = {
        f"fitness_at_{mark}": f"at generation {mark}" for mark in study.outcome.at_generations
    }
    compared["fitness"] = "at the end"
    has_controls = any(map(study.control_of, arms))
    columns = {name: None for rows in arms.values() for name in rows[0]}
    seeded = [name for name in columns if name.startswith("seeded_")]
    table = Table("arm", box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False)
    headings = ["runs"]
    for heading in compared.values():
        headings += [heading, "p"] if has_controls else [heading]
    headings += ["success"] * ("success" in columns) + [name.replace("_", " ") for name in seeded]
    for heading in headings:
        table.add_column(heading, justify="right")
    for arm, rows in arms.items():
        cells = [arm, str(len(rows))]
        for column in compared:
            values = _numbers(rows, column)
            control = _numbers(arms.get(study.control_of(arm) or "", []), column)
            cells.append(_mean(values, len(rows)))
            if has_controls:
                cells.append(f"{mann_whitney(values, control):.2g}" if values and control else "")
        if "success" in columns:
            cells.append(f"{np.mean(_numbers(rows, 'success')):.0%}")
        for column in seeded:
            cells.append(f"{len(_numbers(rows, column))} runs" if column in rows[0] else "")
        table.add_row(*cells)
    return table


def _numbers(rows: Rows, column: str) -> list[float]:
    return [float(row[column]) for row in rows if row.get(column) is not None]


def _mean(values: list[float], runs: int) -> str:
    if not values:
        return ""
    mean, margin = mean_interval(values)
    missing = f" (of {len(values)})" if len(values) < runs else ""
    if not margin > 0:
        return f"{mean:.4g}{missing}"
    if not 1e-5 <= margin < 1e6:
        return f"{mean:.3g} ± {margin:.2g}{missing}"
    decimals = min(6, max(0, 1 - math.floor(math.log10(margin))))
    return f"{mean:.{decimals}f} ± {margin:.{decimals}f}{missing}"
