"""Another task's judgement of the episodes in a vector."""

from typing import Any

from exapt_envs.spaces import Floats
from exapt_envs.task import Task
from exapt_envs.wrappers.relatives import cores
from exapt_envs.wrappers.vector_switch import whereabouts


class Witness:
    """Steps a vector and gives the outcomes by `judge`, through any switches inside it."""

    def __init__(self, env: Any, judge: Task, every_step: bool) -> None:
        self._env = env
        self._outcomes = [core.watch(judge, every_step) for core in cores(env)]

    def step(self, actions: Any) -> tuple[Any, Floats]:
        """Only the rows that acted, or without `every_step` those that ended, are up to date."""
        if len(self._outcomes) == 1:
            return self._env.step(actions), self._outcomes[0].copy()
        places = whereabouts(self._env)  # now, because the step may move copies on
        result, outcomes = self._env.step(actions), self._outcomes[0].copy()
        for (_, rows), theirs in zip(places, self._outcomes, strict=True):
            outcomes[rows] = theirs[rows]
        return result, outcomes
