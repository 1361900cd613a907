"""What methods propose.

An agent is any object with `act(observation)`, or a plain function of the observation. It may
also have:

- `reset()`, called before each episode;
- `task_options`, a dict that it adds to the task's options, such as its body;
- `behaviour_key`, a hashable value that is equal only for agents that behave identically, so
  that one simulation serves them all;
- `kind`, `to_data()` and `from_data(data)`, to be saved as a champion;
- `parts()`, pairs of a label and the agent without that part, for knockouts.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any, ClassVar, Self

import numpy as np
from gymnasium import spaces

from exapt_envs.compiled import join
from exapt_envs.spaces import Floats, action_buffer, action_from_buffer


class CompiledAgent(ABC):
    """An agent whose controller the runner can join to a world, with no Python in the loop."""

    kind: ClassVar[str]  # its key in `catalogue.AGENTS`
    _brain: Any = None

    @property
    @abstractmethod
    def controller(self) -> Callable[..., None]:
        """A kernel `(brain, observation, action)` that fills `action` with legal values."""

    @property
    @abstractmethod
    def action_space(self) -> spaces.Space[Any]: ...

    @abstractmethod
    def new_brain(self) -> Any:
        """The controller's parameters and fresh memory, for one episode."""

    @abstractmethod
    def to_data(self) -> dict[str, Any]:
        """JSON values from which `from_data` rebuilds this agent exactly."""

    @classmethod
    @abstractmethod
    def from_data(cls, data: dict[str, Any]) -> Self:
        """Raise `ValueError` for damaged data: no bad index may reach compiled code."""

    @property
    @abstractmethod
    def observation_size(self) -> int:
        """How many values the controller reads."""

    def reset(self) -> None:
        self._brain = self.new_brain()
        self._space = self.action_space
        self._action = action_buffer(self._space)
        self._inputs = self.observation_size

    def act(self, observation: Any) -> Any:
        if self._brain is None:
            self.reset()
        values = np.asarray(observation)
        values = values.astype(np.float64 if values.dtype == np.float64 else np.float32).ravel()
        if values.size != self._inputs:
            raise ValueError(f"this agent observes {self._inputs} values, not {values.size}")
        dtypes = (values.dtype, self._action.dtype)
        join(_act, act=self.controller, dtypes=dtypes)(self._brain, values, self._action)
        return action_from_buffer(self._space, self._action)


act: Any = None  # a placeholder, which `join` replaces with a controller


def _act(brain: Any, observation: Floats, action: Floats) -> None:
    act(brain, observation, action)
