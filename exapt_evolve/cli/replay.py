"""`exapt replay`."""

import sys
from pathlib import Path
from typing import Any

import click

from exapt_evolve.cli.run import import_option, set_option


@click.command(short_help="Film a champion.")
@click.argument("sources", nargs=-1, required=True, metavar="DIR|CHAMPION...")
@click.option("--out", type=Path, help="A .gif, .mp4, .webp or .png.  [default: NAME.gif]")
@click.option("--window", is_flag=True, help="Play in a window instead.")
@click.option("--arm", help="Choose among this arm's runs.")
@click.option("--run", type=int, metavar="SEED", help="This run, rather than the best.")
@click.option("--stages", is_flag=True, help="Every stage's and niche's champion, side by side.")
@click.option("--task", metavar="ID", help="Play this task, rather than the champion's own.")
@set_option("options", "Change an option of the task, such as engine=pybullet.")
@click.option("--episode", default=0, help="Which of the episodes that it was judged on.")
@click.option("--seed", type=click.IntRange(0, 2**63 - 1), help="Play a new episode.")
@click.option("--speed", type=float, help="Times real time.  [default: 1, or to fit 30 s]")
@import_option
def replay(
    sources: tuple[str, ...],
    modules: tuple[str, ...],
    out: Path | None,
    window: bool,
    task: str | None,
    options: dict[str, Any],
    episode: int,
    seed: int | None,
    speed: float | None,
    **choice: Any,
) -> None:
    """Film a champion: the best of a study's or a run's folder, a file, or a shipped one's name.

    Several play side by side. `exapt list` names the shipped ones.
    """
    import gymnasium as gym

    from exapt_evolve import compiling
    from exapt_evolve.own_modules import import_own
    from exapt_evolve.replay.casting import find_champions, recast
    from exapt_evolve.replay.film import Film
    from exapt_evolve.replay.screening import describe, screen

    sys.path.append(str(Path.cwd()))  # for --task module:Name-v0
    if window and out:
        raise click.UsageError("give --out or --window, not both")
    if not (window or out):
        out = _free_name(Path(sources[0]).resolve().stem)
    for module in modules:
        import_own(module)
    champions = (each for source in sources for each in find_champions(source, **choice))
    try:
        with compiling.announced(lambda text: click.echo(text, err=True)):
            films = [Film(recast(each, task, options), episode, seed) for each in champions]
            speed = screen(films, out, speed)
    except gym.error.Error as error:
        raise click.ClickException(str(error)) from None
    for film in films:
        steps, fitness = film.ending.steps, film.ending.fitness
        result = "cut off" if fitness is None else f"fitness {fitness:.6g}"
        click.echo(f"{describe(film.champion)}: {result} after {steps:,} steps")
    if out:
        click.echo(f"Wrote {out}" + (f", at {speed:.3g} times real time" if speed != 1 else ""))


def _free_name(stem: str) -> Path:
    """Only a file that the user names is ever replaced."""
    path, number = Path(f"{stem}.gif"), 1
    while path.exists():
        number += 1
        path = Path(f"{stem}-{number}.gif")
    return path
