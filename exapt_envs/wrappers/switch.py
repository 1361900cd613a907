"""Moving an agent from one task to another."""

import copy
from typing import Any

import gymnasium as gym
from gymnasium.envs.registration import EnvSpec

from exapt_envs.spaces import require_equal_spaces
from exapt_envs.wrappers.relatives import make_relative, task_name
from exapt_envs.wrappers.schedule import Ending, Schedule


class TaskSwitch(gym.Wrapper[Any, Any, Any, Any], gym.utils.RecordConstructorArgs):
    """Plays `env`, then `to`. The switch happens at a `reset`, never within an episode.

    It comes after `after_episodes` finished episodes, after `after_steps` steps, when the mean
    return of the last `window` episodes reaches `after_return`, or on `switch()`, whichever is
    first. An id given as `to` inherits the world's options and the render mode of `env`.

    Wrap again for a third stage: its counts start when the second stage does. Reseeding does not
    rewind the schedule; setting `stage` does. `info["task"]` names the task in force.
    """

    def __init__(
        self,
        env: gym.Env[Any, Any],
        to: "str | EnvSpec | gym.Env[Any, Any]",
        after_episodes: int | None = None,
        after_steps: int | None = None,
        after_return: float | None = None,
        window: int = 10,
    ) -> None:
        ending = {
            "after_episodes": after_episodes,
            "after_steps": after_steps,
            "after_return": after_return,
            "window": window,
        }
        recorded = (to.spec or to) if isinstance(to, gym.Env) else to
        gym.utils.RecordConstructorArgs.__init__(
            self, _disable_deepcopy=True, to=recorded, **ending
        )
        gym.Wrapper.__init__(self, env)
        self._schedule = Schedule(Ending.parse(ending))
        self._first, self._second = env, make_relative(env, to)
        self._names = task_name(self._first), task_name(self._second)
        require_equal_spaces(
            self._names,
            *((each.observation_space, each.action_space) for each in (env, self._second)),
        )
        self._earlier = _switch_within(env)
        self._last_stage: int = self._earlier._last_stage + 1 if self._earlier else 1
        self._wants_second = self._counting = False
        self._return = 0.0

    @property
    def stage(self) -> int:
        """The stage in force, from 0. Setting it takes effect, afresh, at the next `reset`."""
        if self.env is self._second:
            return self._last_stage
        return self._earlier.stage if self._earlier else 0

    @stage.setter
    def stage(self, stage: int) -> None:
        if stage not in range(self._last_stage + 1):
            raise ValueError(f"the stages are 0 to {self._last_stage}, not {stage!r}")
        self._wants_second = stage == self._last_stage
        self._schedule.restart()
        self._counting = False
        if self._earlier and not self._wants_second:
            self._earlier.stage = stage

    def switch(self) -> None:
        """Begin the next stage, if there is one, at the next `reset`."""
        self.stage = min(self.stage + 1, self._last_stage)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Any, dict[str, Any]]:
        self._wants_second = self._next_stage() == self._last_stage
        env = self._second if self._wants_second else self._first
        if env is not self.env and seed is None:
            # One seed fixes the whole schedule.
            seed = int(self.env.np_random.integers(2**31))
        self.env, self._return = env, 0.0
        observation, info = env.reset(seed=seed, options=options)
        self._counting = self.stage == self._last_stage - 1
        return observation, self._labelled(info)

    def step(self, action: Any) -> tuple[Any, Any, bool, bool, dict[str, Any]]:
        observation, reward, terminated, truncated, info = self.env.step(action)
        if self._counting:
            self._schedule.steps += 1
            self._return += float(reward)
            if terminated or truncated:
                self._schedule.finish_episode(self._return)
        return observation, reward, terminated, truncated, self._labelled(info)

    def close(self) -> None:
        self._first.close()
        self._second.close()

    @property
    def spec(self) -> EnvSpec | None:  # type: ignore[override]
        """The recipe for the whole schedule, whichever stage is in force."""
        at_start = copy.copy(self)
        at_start.env = self._first
        return super(TaskSwitch, at_start).spec

    def _next_stage(self) -> int:
        """The stage that a `reset` would now begin."""
        before = self._earlier._next_stage() if self._earlier else 0
        due = before == self._last_stage - 1 and self._schedule.due
        return self._last_stage if self._wants_second or due else before

    def _labelled(self, info: dict[str, Any]) -> dict[str, Any]:
        second = self.env is self._second
        return info if self._earlier and not second else {**info, "task": self._names[second]}


def _switch_within(env: gym.Env[Any, Any]) -> TaskSwitch | None:
    while isinstance(env, gym.Wrapper) and not isinstance(env, TaskSwitch):
        env = env.env
    return env if isinstance(env, TaskSwitch) else None
