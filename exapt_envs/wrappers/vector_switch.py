"""Moving every copy of a vector from one task to another, each when its episode ends."""

from typing import Any

import numpy as np
from gymnasium.vector import AsyncVectorEnv, AutoresetMode, SyncVectorEnv

from exapt_envs.spaces import Floats
from exapt_envs.vector.env import TaskVectorEnv, reset_mask
from exapt_envs.vector.seeds import seed_for_each
from exapt_envs.wrappers.base import Info, ManyWrapper, Phases
from exapt_envs.wrappers.merging import merged, merged_info
from exapt_envs.wrappers.relatives import cores, layers
from exapt_envs.wrappers.stages import Stages

_OF_THE_LAST_EPISODE = ("final_obs", "_final_obs", "final_info", "_final_info")


class VectorTaskSwitch(Stages, ManyWrapper):
    """`TaskSwitch` for a vector. Episodes, steps and returns are counted over all the copies.

    Once the switch is due, each copy finishes its episode and begins the next on the new task.
    Meanwhile both vectors are stepped, and each copy's results come from its own side.
    `stages` has each copy's stage, and `stage` is the highest.
    """

    _observations: Any = None

    @property
    def stages(self) -> Floats:
        return np.where(self.moved, self._last_stage, self._earlier.stages if self._earlier else 0)

    def reset(self, *, seed: Any = None, options: Info | None = None) -> tuple[Any, Info]:
        mask = reset_mask(options, self.num_envs)
        observations, info = self._begin(mask, seed, options)
        self._waiting[mask] = False
        self._start_counting(mask)
        return observations, {**info, "task": self._tasks_of(mask), "_task": mask.copy()}

    def step(self, actions: Any) -> tuple[Any, Floats, Floats, Floats, Info]:
        result = self._step_both(actions) if self._mixed else self.env.step(actions)
        self._observations, rewards, terminated, truncated, info = result
        phases = self._phases(terminated, truncated)
        if not self._wants_second:
            self._count(phases, rewards)
        if phases.began.any():
            info = self._after_autoreset(phases.began, info)
        info["task"], info["_task"] = self._tasks.copy(), np.ones(self.num_envs, np.bool_)
        return self._observations, rewards, terminated, truncated, info

    def render(self) -> Any:
        if not self._mixed or self.render_mode is None:
            return self.env.render()
        frames = [side.render() for side in self.sides]
        return tuple(frames[side][row] for row, side in enumerate(self.moved.tolist()))

    def close(self, **kwargs: Any) -> None:
        for side in self.sides:
            side.close(**kwargs)

    def _prepare(self) -> None:
        second = self.sides[1]
        forms = [(side.num_envs, side.metadata.get("autoreset_mode")) for side in self.sides]
        if forms[0] != forms[1]:
            raise ValueError(
                f"the vectors differ in size or autoreset mode: {forms[0]} and {forms[1]}"
            )
        require_partial_resets(second)
        self.moved = np.zeros(self.num_envs, np.bool_)  # which copies are on the second side
        self._mixed = False
        self._counting = np.zeros(self.num_envs, np.bool_)
        self._returns = np.zeros(self.num_envs)
        self._tasks = np.full(self.num_envs, self._names[0], object)

    def _stage_in_force(self) -> int:
        return int(self.stages.max())

    def _stop_counting(self) -> None:
        self._counting[:] = False

    def _step_both(self, actions: Any) -> Any:
        first, second = (side.step(actions) for side in self.sides)
        self._keep_running(0, self.moved & (first[2] | first[3]))
        self._keep_running(1, ~self.moved & (second[2] | second[3]))
        *batches, _ = zip(first, second, strict=True)
        values = (merged(*pair, self.moved) for pair in batches)
        return *values, merged_info(first[4], second[4], self.moved)

    def _keep_running(self, side: int, unused: Floats) -> None:
        """Rows whose copies are on the other side are still stepped, so they need an episode."""
        if self._mode is AutoresetMode.DISABLED and unused.any():
            self.sides[side].reset(options={"reset_mask": unused})

    def _count(self, phases: Phases, rewards: Floats) -> None:
        self._schedule.steps += int(np.count_nonzero(phases.acted & self._counting))
        self._returns += rewards
        for episode_return in self._returns[phases.ended & self._counting].tolist():
            self._schedule.finish_episode(episode_return)

    def _after_autoreset(self, began: Floats, info: Info) -> Info:
        if self._mode is AutoresetMode.SAME_STEP:
            self._add_to_last_info(info, "task", self._tasks_of(began), began)
        movers = began & (self.moved != self._choose_second())
        if movers.any():
            last = {key: info[key] for key in _OF_THE_LAST_EPISODE if key in info}
            info = merged_info(info, self._begin(movers, None, None)[1], movers) | last
        self._start_counting(began)
        return info

    def _begin(self, mask: Floats, seed: Any, options: Info | None) -> tuple[Any, Info]:
        """Reset some copies, on the side that is due."""
        second = self._choose_second()
        env, there = self.sides[second], self.moved == second
        seeds = seed_for_each(seed, self.num_envs)
        for row in mask.nonzero()[0].tolist():
            seeds[row] = self._seed(row, seeds[row], moving=not there[row])
        options = {key: value for key, value in (options or {}).items() if key != "reset_mask"}
        # A side that has had no copies is reset whole, since all its rows will now be stepped.
        if there.any() and not mask.all():
            require_partial_resets(env)
            options["reset_mask"] = mask.copy()
        observations, info = env.reset(seed=seed if there.all() else seeds, options=options or None)
        if not mask.all():
            observations = merged(self._observations, observations, mask)
            info = merged_info({}, info, mask)
        self.env, self._observations, self.moved[mask] = env, observations, second
        self._mixed = bool((self.moved != second).any())
        if self._mixed:
            self._keep_running(not second, mask & ~there)
        return observations, info

    def _start_counting(self, began: Floats) -> None:
        self._returns[began] = 0
        self._counting[began] = self.stages[began] == self._last_stage - 1
        before = self._earlier._tasks if self._earlier else self._names[0]
        self._tasks = np.where(self.moved, self._names[1], before).astype(object)

    def _tasks_of(self, mask: Floats) -> Floats:
        return np.where(mask, self._tasks, np.array(None))


def require_partial_resets(env: Any) -> None:
    """Other native vectors ignore `reset_mask`, and would quietly reset every copy."""
    for core in cores(env):
        if not isinstance(core, TaskVectorEnv | SyncVectorEnv | AsyncVectorEnv):
            raise ValueError(
                f"{core} cannot reset some of its copies alone; "
                'make it with vectorization_mode="sync" or "async"'
            )


def whereabouts(env: Any) -> list[tuple[Any, Floats]]:
    """The unwrapped vector of every stage, and which copies are in it now."""
    for layer in layers(env):
        if isinstance(layer, VectorTaskSwitch):
            sides = zip(layer.sides, (~layer.moved, layer.moved), strict=True)
            return [(core, rows & on) for side, on in sides for core, rows in whereabouts(side)]
    return [(env.unwrapped, np.ones(env.num_envs, np.bool_))]
