"""Many copies of one task, as a Gymnasium vector environment."""

import copy
from collections.abc import Sequence
from typing import Any, NamedTuple

import gymnasium as gym
import numpy as np
from gymnasium.vector import AutoresetMode
from gymnasium.vector.utils import batch_space
from pydantic import Field, field_validator

from exapt_envs.compiled import entry, join
from exapt_envs.env import numbers_for, render_metadata
from exapt_envs.registry import load_task
from exapt_envs.settings import Settings, unknown
from exapt_envs.spaces import Floats, action_buffer, explain_illegal, first_illegal
from exapt_envs.task import COMPONENTS, FITNESS, RUNNING, TERMINATED, TRUNCATED, Measure, Task
from exapt_envs.vector.batch import new_batch
from exapt_envs.vector.seeds import EpisodeSeeds, seed_for_each
from exapt_envs.vector.threads import Splitter

_NO_LIMIT = 2**62


class VectorSettings(Settings):
    num_envs: int = Field(ge=1, le=100_000)
    autoreset_mode: AutoresetMode
    max_episode_steps: int | None = Field(ge=1, le=_NO_LIMIT)
    threads: int | None = Field(ge=1, le=1024)

    @field_validator("autoreset_mode", mode="before")
    @classmethod
    def _by_name(cls, mode: Any) -> Any:
        if isinstance(mode, AutoresetMode):
            return mode
        modes = {each.value.lower(): each for each in AutoresetMode}
        if (found := modes.get(str(mode).lower().replace("_", ""))) is None:
            raise ValueError(unknown("mode", mode, [each.value for each in AutoresetMode]))
        return found


class Watcher(NamedTuple):
    """Another task's judgement of each copy, taken before an autoreset can wipe the episode."""

    task: Task
    every_step: bool  # or only when an episode ends
    outcomes: Floats


class TaskVectorEnv(gym.vector.VectorEnv[Floats, Any, Floats]):
    """Equals `num_envs` single environments, step for step, in any autoreset mode.

    By default it uses as many `threads` as pay. Other keyword arguments are the task's options.
    """

    def __init__(
        self,
        task: str | type[Task],
        num_envs: int = 1,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        max_episode_steps: int | None = None,
        threads: int | None = None,
        render_mode: str | None = None,
        **options: Any,
    ) -> None:
        self.settings = settings = VectorSettings.parse(
            {
                "num_envs": num_envs,
                "autoreset_mode": autoreset_mode,
                "max_episode_steps": None if max_episode_steps == -1 else max_episode_steps,
                "threads": threads,
            }
        )
        self.task = load_task(task).parse(options)
        self.num_envs, self.autoreset_mode = settings.num_envs, settings.autoreset_mode
        self.render_mode = render_mode
        self.metadata = render_metadata(self.task, render_mode)
        self.metadata["autoreset_mode"] = self.autoreset_mode
        self.single_observation_space = copy.deepcopy(self.task.observation_space)
        self.single_action_space = copy.deepcopy(self.task.action_space)
        self.observation_space = batch_space(self.single_observation_space, self.num_envs)
        self.action_space = batch_space(self.single_action_space, self.num_envs)

        self._batch = new_batch(self.task, self.num_envs)
        self._seeds = EpisodeSeeds(self.num_envs)
        # Python holds the GIL through much of an unfused step.
        self._splitter = Splitter(settings.threads if self.task.fused else 1, self._batch.lanes)
        self._watchers: list[Watcher] = []
        self._limit = settings.max_episode_steps or _NO_LIMIT
        self._actions = np.tile(action_buffer(self.single_action_space), (self.num_envs, 1))
        space = self.task.observation_space
        self._observations: Floats = np.zeros((self.num_envs, *space.shape), space.dtype)
        self._statuses = np.zeros(self.num_envs, np.int64)
        self._steps = np.zeros(self.num_envs, np.int64)
        self._running = np.zeros(self.num_envs, np.bool_)
        self._started = False

    @property
    def states(self) -> list[Any]:
        return self._batch.states

    def reset(
        self,
        *,
        seed: int | Sequence[int | None] | None = None,
        options: dict[str, Any] | None = None,
    ) -> tuple[Floats, dict[str, Any]]:
        """Reset every copy, or those in `options["reset_mask"]`. Copy i takes `seed + i`."""
        mask, seeds = reset_mask(options, self.num_envs), seed_for_each(seed, self.num_envs)
        if not self._started and not mask.all():
            raise gym.error.ResetNeeded("the first reset() must reset every copy")
        super().reset(seed=seeds[0] if mask[0] else None)
        if self.closed:
            self._batch, self.closed = new_batch(self.task, self.num_envs), False
        for row, each in enumerate(seeds):
            if each is not None and mask[row]:
                self._seeds.reseed(row, each)
        self._restart(mask.nonzero()[0])
        self._started = True
        return self._observations.copy(), {}

    def step(self, actions: Any) -> tuple[Floats, Floats, Floats, Floats, dict[str, Any]]:
        """An illegal action raises before any copy has changed."""
        rows = self._running.nonzero()[0]
        waiting = len(rows) < self.num_envs
        if waiting and not (self._started and self.autoreset_mode is AutoresetMode.NEXT_STEP):
            idle = (~self._running).nonzero()[0].tolist()
            raise gym.error.ResetNeeded(f"no episode is running in copies {idle}: call reset()")
        self._hold(actions, rows)
        if waiting:
            self._restart((~self._running).nonzero()[0])
        rewards, info = np.zeros(self.num_envs), {}
        terminated, truncated = np.zeros(self.num_envs, np.bool_), np.zeros(self.num_envs, np.bool_)
        if len(rows):
            arrays = self._actions, self._observations, rewards, self._statuses
            self._splitter.run(self._batch.advance, rows, *arrays)
        ended = _count_step(
            rows, self._statuses, self._steps, self._limit, self._running, terminated, truncated
        )
        for task, every_step, outcomes in self._watchers:
            self._batch.judge(task, rows if every_step else ended, outcomes)
        if len(ended):
            info = self._finish(ended)
        return self._observations.copy(), rewards, terminated, truncated, info

    def watch(self, task: Task, every_step: bool) -> Floats:
        """An array that each `step` fills with the outcomes by another task of this world."""
        self._watchers.append(Watcher(task, every_step, task.new_outcomes(self.num_envs)))
        return self._watchers[-1].outcomes

    def action_masks(self) -> list[Floats | None]:
        return [self.task.action_masks(state) for state in self.states]

    def render(self) -> Any:
        mode = self.render_mode
        return tuple(self.task.render(state, mode) for state in self.states) if mode else None

    def close_extras(self, **kwargs: Any) -> None:
        self._batch.close()
        self._running[:], self._started = False, False

    def _hold(self, actions: Any, rows: Floats) -> None:
        values = numbers_for(self.action_space, actions)
        self._actions[...] = values.reshape(self._actions.shape)
        check = _CHECKS[self._actions.dtype.char]
        if (row := check(self.task.action_limits, self._actions, rows)) >= 0:
            raise ValueError(
                f"copy {row}: {explain_illegal(self.single_action_space, values[row])}"
            )

    def _restart(self, rows: Floats) -> None:
        self._batch.restart(rows, self._seeds.take(rows), self._observations)
        self._steps[rows], self._running[rows] = 0, True

    def _finish(self, ended: Floats) -> dict[str, Any]:
        outcomes, mask = self.task.new_outcomes(self.num_envs), ~self._running
        self._batch.judge(self.task, ended, outcomes)
        info = outcomes_as_info(self.task.measure, outcomes, mask)
        if self.autoreset_mode is not AutoresetMode.SAME_STEP:
            return info
        last = np.empty(self.num_envs, object)
        for row, observation in zip(ended.tolist(), self._observations[ended], strict=True):
            last[row] = observation
        self._restart(ended)
        return {"final_obs": last, "_final_obs": mask, "final_info": info, "_final_info": mask}


def reset_mask(options: dict[str, Any] | None, count: int) -> Floats:
    """Which copies a `reset` with these options is for."""
    if not options or "reset_mask" not in options:
        return np.ones(count, np.bool_)
    mask = np.asarray(options["reset_mask"])
    if mask.shape != (count,) or mask.dtype != np.bool_:
        raise ValueError(f"reset_mask must hold {count} booleans, not {mask!r:.80}")
    return mask


def outcomes_as_info(measure: Measure, outcomes: Floats, mask: Floats) -> dict[str, Any]:
    """The fitness and the components, each beside its mask, as vector infos have them."""
    info = {"fitness": outcomes[:, FITNESS], "_fitness": mask}
    for column, name in enumerate(measure.components, COMPONENTS):
        info[name], info["_" + name] = outcomes[:, column], mask
    return info


def _first_illegal_row(limits: Floats, actions: Floats, rows: Floats) -> int:
    for row in rows:
        if first_illegal(limits, actions[row]) >= 0:
            return int(row)
    return -1


_CHECKS = {char: join(_first_illegal_row, dtype=char) for char in "fd"}


@entry
def _count_step(
    rows: Floats,
    statuses: Floats,
    steps: Floats,
    limit: int,
    running: Floats,
    terminated: Floats,
    truncated: Floats,
) -> Floats:
    """Set the flags of the rows that have stepped, and give those that have ended."""
    ended, count = np.empty(len(rows), np.int64), 0
    for row in rows:
        steps[row] += 1
        terminated[row] = statuses[row] == TERMINATED
        truncated[row] = statuses[row] == TRUNCATED or steps[row] >= limit
        if statuses[row] != RUNNING or truncated[row]:
            running[row], ended[count] = False, row
            count += 1
    return ended[:count]
