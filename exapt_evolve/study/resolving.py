"""Edits to a valid study: naming its tasks, adding controls, scaling it and choosing arms."""

import itertools
import re
from collections.abc import Iterable, Sequence
from typing import Any

import gymnasium as gym

from exapt_envs.settings import unknown
from exapt_evolve.study.schema import Study

CONTROLS = ("drift", "fresh-start")


def name_tasks(study: Study) -> Study:
    """Give every id that a stage or a probe uses an entry in `tasks`."""
    data = study.to_data()
    tasks = data.setdefault("tasks", {})

    def name_of(task: str, options: dict[str, Any]) -> str:
        if task in tasks and not options:
            return task
        if task not in tasks and ":" not in task and task not in gym.registry:
            raise ValueError(unknown("task", task, [*tasks, *gym.registry]))
        spec = dict(tasks.get(task, {"id": task}))
        if options:
            spec["options"] = {**spec.get("options", {}), **options}
        stem = task if task in tasks else re.sub(r".*[/:]|-v\d+$", "", task)
        names = (stem if number == 1 else f"{stem}-{number}" for number in itertools.count(1))
        return next(name for name in names if tasks.setdefault(name, spec) == spec)

    for arm in data["arms"].values():
        for stage in arm["stages"]:
            options = stage.pop("options", {})
            if "task" in stage:
                stage["task"] = name_of(stage["task"], options)
            for niche, task in stage.get("niches", {}).items():
                stage["niches"][niche] = name_of(task, options)
    data["probes"] = [name_of(probe, {}) for probe in study.probes]
    if study.outcome.probe:
        data["outcome"]["probe"] = name_of(study.outcome.probe, {})
    return Study.parse(data)


def add_controls(study: Study, controls: Any) -> Study:
    """Copy each arm that switches task, once for each kind of control."""
    data = study.to_data()
    for kind in controls if isinstance(controls, list) else [controls]:
        if kind not in CONTROLS:
            raise ValueError(f"controls: {unknown('control', kind, CONTROLS)}")
        for name, arm in study.to_data()["arms"].items():
            *earlier, last = arm["stages"]
            if all(study.arms[name].stages[-1].tasks == s.tasks for s in study.arms[name].stages):
                continue
            if kind == "drift":
                arm["stages"] = [*({**stage, "selection": "random"} for stage in earlier), last]
            else:
                last["fresh_start"] = True
            if data["arms"].setdefault(f"{name}-{kind}", arm) is not arm:
                raise ValueError(f"controls: there is already an arm named {name}-{kind}")
    return Study.parse(data)


def scale(study: Study, factor: float) -> Study:
    """Multiply every stage's length. Running totals are rounded, so equal arms stay equal."""
    if not 0 < factor <= 1e6:
        raise ValueError(f"the scale must be above 0 and at most a million, not {factor}")
    data = study.to_data()
    for arm in data["arms"].values():
        for key in ("generations", "evaluations", "steps"):
            total = scaled_total = 0
            for stage in (stage for stage in arm["stages"] if key in stage):
                total += stage[key]
                stage[key] = max(1, round(total * factor) - scaled_total)
                scaled_total += stage[key]
        for stage in arm["stages"]:
            if "until_generation" in stage:
                stage["until_generation"] = max(1, round(stage["until_generation"] * factor))
    marks = {round(generation * factor) for generation in study.outcome.at_generations}
    data["outcome"]["at_generations"] = sorted(marks)
    return Study.parse(data)


def choose_arms(study: Study, names: Sequence[str]) -> Study:
    _require("arm", names, study.arms)
    chosen = {name: arm for name, arm in study.arms.items() if name in names}
    return study.model_copy(update={"arms": chosen})


def check_references(study: Study) -> None:
    """Refuse a name that points at nothing. A resolved study may lack the control it names."""
    if len({name.casefold() for name in study.arms}) < len(study.arms):
        raise ValueError("two arms differ only in letter case, and would share a folder")
    for name, arm in study.arms.items():
        niches = list(arm.stages[0].tasks)
        if any(list(stage.tasks) != niches for stage in arm.stages):
            raise ValueError(f"arms.{name}: every stage must list the same niches, in one order")
        _require("niche", [end for route in arm.routes for end in (route.source, route.to)], niches)
        _require("niche", [study.outcome_niche(name)], niches)
        study.method_of(name)


def check_controls(study: Study) -> None:
    named = [study.outcome.control, *(arm.control for arm in study.arms.values())]
    _require("control arm", filter(None, named), study.arms)


def _require(what: str, names: Iterable[str], known: Any) -> None:
    for name in names:
        if name not in known:
            raise ValueError(unknown(what, name, known))
