"""Gymnasium tasks for studying exaptation. Importing this registers every `Exapt/` id."""

from exapt_envs.registry import register_built_in_tasks, register_task, task_ids

register_built_in_tasks()

__all__ = ["register_task", "task_ids"]
