"""The logic of a switch, for one environment or many."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from gymnasium.vector import VectorEnv

from exapt_envs.spaces import require_equal_spaces
from exapt_envs.wrappers.relatives import Other, for_the_record, layers, make_relative, task_name
from exapt_envs.wrappers.schedule import Ending, Schedule

_SPACES = ("action_space", "observation_space", "single_action_space", "single_observation_space")


class Stages:
    """Decides on which of two `sides` an episode begins. The first may hold earlier stages."""

    _wrap: Any  # from the wrapper class that this is mixed into

    def __init__(
        self,
        env: Any,
        to: Other,
        after_episodes: int | None = None,
        after_steps: int | None = None,
        after_return: float | None = None,
        window: int = 10,
        options: Mapping[str, Any] | None = None,
    ) -> None:
        ending = {
            "after_episodes": after_episodes,
            "after_steps": after_steps,
            "after_return": after_return,
            "window": window,
        }
        self._wrap(env, to=for_the_record(to), options=options, **ending)
        self._schedule = Schedule(Ending.parse(ending))
        self.sides = env, make_relative(env, to, options)
        self._names = task_name(env), task_name(self.sides[1])
        require_equal_spaces(self._names, *map(_spaces_of_one, self.sides))
        # A space carries a generator, which the user may have seeded, so keep the first side's.
        for name in _SPACES:
            if hasattr(env, name):
                setattr(self, name, getattr(env, name))
        self._earlier: Any = next((at for at in layers(env) if isinstance(at, Stages)), None)
        self._last_stage: int = self._earlier._last_stage + 1 if self._earlier else 1
        self._wants_second = False
        self._seeders: dict[int, Any] = {}  # each a generator, or until it is needed its seed
        self._prepare()

    @property
    def stage(self) -> int:
        """The stage in force, from 0. Setting it takes effect, afresh, with the next episode."""
        return self._stage_in_force()

    @stage.setter
    def stage(self, stage: int) -> None:
        if stage not in range(self._last_stage + 1):
            raise ValueError(f"the stages are 0 to {self._last_stage}, not {stage!r}")
        self._wants_second = stage == self._last_stage
        self._schedule.restart()
        self._stop_counting()
        if self._earlier and not self._wants_second:
            self._earlier.stage = stage

    def switch(self) -> None:
        """Begin the next stage, if there is one, with the next episode."""
        self.stage = min(self.stage + 1, self._last_stage)

    def _prepare(self) -> None:
        raise NotImplementedError

    def _stage_in_force(self) -> int:
        raise NotImplementedError

    def _stop_counting(self) -> None:
        """Leave the episodes under way out of the schedule."""
        raise NotImplementedError

    def _next_stage(self) -> int:
        """The stage of an episode that begins now."""
        before = self._earlier._next_stage() if self._earlier else 0
        due = before == self._last_stage - 1 and self._schedule.due
        return self._last_stage if self._wants_second or due else before

    def _choose_second(self) -> bool:
        self._wants_second = self._next_stage() == self._last_stage
        return self._wants_second

    def _seed(self, copy: int, given: int | None, moving: bool) -> int | None:
        """The seed for a copy's reset. One given seed fixes those of all its later stages."""
        if given is not None:
            self._seeders[copy] = [given, self._last_stage]
        elif moving and copy in self._seeders:
            seeder = self._seeders[copy] = np.random.default_rng(self._seeders[copy])
            return int(seeder.integers(2**31))
        return given


def _spaces_of_one(env: Any) -> tuple[Any, Any]:
    if isinstance(env, VectorEnv):
        return env.single_observation_space, env.single_action_space
    return env.observation_space, env.action_space
