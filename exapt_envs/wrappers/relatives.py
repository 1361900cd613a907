"""Making the other task of a wrapper, and checking that an agent can move to it."""

from typing import Any

import gymnasium as gym
from gymnasium.envs.registration import EnvSpec

from exapt_envs.registry import ENTRY_POINT, find_spec, load_task


def inherited_options(env: Any, task_id: str) -> dict[str, Any]:
    """The world's options and the render mode of `env`, for another task of the same world."""
    options = {"render_mode": env.render_mode} if env.render_mode else {}
    spec, task = find_spec(task_id), getattr(env.unwrapped, "task", None)
    if spec.entry_point == ENTRY_POINT:
        other = load_task(spec.kwargs["task"])
        if other.world == getattr(task, "world", None):
            given = env.unwrapped.task.given_options()
            options |= {name: given[name] for name in other.world_options if name in given}
    return options


def make_relative(env: gym.Env[Any, Any], other: "str | EnvSpec | gym.Env[Any, Any]") -> Any:
    if isinstance(other, str):
        return gym.make(other, **inherited_options(env, other))
    if isinstance(other, EnvSpec):
        return gym.make(other)
    if not isinstance(other, gym.Env):
        raise TypeError(f"give an environment or an id, not {other!r}")
    return other


def task_name(env: Any) -> str:
    return env.spec.id if env.spec else type(env.unwrapped).__name__
