"""Edits to a study's plain data: dotted keys, sweeps, and arms' own method settings."""

import copy
import itertools
import math
from typing import Any

from exapt_envs.settings import unknown
from exapt_evolve.study.schema import MAX_ARMS


def assign(data: Any, key: str, value: Any) -> None:
    """Set a dotted key such as `arms.control.stages.0.generations`, making tables on the way."""
    parts = key.split(".")
    table, parent = data, ""
    while True:
        # Names may hold dots themselves, so prefer the longest one that exists.
        names = (".".join(parts[:size]) for size in range(len(parts), 0, -1))
        name = next((name for name in names if isinstance(table, dict) and name in table), parts[0])
        parts = parts[name.count(".") + 1 :]
        place = _place(table, name, parent, key)
        if not parts:
            table[place] = value
            return
        if isinstance(table, dict):
            table[place] = table.get(place, {})
            if place == "method" and not isinstance(table[place], dict):
                table[place] = {"name": table[place]}
        table, parent = table[place], name


def _place(table: Any, name: str, parent: str, key: str) -> Any:
    if isinstance(table, list):
        if not (name.removeprefix("-").isdecimal() and -len(table) <= int(name) < len(table)):
            raise ValueError(f"{key}: {parent} is numbered 0 to {len(table) - 1}, not {name!r}")
        return int(name)
    if not isinstance(table, dict):
        raise ValueError(f"{key}: {parent} is a single value, so it has no {name!r}")
    if parent in ("arms", "tasks") and name not in table and not key.endswith(name):
        raise ValueError(f"{key}: {unknown(parent[:-1], name, table)}")
    return name


def expand_sweeps(arms: dict[str, Any]) -> dict[str, Any]:
    """Replace each arm that has a `sweep` with an arm for each combination of its values."""
    expanded = {}
    for name, arm in arms.items():
        if not isinstance(arm, dict) or "sweep" not in arm:
            expanded[name] = arm
            continue
        sweep = arm.pop("sweep")
        if not isinstance(sweep, dict) or not all(
            isinstance(v, list) and v for v in sweep.values()
        ):
            raise ValueError(
                f'arms.{name}.sweep: write it as {{ "stages.0.generations" = [1, 2] }}'
            )
        if math.prod(map(len, sweep.values())) > MAX_ARMS:
            raise ValueError(f"arms.{name}.sweep: it makes more than {MAX_ARMS:,} arms")
        for values in itertools.product(*sweep.values()):
            label = "-".join([name, *map(str, values)])
            if label in expanded or label in arms:
                raise ValueError(f"arms.{name}.sweep: two arms would be named {label!r}")
            expanded[label] = copy.deepcopy(arm)
            for key, value in zip(sweep, values, strict=True):
                assign(expanded[label], key, value)
    return expanded


def inherit_method(data: dict[str, Any]) -> None:
    """An arm's `method` adds to the study's settings, unless it names a different method."""
    shared = data.get("method")
    shared = shared if isinstance(shared, dict) else {"name": shared} if shared else {}
    for arm in data["arms"].values():
        own = arm.get("method") if isinstance(arm, dict) else None
        own = {"name": own} if isinstance(own, str) else own
        if isinstance(own, dict) and own.get("name", shared.get("name")) == shared.get("name"):
            arm["method"] = {**shared, **own}
