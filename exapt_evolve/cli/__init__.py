"""The `exapt` command. Each subcommand imports what it needs only when it runs."""

import atexit
import gc
import os
from typing import Any

import click

from exapt_evolve.cli import browse, replay, report, run, transfer


class _Command(click.Group):
    def __call__(self, *arguments: Any, **options: Any) -> Any:
        """As a program, which may tune its process to start and end quickly."""
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # its idle threads spin as they start
        gc.set_threshold(50_000)  # imports make many objects, and little garbage
        atexit.register(gc.freeze)
        return super().__call__(*arguments, **options)

    def invoke(self, context: click.Context) -> Any:
        try:
            return super().invoke(context)
        except (ValueError, OSError) as error:
            if isinstance(error, BrokenPipeError) or os.environ.get("EXAPT_TRACEBACK"):
                raise
            raise click.ClickException(str(error)) from None


@click.group(cls=_Command, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="exapt")
def main() -> None:
    """Study exaptation: evolve for one task, switch to another, and measure what it was worth."""


main.add_command(browse.list_everything)
main.add_command(browse.show)
main.add_command(run.run)
main.add_command(replay.replay)
main.add_command(report.report)
main.add_command(transfer.transfer)
