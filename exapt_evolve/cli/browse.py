"""`exapt list` and `exapt show`."""

import click

from exapt_evolve.study.sources import built_in_studies, find_study, read_toml


@click.command("list")
def list_everything() -> None:
    """List the tasks, studies, methods and champions."""
    from exapt_envs.registry import WORLDS
    from exapt_evolve.catalogue import METHODS, shipped_champions

    for world, tasks in WORLDS.items():
        click.secho(f"{world.capitalize()} tasks", bold=True)
        for name, summary in tasks.items():
            click.echo(f"  {f'Exapt/{name}-v0':29} {summary}")
    click.secho("Studies", bold=True)
    for name, path in built_in_studies().items():
        click.echo(f"  {name:29} {read_toml(path)['description']}")
    click.secho("Methods", bold=True)
    click.echo(f"  {', '.join(sorted(METHODS))}")
    click.secho("Champions, for `exapt replay`", bold=True)
    click.echo(f"  {', '.join(shipped_champions())}")


@click.command()
@click.argument("study")
def show(study: str) -> None:
    """Print a built-in STUDY's file, to copy and edit."""
    click.echo(find_study(study).read_text(encoding="utf-8-sig"), nl=False)
