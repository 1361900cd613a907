"""Making the other task of a wrapper, and checking that it suits the first."""

import json
from collections.abc import Iterator, Mapping
from typing import Any, TypeAlias

import gymnasium as gym
from gymnasium.envs.registration import EnvSpec
from gymnasium.vector import VectorEnv, VectorWrapper

from exapt_envs.registry import ENTRY_POINT, find_spec, load_task
from exapt_envs.spaces import require_equal_spaces
from exapt_envs.task import Task

# An id, an environment, or a spec; a spec that has been through JSON is a mapping.
Other: TypeAlias = "str | gym.Env[Any, Any] | VectorEnv | EnvSpec | Mapping[str, Any]"


def is_env(thing: Any) -> bool:
    return isinstance(thing, gym.Env | VectorEnv)


def task_name(env: Any) -> str:
    return env.spec.id if env.spec else type(env.unwrapped).__name__


def layers(env: Any) -> Iterator[Any]:
    """`env` and everything that it wraps now, from the outside in."""
    yield env
    if isinstance(env, gym.Wrapper | VectorWrapper):
        yield from layers(env.env)


def cores(env: Any) -> list[Any]:
    """The unwrapped environment of every stage."""
    for layer in layers(env):
        if hasattr(layer, "sides"):
            return [core for side in layer.sides for core in cores(side)]
    return [env.unwrapped]


def as_spec(other: Any) -> EnvSpec:
    if isinstance(other, Mapping):
        given = {key: other[key] for key in other.keys() - {"namespace", "name", "version"}}
        return EnvSpec.from_json(json.dumps(given))
    if not isinstance(other, EnvSpec):
        raise TypeError(f"give an environment or an id, not {other!r:.80}")
    return other


def for_the_record(other: Other) -> Any:
    """What a spec keeps of a wrapper's other task."""
    return getattr(other, "spec", None) or other


def make_relative(env: Any, other: Other, options: Mapping[str, Any] | None) -> Any:
    """The environment that a switch leads to: a vector like `env` if that is one."""
    vector = isinstance(env, VectorEnv)
    if is_env(other):
        if options:
            raise ValueError("options go with an id; an environment has its own already")
        if isinstance(other, VectorEnv) != vector:
            raise TypeError("a switch joins two single environments, or two vectors")
        return other
    if not isinstance(other, str):
        return (gym.make_vec if vector else gym.make)(as_spec(other), **(options or {}))
    spec, settings = find_spec(other), {"render_mode": env.render_mode} if env.render_mode else {}
    ours = spec.entry_point == ENTRY_POINT
    if ours:
        settings |= _inherited(env, load_task(spec.kwargs["task"]))
    settings |= options or {}
    if not vector:
        return gym.make(other, **settings)
    mode = {"autoreset_mode": env.metadata["autoreset_mode"]}
    if not ours:
        return gym.make_vec(other, env.num_envs, "sync", mode, **settings)
    threads = getattr(getattr(env.unwrapped, "settings", None), "threads", None)
    return gym.make_vec(other, env.num_envs, **{"threads": threads, **mode, **settings})


def make_judge(env: Any, other: Other, options: Mapping[str, Any] | None) -> Task:
    """A task that can judge the episodes of `env`. An id inherits the horizon too."""
    if is_env(other):
        judge = _task_of(getattr(other, "unwrapped", None)).with_options(**(options or {}))
    else:
        spec = find_spec(other) if isinstance(other, str) else as_spec(other)
        if spec.entry_point != ENTRY_POINT:
            raise ValueError(f"{spec.id} is not an Exapt task, so it cannot judge an episode")
        kind = load_task(spec.kwargs["task"])
        given = {key: value for key, value in spec.kwargs.items() if key in kind.model_fields}
        inherited = _inherited(env, kind, "horizon") if isinstance(other, str) else {}
        judge = kind.parse({**inherited, **given, **(options or {})})
    for task in map(_task_of, cores(env)):
        names = type(task).__name__, type(judge).__name__
        if task.world != judge.world:
            raise ValueError(
                f"{names[1]} belongs to the {judge.world} world, so it cannot judge an episode "
                f"of {names[0]}, in the {task.world} world"
            )
        require_equal_spaces(names, *((t.observation_space, t.action_space) for t in (task, judge)))
    return judge


def _task_of(core: Any) -> Task:
    task = getattr(core, "task", None)
    if not isinstance(task, Task):
        raise ValueError(
            f"{core} is not an Exapt task. For a sync or async vector of ours, "
            "wrap each copy instead, with make_vec's `wrappers`."
        )
    return task


def _inherited(env: Any, kind: type[Task], *also: str) -> dict[str, Any]:
    """The world's options of `env`, if `kind` is a task of the same world."""
    core = env.unwrapped
    task = getattr(core, "task", None)
    if hasattr(core, "call") and core.spec and core.spec.entry_point == ENTRY_POINT:
        task = core.call("task")[0]  # a sync or async vector of ours
    if not isinstance(task, Task) or task.world != kind.world:
        return {}
    given = task.given_options()
    return {name: given[name] for name in (*kind.world_options, *also) if name in given}
