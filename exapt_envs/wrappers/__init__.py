"""Wrappers that change the task under an agent, or judge it by another."""

from exapt_envs.wrappers.blend import TaskBlend, VectorTaskBlend
from exapt_envs.wrappers.probe import TaskProbe, VectorTaskProbe
from exapt_envs.wrappers.switch import TaskSwitch
from exapt_envs.wrappers.vector_switch import VectorTaskSwitch

__all__ = [
    "TaskBlend",
    "TaskProbe",
    "TaskSwitch",
    "VectorTaskBlend",
    "VectorTaskProbe",
    "VectorTaskSwitch",
]
