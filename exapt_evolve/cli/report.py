"""`exapt report`."""

import textwrap
from pathlib import Path
from typing import Any

import click

from exapt_evolve.cli.run import import_option


@click.command()
@click.argument("folders", nargs=-1, required=True, type=Path, metavar="DIR...")
@click.option("--out", type=Path, metavar="FILE.html", help="The page.  [default: DIR/report.html]")
@click.option("--threshold", type=float, help="Time how long runs take to reach this outcome.")
@click.option(
    "--champions/--no-champions",
    default=True,
    help="Film champions and knock out their parts, which plays episodes.  [default: on]",
)
@import_option
def report(folders: tuple[Path, ...], modules: tuple[str, ...], **options: Any) -> None:
    """Write a page on whether exaptation helped, and what was reused. Several DIRs are compared."""
    from exapt_evolve.storage.folder import StudyFolder

    studies = [StudyFolder(folder) for folder in folders]  # refused before the slow imports
    from rich.console import Console

    from exapt_evolve.own_modules import import_own
    from exapt_evolve.report.blocks import Finding, Note
    from exapt_evolve.report.page import write_report

    for module in modules:
        import_own(module)
    with Console(stderr=True).status("Writing the report"):
        written = write_report(*studies, **options)
    for block in [*written.sections["Verdict"], *written.sections.get("Champions", ())]:
        if isinstance(block, Note):
            click.echo(textwrap.fill(block.text, 100, break_on_hyphens=False))
        elif isinstance(block, Finding):
            click.secho(f"{block.subject}: {block.word}", bold=True)
            click.echo(textwrap.indent(textwrap.fill(block.text, 98), "  "))
    click.echo(f"Wrote {written.path}")
