"""Compiled agents' episodes side by side, for a world that steps faster that way."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from exapt_envs.compiled import join
from exapt_envs.compiled.lists import typed_list
from exapt_envs.spaces import Floats, action_buffer, first_illegal
from exapt_envs.task import RUNNING, Task
from exapt_evolve.agents import CompiledAgent
from exapt_evolve.evaluation.threads import share
from exapt_evolve.evaluation.trial import Trial

GROUP = 16  # enough to fill the lanes, and few enough for their brains to stay in the cache

# Placeholders, which `join` replaces with a world's kernels and a controller.
step_many: Any = None
observe: Any = None
act: Any = None


def _episodes(
    rules: Any, states: Any, brains: Any, limits: Floats, observation: Floats, actions: Floats
) -> bool:
    """Play every episode to its end, and say whether all the actions were legal."""
    live = len(brains)
    rows, rewards, statuses = np.arange(live), np.empty(live), np.empty(live, np.int64)
    while live:
        for row in rows[:live]:
            observe(rules, states[row], observation)
            act(brains[row], observation, actions[row])
            if first_illegal(limits, actions[row]) >= 0:
                return False
        step_many(rules, states, rows[:live], actions, rewards, statuses)
        stepped, live = live, 0
        for row in rows[:stepped]:
            rows[live] = row
            live += statuses[row] == RUNNING
    return True


def play_together(task: Task, agents: Sequence[Any], trial: Trial) -> Floats | None:
    """Just what separate episodes would give, or None where they must be played separately.

    That includes a faulty agent, whose own episode will say what is wrong with it.
    """
    kernels, space = task.kernels, task.observation_space
    if not (kernels.step_many and agents and all(_fits(task, agents[0], a) for a in agents)):
        return None
    controller = agents[0].controller
    loop = join(_episodes, step_many=kernels.step_many, observe=kernels.observe, act=controller)
    outcomes, faults = task.new_outcomes(len(agents)), []

    def work(groups: Iterator[int]) -> None:
        states = [task.new_state() for _ in range(GROUP)]
        listed, observation = (
            typed_list(states, kernels.observe),
            np.empty(space.shape, space.dtype),
        )
        for start in (GROUP * group for group in groups):
            brains = [agent.new_brain() for agent in agents[start : start + GROUP]]
            actions = np.tile(action_buffer(task.action_space), (len(brains), 1))
            for state in states[: len(brains)]:
                task.reset(state, trial.seed)
            limits = task.action_limits
            if not loop(
                task.rules, listed, typed_list(brains, controller), limits, observation, actions
            ):
                faults.append(start)
            outcomes[start : start + GROUP] = [task.judge(state) for state in states[: len(brains)]]
        for state in states:
            task.close(state)

    share(work, -(-len(agents) // GROUP), trial.threads)
    return None if faults else outcomes


def _fits(task: Task, first: Any, agent: Any) -> bool:
    return (
        isinstance(agent, CompiledAgent)
        and agent.controller is first.controller
        and not getattr(agent, "task_options", None)
        and (agent.observation_size,) == task.observation_space.shape
        and agent.action_space.shape == task.action_space.shape
    )
