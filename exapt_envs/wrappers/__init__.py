"""Wrappers that change the task under an agent."""

from exapt_envs.wrappers.switch import TaskSwitch

__all__ = ["TaskSwitch"]
