"""Finding the champions that a name or a folder stands for, and moving them to other tasks."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import gymnasium as gym

from exapt_envs.registry import find_spec
from exapt_envs.settings import unknown
from exapt_envs.spaces import require_equal_spaces
from exapt_evolve.catalogue import shipped_champions
from exapt_evolve.champions import Champion, load_champion
from exapt_evolve.evaluation.arena import Arena
from exapt_evolve.storage.folder import CHAMPION, STUDY, RunFolder, StudyFolder
from exapt_evolve.study.schema import TaskSpec


def find_champions(
    source: str | Path, arm: str | None = None, run: int | None = None, stages: bool = False
) -> list[Champion]:
    """From a champion's file, a shipped champion's name, a run's folder or a study's.

    A study gives its best run, of `arm` or with the seed `run` if those are given. With `stages`,
    a run gives the champion of every stage and niche, in order.
    """
    path, shipped = Path(source), shipped_champions()
    if (path / STUDY).is_file():
        path = _best_run(StudyFolder(path), arm, run).path
    elif path.exists() and (arm is not None or run is not None):
        raise ValueError(f"{path} is not a study's folder, so it has no arms or runs to choose")
    if path.is_file():
        return [load_champion(path)]
    if (path / CHAMPION).is_file():
        return champions_of_run(path) if stages else [load_champion(path / CHAMPION)]
    if str(source) in shipped:
        return [load_champion(shipped[str(source)])]
    if path.is_dir():
        raise ValueError(f"{path} holds neither a study ({STUDY}) nor a champion ({CHAMPION})")
    raise ValueError(unknown("file, folder or shipped champion", str(source), shipped))


def champions_of_run(folder: Path) -> list[Champion]:
    """Of each stage and niche, ending with the outcome's."""
    return [load_champion(file) for file in sorted(folder.glob("champion*.json"), key=_stage)]


def _stage(file: Path) -> tuple[float, bool, str]:
    number = re.match(r"champion-stage(\d+)", file.name)
    return int(number[1]) if number else float("inf"), file.name == CHAMPION, file.name


def _best_run(folder: StudyFolder, arm: str | None, seed: int | None) -> RunFolder:
    if arm is not None and arm not in folder.stored.arms:
        raise ValueError(unknown("arm", arm, folder.stored.arms))
    chosen = (run for run in folder.runs() if arm in (None, run.arm) and seed in (None, run.seed))
    records = {run: record for run in chosen if (record := run.record())}
    if not records:
        which = ("" if arm is None else f" of {arm}") + (
            "" if seed is None else f" with seed {seed}"
        )
        raise ValueError(f"{folder.path} has no finished run{which}")
    if len({record["outcome"]["name"] for record in records.values()}) > 1:
        raise ValueError("this study's arms have different measures: choose one with --arm")

    def score(run: RunFolder) -> float:
        fitness, maximise = records[run]["row"]["fitness"], records[run]["outcome"]["maximise"]
        return -float("inf") if fitness is None else fitness if maximise else -fitness

    return max(records, key=score)


def require_registered(task: TaskSpec) -> None:
    if task.id not in gym.registry:
        raise ValueError(
            f"the task {task.id!r} is not registered. If a module of yours registers it, add "
            "--import MODULE, or from Python import it"
        )


def on_task(champion: Champion, task: TaskSpec) -> Champion:
    """The same agent and seed on another task, where its fitness is not yet known."""
    task = task.model_copy(update={"id": task.id.rpartition(":")[2]})  # data imports nothing
    require_registered(champion.task)
    require_registered(task)
    moved = champion.model_copy(update={"task": task, "fitness": None, "components": {}})
    arenas = (Arena(each.task.id, each.episodes[0][1]) for each in (champion, moved))
    require_equal_spaces((champion.task.id, task.id), *(arena.spaces for arena in arenas))
    return moved.with_policy(champion.policy)


def recast(champion: Champion, task_id: str | None, options: Mapping[str, Any]) -> Champion:
    """With options changed, or on another id, which inherits the options of the world.

    An id written as `module:Name-v0` is imported, which a champion's own id never is.
    """
    spec, task_id = champion.task, task_id and find_spec(task_id).id
    require_registered(spec)
    if task_id not in (None, spec.id):
        task = Arena(spec.id, champion.episodes[0][1]).task
        kept = {k: v for k, v in spec.options.items() if task and k in task.world_options}
        spec = TaskSpec(id=str(task_id), options=kept)
    elif not options:
        return champion
    changed = {
        "options": {**spec.options, **options},
        "cases": [{**c, **options} for c in spec.cases],
    }
    return on_task(champion, spec.model_copy(update=changed))
