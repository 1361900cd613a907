"""The study that tries every task as a preparation for every other."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from exapt_envs.registry import WORLDS, find_spec, task_ids
from exapt_envs.settings import unknown
from exapt_evolve.study.loading import load_study
from exapt_evolve.study.sources import built_in_studies, read_toml

MAX_TASKS = 12


def transfer_study(
    sources: Sequence[str], generations: int = 50, then: int | None = None
) -> dict[str, Any]:
    """A study for `run_study`, over the tasks of worlds, of study files, or with these ids.

    The arm `A-to-B` spends `generations` on A, and `then` (by default as many) on B. Its control,
    `B`, spends both on B. The method and the population come from the first study among the
    sources, or else from a built-in study of the same world.
    """
    tasks: dict[str, Any] = {}
    settings: dict[str, Any] = {}
    for source in (part.strip() for text in sources for part in text.split(",")):
        found, own = _tasks_of(source)
        settings = settings or own
        for name, spec in found.items():
            if tasks.setdefault(name, spec) != spec:
                raise ValueError(f"two different tasks are both named {name!r}")
    if not 2 <= len(tasks) <= MAX_TASKS:
        raise ValueError(
            f"a transfer matrix needs 2 to {MAX_TASKS} tasks, not {len(tasks)}. For variants of "
            "one id, give a study file that names them under [tasks]"
        )
    then = generations if then is None else then
    arms: dict[str, Any] = {}
    for last in tasks:
        arms[last] = {"stages": [{"task": last, "generations": generations + then}]}
        for first in (first for first in tasks if first != last):
            stages = [
                {"task": first, "generations": generations},
                {"task": last, "generations": then},
            ]
            arms[f"{first}-to-{last}"] = {"stages": stages, "control": last}
    return {
        "name": "transfer",
        "description": "Which task prepares for which?",
        "log_every": max(1, (generations + then) // 100),
        "pictures": 0,
        **(settings or _usual_settings(next(iter(tasks.values()))["id"])),
        "tasks": tasks,
        "arms": arms,
    }


def _tasks_of(source: str) -> tuple[dict[str, Any], dict[str, Any]]:
    if source in built_in_studies() or Path(source).is_file():
        data = load_study(source).to_data()
        return data["tasks"], _search_settings(data) | {"options": data.get("options", {})}
    if source in WORLDS:
        ids = task_ids(source)
    elif "-v" in source or "/" in source:
        find_spec(source)
        ids = [source]
    else:
        raise ValueError(unknown("world, id or study", source, [*WORLDS, *task_ids()]))
    return {_short_name(task_id): {"id": task_id} for task_id in ids}, {}


def _short_name(task_id: str) -> str:
    return task_id.rpartition("/")[2].rpartition(":")[2].removesuffix("-v0")


def _usual_settings(task_id: str) -> dict[str, Any]:
    siblings = next((task_ids(world) for world in WORLDS if task_id in task_ids(world)), [])
    for study in map(read_toml, built_in_studies().values()):
        if any(task["id"] in siblings for task in study.get("tasks", {}).values()):
            return _search_settings(study)
    return {"method": "ctrnn", "population": 50}


def _search_settings(study: Mapping[str, Any]) -> dict[str, Any]:
    return {key: study[key] for key in ("method", "population") if key in study}
