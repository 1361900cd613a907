"""`exapt run`."""

import signal
import sys
import tomllib
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

if TYPE_CHECKING:
    from exapt_evolve.storage.folder import StudyFolder

RESUME = "Finished runs and checkpoints are kept: repeat the command to go on."


def _parse_assignments(_context: Any, _option: Any, texts: tuple[str, ...]) -> dict[str, Any]:
    """Each value is read as TOML, or else taken as text."""
    assignments = {}
    for text in texts:
        key, equals, value = (part.strip() for part in text.partition("="))
        if not (key and equals):
            raise click.BadParameter(f"write KEY=VALUE, not {text!r}")
        try:
            assignments[key] = tomllib.loads(f"value = {value}")["value"]
        except tomllib.TOMLDecodeError:
            assignments[key] = value
    return assignments


def set_option(name: str, description: str) -> Any:
    """A repeatable `--set KEY=VALUE`, which reaches the command as a dict called `name`."""
    return click.option(
        "--set",
        name,
        multiple=True,
        metavar="KEY=VALUE",
        callback=_parse_assignments,
        help=description,
    )


import_option = click.option(
    "--import",
    "modules",
    multiple=True,
    metavar="MODULE|FILE.py",
    help="Import your own tasks or kinds of agent. It may be repeated.",
)
_POSITIVE = click.FloatRange(0, min_open=True)


@click.command()
@click.argument("study")
@click.option("--out", type=Path, metavar="DIR", help="The folder to write.  [default: runs/STUDY]")
@click.option("--runs", type=int, help="How many seeds each arm runs.")
@click.option("--seed", type=int, help="The first seed.")
@click.option("--arms", metavar="A,B", help="Run only these arms.")
@click.option("--scale", type=float, default=1.0, help="Multiply every stage's length.")
@click.option("--workers", type=int, help="Processes to use.  [default: the cores available]")
@click.option("--method", metavar="NAME|MODULE:CLASS", help="Replace every arm's method.")
@set_option("overrides", "Change a key of the study, such as method.tournament=3.")
@click.option("--from", "earlier", metavar="DIR", help="Start from this study's final populations.")
@click.option("--scheduler", metavar="ADDRESS", help="Run on this Dask cluster.")
@click.option("--checkpoint-seconds", type=click.FloatRange(0), default=30.0, show_default=True)
@click.option(
    "--patience",
    type=_POSITIVE,
    default=3600.0,
    show_default=True,
    help="Replace a worker whose generation takes this many seconds.",
)
def run(study: str, arms: str | None, earlier: str | None, **options: Any) -> None:
    """Run STUDY, a built-in name or a TOML file. Repeat the command to resume."""
    if arms is not None:
        options["arms"] = [name.strip() for name in arms.split(",")]
    if earlier:
        options["overrides"]["start_from.folder"] = str(Path(earlier).absolute())
    folder = run_resumably(study, [study], options)

    from exapt_evolve.analysis.summary import print_summary

    print_summary(folder)


def run_resumably(study: Any, sources: Sequence[str], options: dict[str, Any]) -> "StudyFolder":
    """Run a study made from `sources`, and if anything stops it, say how to go on."""
    from exapt_evolve.analysis.summary import print_summary
    from exapt_evolve.running.runner import RunsFailed, run_study

    signal.signal(signal.SIGTERM, signal.default_int_handler)
    # The modules that a study's file names may lie beside it.
    sys.path += [str(Path(source).absolute().parent) for source in sources] + [str(Path.cwd())]
    try:
        return run_study(study, **options)
    except KeyboardInterrupt:
        click.echo(f"\nStopped. {RESUME}", err=True)
        sys.exit(130)
    except (OSError, RunsFailed) as error:
        if isinstance(error, RunsFailed):
            print_summary(error.folder)
        raise click.ClickException(f"{error}\n{RESUME}") from None
