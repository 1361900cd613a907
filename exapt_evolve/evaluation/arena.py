"""One Gymnasium id with its options, ours or anyone's, ready to play agents on."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any

import gymnasium as gym
import numpy as np

from exapt_envs.env import TaskEnv
from exapt_envs.registry import ENTRY_POINT, find_spec, load_task
from exapt_envs.spaces import Floats
from exapt_envs.task import COMPONENTS, Measure, Task
from exapt_evolve.agents import CompiledAgent
from exapt_evolve.evaluation.episode import play_compiled, play_stepwise
from exapt_evolve.evaluation.lockstep import play_together
from exapt_evolve.evaluation.threads import share
from exapt_evolve.evaluation.trial import Cutoffs, Trial, no_cutoffs

_REMEMBERED = 500  # outcomes, or twice the population if that is more


class AgentError(ValueError):
    """An agent raised, or gave an illegal action."""


class Arena:
    """Plays one episode for each agent of a population."""

    def __init__(self, task_id: str, options: Mapping[str, Any]) -> None:
        self.id, self.options = task_id, dict(options)
        spec = find_spec(task_id)
        self.task: Task | None = None  # None for someone else's environment
        if spec.entry_point == ENTRY_POINT:
            merged = {**spec.kwargs, **options}
            self.task = load_task(merged.pop("task")).parse(merged)
        self.measure = self.task.measure if self.task else Measure("return")
        self._known: dict[Any, Floats] = {}  # by behaviour key, the most recently used last

    @cached_property
    def spaces(self) -> tuple[gym.Space[Any], gym.Space[Any]]:
        """The observation space and the action space."""
        if self.task:
            return self.task.observation_space, self.task.action_space
        return self._env.observation_space, self._env.action_space

    @property
    def max_steps(self) -> int | None:
        if self.task:
            return self.task.max_steps
        return self._env.spec.max_episode_steps if self._env.spec else None

    def play(
        self,
        agents: Sequence[Any],
        trial: Trial,
        cutoffs: Cutoffs | None = None,
        case_errors: list[Floats | None] | None = None,
    ) -> Floats:
        """The outcomes, a row for each agent. `case_errors`, if given, is filled in."""
        trial.cutoffs = cutoffs
        able = hasattr(agents, "play") and (not cutoffs or getattr(agents, "obeys_cutoffs", False))
        if self.task and able and case_errors is None:
            outcomes: Floats | None = agents.play(self.task, trial)  # type: ignore[attr-defined]
            if outcomes is not None:
                return outcomes
        if self.task and not self.task.seeded and cutoffs is None and case_errors is None:
            return self._play_unknown(list(agents), trial)
        return self._play_each(list(agents), trial, cutoffs or no_cutoffs(len(agents)), case_errors)

    def _play_unknown(self, agents: list[Any], trial: Trial) -> Floats:
        """Where the seed makes no difference, a behaviour met before need not be played again."""
        keys = [getattr(agent, "behaviour_key", None) for agent in agents]
        known = [row for row, key in enumerate(keys) if key in self._known]
        outcomes = self._play_each(agents, trial, no_cutoffs(len(agents)), None, skipped=known)
        for row, key in enumerate(keys):
            if key is not None:
                outcomes[row] = self._known[key] = self._known.pop(key, outcomes[row].copy())
        for key in list(self._known)[: -max(_REMEMBERED, 2 * len(agents))]:
            del self._known[key]
        return outcomes

    def _play_each(
        self,
        agents: list[Any],
        trial: Trial,
        cutoffs: Cutoffs,
        case_errors: list[Floats | None] | None,
        skipped: Sequence[int] = (),
    ) -> Floats:
        outcomes = np.zeros((len(agents), COMPONENTS + len(self.measure.components)))
        stand_ins = _stand_ins(agents)
        rows = sorted(set(stand_ins).difference(skipped))
        if self.task and self.task.kernels.step_many and not len(cutoffs.marks) and not case_errors:
            together = play_together(self.task, [agents[row] for row in rows], trial)
            if together is not None:
                outcomes[rows] = together
                return outcomes[stand_ins]

        def work(tickets: Iterator[int]) -> None:
            with _Player(self) as player:
                for row in (rows[ticket] for ticket in tickets):
                    try:
                        outcomes[row] = player.play(agents[row], trial.seed, cutoffs, row)
                    except Exception as error:
                        raise AgentError(
                            f"individual {row} on {self.id}: {type(error).__name__}: {error}"
                        ) from error
                    if case_errors is not None:
                        case_errors[row] = player.case_errors()

        compiled = self.task and self.task.fused and all(map(_is_compiled, agents))
        share(work, len(rows), trial.threads if compiled else 1)
        cutoffs.scores[:] = cutoffs.scores[stand_ins]
        if case_errors is not None:
            case_errors[:] = [case_errors[row] for row in stand_ins]
        return outcomes[stand_ins]

    @cached_property
    def _env(self) -> gym.Env[Any, Any]:
        """Someone else's environment, kept because making one can be slow."""
        return gym.make(self.id, disable_env_checker=True, **self.options)


class _Player:
    """One thread's environment, remade only for an agent that brings its own options."""

    def __init__(self, arena: Arena) -> None:
        self._arena = arena
        self._options: Mapping[str, Any] | None = None
        self._env: gym.Env[Any, Any] | None = None
        self._task: Task | None = None
        self._state: Any = None

    def play(self, agent: Any, seed: int, cutoffs: Cutoffs, row: int) -> Floats:
        options = getattr(agent, "task_options", None) or None
        if options is not self._options:
            self.__exit__()
            self._options = options
        task = self._arena.task
        if task and task.fused and _is_compiled(agent) and self._env is None:
            if self._task is None:
                self._task = task.with_options(**options) if options else task
                self._state = self._task.new_state()
            return play_compiled(self._task, self._state, agent, seed, cutoffs, row)
        if self._env is None:
            self.__exit__()
            self._env = self._make_env(options or {})
        return play_stepwise(self._env, agent, seed, cutoffs, row)

    def case_errors(self) -> Floats | None:
        if isinstance(self._env, TaskEnv):
            return self._env.task.case_errors(self._env.state)
        return self._task.case_errors(self._state) if self._task else None

    def _make_env(self, options: Mapping[str, Any]) -> gym.Env[Any, Any]:
        arena = self._arena
        if arena.task:
            return TaskEnv(type(arena.task), **{**arena.task.given_options(), **options})
        return Arena(arena.id, {**arena.options, **options})._env if options else arena._env

    def __enter__(self) -> "_Player":
        return self

    def __exit__(self, *_: object) -> None:
        if self._task is not None:
            self._task.close(self._state)
        if self._env is not None and (self._arena.task or self._env is not self._arena._env):
            self._env.close()
        self._task = self._state = self._env = None


def _is_compiled(agent: Any) -> bool:
    return isinstance(agent, CompiledAgent)


def _stand_ins(agents: list[Any]) -> list[int]:
    """For each agent, the first one that is known to behave identically."""
    first: dict[Any, int] = {}
    keys = (getattr(agent, "behaviour_key", None) for agent in agents)
    return [row if key is None else first.setdefault(key, row) for row, key in enumerate(keys)]
