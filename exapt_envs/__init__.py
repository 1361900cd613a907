"""Gymnasium tasks for studying exaptation. Importing this registers every `Exapt/` id."""

import importlib
from typing import TYPE_CHECKING, Any

from exapt_envs.registry import register_built_in_tasks, register_task, task_ids

if TYPE_CHECKING:
    from exapt_envs.wrappers import (
        TaskBlend,
        TaskProbe,
        TaskSwitch,
        VectorTaskBlend,
        VectorTaskProbe,
        VectorTaskSwitch,
    )

register_built_in_tasks()

__all__ = [
    "TaskBlend",
    "TaskProbe",
    "TaskSwitch",
    "VectorTaskBlend",
    "VectorTaskProbe",
    "VectorTaskSwitch",
    "register_task",
    "task_ids",
]


def __getattr__(name: str) -> Any:
    # The wrappers load on first use, so that registering the ids stays quick.
    if name in __all__:
        return getattr(importlib.import_module("exapt_envs.wrappers"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
