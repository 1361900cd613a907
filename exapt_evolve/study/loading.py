"""From a name, a file or a dict to a resolved study."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from exapt_envs.settings import unknown
from exapt_evolve.study import inputs, resolving, shorthand
from exapt_evolve.study.schema import Arm, Study
from exapt_evolve.study.sources import find_study, read_toml


def load_study(
    source: str | Path | Mapping[str, Any],
    *,
    runs: int | None = None,
    seed: int | None = None,
    arms: Sequence[str] | None = None,
    scale: float = 1.0,
    method: Any = None,
    overrides: Mapping[str, Any] | None = None,
) -> Study:
    """Read a built-in study, a TOML file, or a dict of the same shape.

    `method` replaces every arm's: a name, a `module:Class` path, a class, or a dict of `name` and
    settings. `overrides` sets dotted keys, such as `{"method.tournament": 3}`. A mistake raises
    `ValueError`.
    """
    if isinstance(source, Mapping):
        data, folder = _copied(source), Path()
    else:
        path = find_study(source)
        data, folder = {"name": path.stem, **read_toml(path)}, path.parent
    if data.get("format", 1) != 1:
        raise ValueError(f"this study has format {data['format']!r}; upgrade exapt to read it")
    if method is not None:
        _replace_method(data, method)
    for key, value in [*(overrides or {}).items(), ("runs", runs), ("seed", seed)]:
        if value is not None:
            shorthand.assign(data, key, value)
    study = _resolve(data)
    if scale != 1:
        study = resolving.scale(study, scale)
    if arms:
        study = resolving.choose_arms(study, arms)
    if study.start_from and (folder / study.start_from.folder).is_dir():
        found = {"folder": str((folder / study.start_from.folder).resolve())}
        study = study.model_copy(update={"start_from": study.start_from.model_copy(update=found)})
    return inputs.anchor(study, folder)


def _resolve(data: dict[str, Any]) -> Study:
    _refuse_unknown(data, [*Study.model_fields, "controls"], "")
    controls = data.pop("controls", [])
    if isinstance(data.get("arms"), dict):
        for name, arm in data["arms"].items():
            _refuse_unknown(arm, [*Arm.model_fields, "sweep"], f"arms.{name}: ")
        data["arms"] = shorthand.expand_sweeps(data["arms"])
        shorthand.inherit_method(data)
    study = resolving.add_controls(resolving.name_tasks(Study.parse(data)), controls)
    resolving.check_references(study)
    if "format" not in data:
        resolving.check_controls(study)
    return study


def _refuse_unknown(table: Any, keys: list[str], place: str) -> None:
    """The schema checks keys too, but it does not know the shorthand ones."""
    for key in table if isinstance(table, dict) else ():
        if key not in keys:
            raise ValueError(place + unknown("key", key, keys))


def _replace_method(data: dict[str, Any], method: Any) -> None:
    """The study, and any arm, that already has this method keeps its settings."""
    old = _method_name(data.get("method"), None)
    if method != old:
        data["method"] = _copied(method)
    for arm in data["arms"].values() if isinstance(data.get("arms"), dict) else ():
        if isinstance(arm, dict) and _method_name(arm.get("method"), old) != method:
            arm.pop("method", None)


def _method_name(method: Any, inherited: Any) -> Any:
    return method.get("name", inherited) if isinstance(method, dict) else method


def _copied(value: Any) -> Any:
    """Fresh tables and lists, so that edits never reach the caller's."""
    if isinstance(value, Mapping):
        return {key: _copied(item) for key, item in value.items()}
    return [_copied(item) for item in value] if isinstance(value, list | tuple) else value
