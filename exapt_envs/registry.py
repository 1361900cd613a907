"""The table of tasks, and their registration with Gymnasium. It imports no world."""

import importlib
import pkgutil
from collections.abc import Iterable
from typing import TYPE_CHECKING, cast

import gymnasium as gym

if TYPE_CHECKING:
    from exapt_envs.task import Task

# Each name is a class in `exapt_envs.<world>.tasks`, and the id `Exapt/<name>-v0`.
WORLDS = {
    "board": {
        "BallGame": "Steer and multiply a falling ball to collect points",
        "LEA": "Enclose the largest area",
        "PLCR": "Grow one large region of each of four colours",
        "Sieve": "Leave many small holes",
        "CRD": "Place coloured rings at many different distances",
        "BallGameLEA": "Play the ball game and enclose area at once",
    },
    "maze": {
        "Maze": "Find an unseen finish, with paint for memory",
        "MazeExplore": "Visit as many cells as possible",
    },
    "regression": {
        "Regression": "Predict a function, its derivative, or your own data",
    },
    "creature": {
        "FlatTerrain": "Travel over flat ground",
        "Jump": "Jump high",
        "RoughTerrain": "Travel over blocks of uneven height",
        "SphereCatch": "Keep falling spheres off the ground",
        "SphereTransport": "Catch a sphere and carry it far",
        "Water": "Swim far",
    },
    "navigator": {
        "NavigatorApproach": "Approach a target",
        "NavigatorAvoid": "Approach a target among obstacles",
        "NavigatorChase": "Chase a moving target among obstacles",
        "Navigator": "Carry moving targets to a depot",
        "NavigatorPushTiers": "Push one target to its depot, rewarded in tiers",
        "NavigatorPush": "Push twenty targets, each to its own depot",
    },
    "eel": {
        "EelSwim": "Swim forward with a soft body",
        "EelSeek": "Swim to a goal at one side",
    },
}

ENTRY_POINT = "exapt_envs.env:TaskEnv"
VECTOR_ENTRY_POINT = "exapt_envs.vector:TaskVectorEnv"


def task_ids(world: str | None = None) -> list[str]:
    """The ids of the built-in tasks, or of one world's."""
    if world and world not in WORLDS:
        raise _unknown("world", world, WORLDS)
    worlds = [WORLDS[world]] if world else WORLDS.values()
    return [f"Exapt/{name}-v0" for tasks in worlds for name in tasks]


def register_task(task_id: str, task: "str | type[Task]") -> None:
    """Give a `Task` class, or its `module:Class` path, a Gymnasium id."""
    gym.register(task_id, ENTRY_POINT, vector_entry_point=VECTOR_ENTRY_POINT, kwargs={"task": task})


def find_spec(task_id: str) -> gym.envs.registration.EnvSpec:
    """The registration of an id, or of `module:id` once that module is imported."""
    module, _, name = task_id.rpartition(":")
    if module:
        try:
            importlib.import_module(module)
        except ImportError as error:
            raise ValueError(f"cannot import {module!r} for the id {task_id!r}: {error}") from error
    if name not in gym.registry:
        raise _unknown("task", name, gym.registry)
    return gym.registry[name]


def _unknown(what: str, name: str, choices: Iterable[str]) -> ValueError:
    from exapt_envs.settings import unknown  # keeps validation out of a bare import

    return ValueError(unknown(what, name, choices))


def load_task(task: "str | type[Task]") -> "type[Task]":
    return cast("type[Task]", pkgutil.resolve_name(task) if isinstance(task, str) else task)


def register_built_in_tasks() -> None:
    for world, tasks in WORLDS.items():
        for name in tasks:
            register_task(f"Exapt/{name}-v0", f"exapt_envs.{world}.tasks:{name}")
