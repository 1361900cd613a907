"""Building the method and the recorders that a study names."""

import inspect
from collections.abc import Iterable
from typing import Any

from exapt_envs.settings import unknown
from exapt_evolve.catalogue import look_up
from exapt_evolve.study.schema import Plugin


def label(name: Any) -> str:
    """A plug-in's name as a study file would write it."""
    named = name if hasattr(name, "__qualname__") else type(name)
    return name if isinstance(name, str) else f"{named.__module__}:{named.__qualname__}"


def build(what: str, plugin: Plugin, known: dict[str, str], first_argument: Any) -> Any:
    factory = look_up(what, plugin.name, known)
    if not callable(factory):
        raise ValueError(f"give the {what}'s class, not an instance: each run builds its own")
    try:
        _check_settings(factory, plugin.settings)
        return factory(first_argument, **plugin.settings)
    except ValueError as error:
        raise ValueError(f"{what} {label(plugin.name)}: {error}") from error


def _check_settings(factory: Any, settings: dict[str, Any]) -> None:
    signature = inspect.signature(factory)
    parameters = list(signature.parameters.values())[1:]
    if not any(parameter.kind is parameter.VAR_KEYWORD for parameter in parameters):
        names = [parameter.name for parameter in parameters]
        for key in settings.keys() - names:
            raise ValueError(unknown("setting", key, names))
    try:
        signature.bind(None, **settings)
    except TypeError as error:
        raise ValueError(f"it cannot be built as (setup, **settings): {error}") from None


def require_hooks(method: Any, hooks: Iterable[str], purpose: str) -> None:
    for hook in hooks:
        if not hasattr(method, hook):
            raise ValueError(f"{type(method).__name__} has no `{hook}`, which {purpose} needs")
