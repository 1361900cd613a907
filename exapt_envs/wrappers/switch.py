"""Moving an agent from one task to another."""

import copy
from typing import Any

from gymnasium.envs.registration import EnvSpec

from exapt_envs.wrappers.base import Info, SingleWrapper
from exapt_envs.wrappers.stages import Stages
from exapt_envs.wrappers.vector_switch import VectorTaskSwitch


class TaskSwitch(Stages, SingleWrapper):
    """Plays `env`, then `to`. The switch happens at a `reset`, never within an episode.

    It comes after `after_episodes` finished episodes, after `after_steps` steps, when the mean
    return of the last `window` episodes reaches `after_return`, or on `switch()`, whichever is
    first. An id given as `to` inherits the world's options and the render mode of `env`, and
    takes any further `options`.

    Wrap again for a third stage: its counts start when the second stage does. Reseeding does not
    rewind the schedule; setting `stage` does. `info["task"]` names the task in force.
    """

    vector_form = VectorTaskSwitch

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Any, Info]:
        env = self.sides[self._choose_second()]
        seed = self._seed(0, seed, moving=env is not self.env)
        self.env, self._return = env, 0.0
        observation, info = env.reset(seed=seed, options=options)
        self._counting = self.stage == self._last_stage - 1
        return observation, self._labelled(info)

    def step(self, action: Any) -> tuple[Any, Any, bool, bool, Info]:
        observation, reward, terminated, truncated, info = self.env.step(action)
        if self._counting:
            self._schedule.steps += 1
            self._return += float(reward)
            if terminated or truncated:
                self._schedule.finish_episode(self._return)
        return observation, reward, terminated, truncated, self._labelled(info)

    def close(self) -> None:
        for side in self.sides:
            side.close()

    @property
    def spec(self) -> EnvSpec | None:  # type: ignore[override]
        """The recipe for the whole schedule, whichever stage is in force."""
        at_start = copy.copy(self)
        at_start.env = self.sides[0]
        return super(TaskSwitch, at_start).spec

    def _prepare(self) -> None:
        self._counting, self._return = False, 0.0

    def _stage_in_force(self) -> int:
        if self.env is self.sides[1]:
            return self._last_stage
        return self._earlier.stage if self._earlier else 0

    def _stop_counting(self) -> None:
        self._counting = False

    def _labelled(self, info: Info) -> Info:
        second = self.env is self.sides[1]
        return info if self._earlier and not second else {**info, "task": self._names[second]}
