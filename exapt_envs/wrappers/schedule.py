"""When a stage has run its course, and how far a blend has come."""

from collections import deque
from typing import Self

from pydantic import Field, model_validator

from exapt_envs.settings import Settings


class Ending(Settings):
    """A stage ends at the first of these that is given. With none, it ends only by hand."""

    after_episodes: int | None = Field(None, ge=0)
    after_steps: int | None = Field(None, ge=0)
    after_return: float | None = None  # the mean of the last `window` episodes
    window: int = Field(10, ge=1)


class Ramp(Settings):
    """A weight that rises evenly from 0 to 1, over episodes or over steps."""

    over_episodes: int | None = Field(None, ge=1)
    over_steps: int | None = Field(None, ge=1)
    after: int = Field(0, ge=0)  # how many of them pass first

    @model_validator(mode="after")
    def _check_unit(self) -> Self:
        if (self.over_episodes is None) == (self.over_steps is None):
            raise ValueError("give either over_episodes or over_steps")
        return self

    def weight(self, episodes: int, steps: int) -> float:
        passed = episodes if self.over_episodes else steps
        length = self.over_episodes or self.over_steps or 1
        return min(1.0, max(0.0, (passed - self.after) / length))


class Schedule:
    """Counts one stage's steps and finished episodes."""

    def __init__(self, ending: Ending) -> None:
        self.ending = ending
        self.restart()

    def restart(self) -> None:
        self.steps = self.episodes = 0
        self._returns: deque[float] = deque(maxlen=self.ending.window)
        self._return_reached = False

    def finish_episode(self, episode_return: float) -> None:
        self.episodes += 1
        self._returns.append(episode_return)
        target, window = self.ending.after_return, self.ending.window
        if target is not None and len(self._returns) == window:
            self._return_reached |= sum(self._returns) / window >= target

    @property
    def due(self) -> bool:
        episodes, steps = self.ending.after_episodes, self.ending.after_steps
        return (
            self._return_reached
            or (episodes is not None and self.episodes >= episodes)
            or (steps is not None and self.steps >= steps)
        )
