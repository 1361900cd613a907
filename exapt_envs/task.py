"""What a world gives to the three doors: `gym.make`, `gym.make_vec` and the runner."""

import copy
from abc import abstractmethod
from collections.abc import Callable, Mapping
from functools import cached_property
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np
from gymnasium import spaces

from exapt_envs.compiled import join
from exapt_envs.settings import Settings
from exapt_envs.spaces import Floats, action_limits, first_illegal

# How a step leaves the episode. Only `Task.advance` reports ILLEGAL.
RUNNING, TERMINATED, TRUNCATED, ILLEGAL = range(4)

# The columns of an outcome, a float64 row. A world fills all but SCORE, which the runner
# derives; the measure's components follow in order, from COMPONENTS on.
FITNESS, STEPS, VIABLE, SCORE, COMPONENTS = range(5)


class Measure(NamedTuple):
    """How a task is judged, in the published units."""

    name: str
    maximise: bool = True
    components: tuple[str, ...] = ()
    behaviour: tuple[str, ...] = ()  # the components that say how, not how well


class Kernels(NamedTuple):
    """A world's rules, as compiled functions."""

    step: Callable[..., tuple[float, int]]  # (rules, state, action) -> (reward, status)
    observe: Callable[..., None]  # (rules, state, observation) fills the observation
    judge: Callable[..., None]  # (rules, state, outcome) fills the outcome so far
    # Optional, where episodes step faster together: (rules, states, rows, actions, rewards,
    # statuses) does just what `step` does, for each of `rows`.
    step_many: Callable[..., None] | None = None


class Task(Settings):
    """A world with scenery, a horizon and a measure. Its fields are its `gym.make` options.

    A task is immutable, and the episode lives in a *state* that it makes, so threads can share
    it. The tasks of one world share their kernels and differ in `rules`, so any of them can
    judge another's state. Spaces and rules are best written as cached properties.
    """

    world: ClassVar[str]
    kernels: ClassVar[Kernels]
    # The options that belong to the world, which a task named by id inherits at a switch.
    world_options: ClassVar[tuple[str, ...]] = ()
    render_modes: ClassVar[tuple[str, ...]] = ()
    render_fps: ClassVar[float] = 30
    # False where the last frame tells the whole episode.
    animated: ClassVar[bool] = True
    # False where every seed gives the same episode, so that an agent's outcome can be reused.
    seeded: ClassVar[bool] = True

    @property
    @abstractmethod
    def measure(self) -> Measure: ...

    @property
    @abstractmethod
    def observation_space(self) -> spaces.Box: ...

    @property
    @abstractmethod
    def action_space(self) -> spaces.Space[Any]: ...

    @property
    @abstractmethod
    def rules(self) -> Any:
        """The options as kernels read them: a NamedTuple or a record array."""

    @property
    @abstractmethod
    def max_steps(self) -> int:
        """The most steps that an episode can take."""

    @abstractmethod
    def new_state(self) -> Any:
        """Room for one episode at a time."""

    @abstractmethod
    def reset(self, state: Any, seed: int) -> None:
        """Start the episode that `seed` (below 2**63) fixes, whatever `state` held before."""

    @abstractmethod
    def episode_return(self, outcome: Floats) -> float:
        """What the rewards of an episode with this outcome add up to."""

    def render(self, state: Any, mode: str) -> Any:
        """Draw the state in one of `render_modes`."""

    @property
    def fused(self) -> bool:
        """Whether `kernels.step` is a whole step. If not, the task overrides `advance`."""
        return True

    @property
    def held_out_options(self) -> Mapping[str, Any] | None:
        """What a held-out test changes besides the seed, or None if nothing is held out."""
        return {}

    @property
    def reset_kernel(self) -> Callable[..., None] | None:
        """`reset` as a kernel `(rules, state, seed)`, which speeds up vectors of short episodes."""
        return None

    def advance(self, state: Any, action: Floats, observation: Floats) -> tuple[float, int]:
        """Take one step and observe. An ILLEGAL action changes nothing."""
        return self._advance(self.rules, state, self.action_limits, action, observation)

    def observe(self, state: Any) -> Floats:
        space = self.observation_space
        observation = np.empty(space.shape, space.dtype)
        join(_observe, observe=self.kernels.observe)(self.rules, state, observation)
        return observation

    def judge(self, state: Any) -> Floats:
        """The outcome of the episode so far."""
        outcome = self.new_outcomes(1)[0]
        join(_judge, judge=self.kernels.judge)(self.rules, state, outcome)
        return outcome

    def final_info(self, state: Any) -> dict[str, Any]:
        """The last step's `info`: the fitness and the measure's components."""
        outcome = self.judge(state).tolist()
        components = zip(self.measure.components, outcome[COMPONENTS:], strict=True)
        return {"fitness": outcome[FITNESS], **dict(components)}

    def action_masks(self, state: Any) -> Floats | None:
        """Which choices of each discrete action are useful now, end to end, if that varies."""
        return None

    def case_errors(self, state: Any) -> Floats | None:
        """The error on each case of a finished episode, where the task has cases."""
        return None

    def copy_state(self, state: Any) -> Any:
        """A state that continues identically. Raise `TypeError` where none can be made."""
        return copy.deepcopy(state)

    def close(self, state: Any) -> None:
        """Free whatever `state` holds outside Python."""

    def new_outcomes(self, count: int) -> Floats:
        return np.zeros((count, COMPONENTS + len(self.measure.components)))

    def with_options(self, **changes: Any) -> Self:
        return self.parse({**self.given_options(), **changes})

    def given_options(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in sorted(self.model_fields_set)}

    @cached_property
    def action_limits(self) -> Floats:
        return action_limits(self.action_space)

    @cached_property
    def _advance(self) -> Callable[..., tuple[float, int]]:
        return join(_advance, step=self.kernels.step, observe=self.kernels.observe)

    def __deepcopy__(self, memo: dict[int, Any] | None = None) -> Self:
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        # Cached properties may hold compiled functions and engine handles.
        return type(self).parse, (self.given_options(),)


# Placeholders, which `join` replaces with a world's kernels.
step: Any = None
observe: Any = None
judge: Any = None


def _advance(
    rules: Any, state: Any, limits: Floats, action: Floats, observation: Floats
) -> tuple[float, int]:
    if first_illegal(limits, action) >= 0:
        return 0.0, ILLEGAL
    reward, status = step(rules, state, action)
    observe(rules, state, observation)
    return np.float64(reward), np.int64(status)  # type: ignore[return-value]


def _observe(rules: Any, state: Any, observation: Floats) -> None:
    observe(rules, state, observation)


def _judge(rules: Any, state: Any, outcome: Floats) -> None:
    judge(rules, state, outcome)
