"""`exapt transfer`."""

from pathlib import Path
from typing import Any

import click

from exapt_evolve.cli.run import run_resumably, set_option

_COUNT = click.IntRange(1)


@click.command(short_help="Find which tasks are stepping stones to which.")
@click.argument("sources", nargs=-1, required=True, metavar="WORLD|IDS|STUDY")
@click.option(
    "--generations", type=_COUNT, default=50, show_default=True, help="On the first task."
)
@click.option("--then", type=_COUNT, help="Generations on the second task.  [default: as many]")
@click.option("--runs", type=int, default=12, show_default=True, help="Seeds for each pair.")
@click.option(
    "--out", type=Path, metavar="DIR", help="The folder to write.  [default: runs/transfer]"
)
@click.option("--seed", type=int, help="The first seed.")
@click.option("--workers", type=int, help="Processes to use.  [default: the cores available]")
@click.option("--scheduler", metavar="ADDRESS", help="Run on this Dask cluster.")
@click.option("--method", metavar="NAME|MODULE:CLASS", help="[default: the world's usual one]")
@set_option("overrides", "Change a key of the study, such as options.horizon=500.")
def transfer(sources: tuple[str, ...], generations: int, then: int | None, **options: Any) -> None:
    """Find stepping stones: evolve on each task, go on with each other one, and draw the matrix.

    Give a world's name, some ids, or a study whose tasks to use. Repeat the command to resume.
    """
    from exapt_evolve.analysis.transfer import transfer_study

    _report(run_resumably(transfer_study(sources, generations, then), sources, options))


def _report(folder: Any) -> None:
    from exapt_evolve.report.blocks import Table
    from exapt_evolve.report.page import write_report

    written = write_report(folder)
    (matrix,) = (each for each in written.sections["Stepping stones"] if isinstance(each, Table))
    lines = [matrix.headings, *matrix.rows]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    click.echo("Share of pairings won against runs that spent all their time on the column's task:")
    for line in lines:
        click.echo("  ".join(map(str.ljust, line, widths)).rstrip())
    click.echo(f"Wrote {written.path}")
