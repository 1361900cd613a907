"""Reporting another task's measure of an episode, without rewarding it."""

from collections.abc import Mapping
from typing import Any

from exapt_envs.spaces import Floats
from exapt_envs.vector.env import outcomes_as_info
from exapt_envs.wrappers.base import Info, ManyWrapper, SingleWrapper
from exapt_envs.wrappers.relatives import Other, for_the_record, layers, make_judge
from exapt_envs.wrappers.witness import Witness


class _Probe:
    _wrap: Any  # from the wrapper class that this is mixed into

    def __init__(
        self, env: Any, task: Other, name: str = "probe", options: Mapping[str, Any] | None = None
    ) -> None:
        self._wrap(env, task=for_the_record(task), name=name, options=options)
        self.judge, self.name = make_judge(env, task, options), name
        taken = [layer.name for layer in layers(env) if isinstance(layer, _Probe)]
        if name in (*taken, "fitness", "task", "blend", *self.judge.measure.components):
            raise ValueError(f"info[{name!r}] is in use; give this probe another `name`")
        self._prepare()

    def _prepare(self) -> None: ...


class VectorTaskProbe(_Probe, ManyWrapper):
    """`TaskProbe` for a vector."""

    def _prepare(self) -> None:
        self._witness = Witness(self.env, self.judge, every_step=False)

    def step(self, actions: Any) -> tuple[Any, Floats, Floats, Floats, Info]:
        (observations, rewards, terminated, truncated, info), outcomes = self._witness.step(actions)
        if (ended := terminated | truncated).any():
            outcomes[~ended] = 0
            report = outcomes_as_info(self.judge.measure, outcomes, ended)
            self._add_to_last_info(info, self.name, report, ended)
        return observations, rewards, terminated, truncated, info


class TaskProbe(_Probe, SingleWrapper):
    """Adds `info[name]` to each episode's last step: the fitness and components by `task`.

    `task` is another task of the same world. An id inherits the world's options and the horizon
    of `env`, and takes any further `options`. Nothing else changes.
    """

    vector_form = VectorTaskProbe

    def step(self, action: Any) -> tuple[Any, Any, bool, bool, Info]:
        observation, reward, terminated, truncated, info = self.env.step(action)
        if terminated or truncated:
            core: Any = self.unwrapped
            info = {**info, self.name: self.judge.final_info(core.state)}
        return observation, reward, terminated, truncated, info
