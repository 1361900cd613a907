"""The Gymnasium environment behind every id."""

import copy
from typing import Any, Self

import gymnasium as gym
import numpy as np

from exapt_envs.registry import load_task
from exapt_envs.settings import unknown
from exapt_envs.spaces import Floats, action_buffer, explain_illegal
from exapt_envs.task import ILLEGAL, RUNNING, TERMINATED, Task

SEED_LIMIT = 2**63


def episode_seed(seed: int | None, generator: np.random.Generator) -> int:
    """The seed of an episode: the one given to `reset`, or the generator's next."""
    return int(generator.integers(SEED_LIMIT)) if seed is None else seed % SEED_LIMIT


def numbers_for(space: gym.Space[Any], action: Any) -> Floats:
    """`action` as numbers in the shape of `space`. Compiled code checks their limits."""
    try:
        values = np.asarray(action)
    except ValueError:  # it is ragged
        values = np.array(None)
    if values.dtype.kind not in "fiub":
        raise ValueError(f"the action {action!r:.80} is not made of numbers; the space is {space}")
    if values.shape != space.shape:
        raise ValueError(explain_illegal(space, values))
    return values


def render_metadata(task: Task, render_mode: str | None) -> dict[str, Any]:
    """An environment's `metadata`, once it is sure that the task has this mode."""
    if render_mode is not None and render_mode not in task.render_modes:
        raise ValueError(unknown("render mode", render_mode, task.render_modes))
    return {"render_modes": list(task.render_modes), "render_fps": task.render_fps}


class TaskEnv(gym.Env[Floats, Any]):
    """Plays a `Task` one step at a time. Other keyword arguments are the task's options."""

    metadata = {"render_modes": ["ansi", "rgb_array"]}  # noqa: RUF012

    def __init__(
        self, task: str | type[Task], render_mode: str | None = None, **options: Any
    ) -> None:
        self.task = load_task(task).parse(options)
        self.metadata = render_metadata(self.task, render_mode)
        self.render_mode = render_mode
        # Copies, because a space carries its own random generator.
        self.observation_space = copy.deepcopy(self.task.observation_space)
        self.action_space = copy.deepcopy(self.task.action_space)
        self.state = self.task.new_state()
        self._action = action_buffer(self.action_space)
        self._observation_format = (self.task.observation_space.shape, self.observation_space.dtype)
        self._running = False
        self._closed = False

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Floats, dict[str, Any]]:
        super().reset(seed=seed)
        if self._closed:
            self.state, self._closed = self.task.new_state(), False
        self.task.reset(self.state, episode_seed(seed, self.np_random))
        self._running = True
        return self.task.observe(self.state), {}

    def step(self, action: Any) -> tuple[Floats, float, bool, bool, dict[str, Any]]:
        if not self._running:
            raise gym.error.ResetNeeded("no episode is running: call reset() before step()")
        self._action[...] = numbers_for(self.action_space, action)
        observation = np.empty(*self._observation_format)
        reward, status = self.task.advance(self.state, self._action, observation)
        if status == RUNNING:
            return observation, reward, False, False, {}
        if status == ILLEGAL:
            raise ValueError(explain_illegal(self.action_space, action))
        self._running = False
        terminated = status == TERMINATED
        return observation, reward, terminated, not terminated, self.task.final_info(self.state)

    def action_masks(self) -> Floats | None:
        """The useful choices of each discrete action, end to end, as MaskablePPO reads them."""
        return self.task.action_masks(self.state)

    def render(self) -> Any:
        return self.task.render(self.state, self.render_mode) if self.render_mode else None

    def close(self) -> None:
        if not self._closed:
            self.task.close(self.state)
        self._running, self._closed = False, True

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        twin = memo[id(self)] = object.__new__(type(self))
        rest = {name: value for name, value in vars(self).items() if name != "state"}
        vars(twin).update(copy.deepcopy(rest, memo), state=self.task.copy_state(self.state))
        return twin
