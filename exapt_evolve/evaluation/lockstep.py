"""Compiled agents' episodes side by side, for a world that steps faster that way."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from exapt_envs.compiled import join
from exapt_envs.compiled.lists import typed_list
from exapt_envs.spaces import Floats, action_buffer, first_illegal
from exapt_envs.task import RUNNING, Task
from exapt_evolve.agents import CompiledAgent
from exapt_evolve.evaluation.episode import fits
from exapt_evolve.evaluation.threads import share
from exapt_evolve.evaluation.trial import Trial

GROUP = 16  # enough to fill the lanes, and few enough for their brains to stay in the cache
AHEAD = 25  # steps that a blind brain takes in a row, while its weights are in the nearest cache

# Placeholders, which `join` replaces with a world's kernels and a controller.
step_many: Any = None
observe: Any = None
act: Any = None


def _episodes(
    rules: Any, states: Any, brains: Any, limits: Floats, observation: Floats, plans: Floats
) -> bool:
    """Play every episode to its end, and say whether all the actions were legal.

    `plans` has shape (steps, agents, action size): the actions taken on one observation.
    """
    live = len(brains)
    rows, rewards, statuses = np.arange(live), np.empty(live), np.empty(live, np.int64)
    while live:
        for row in rows[:live]:
            brain = brains[row]
            observe(rules, states[row], observation)
            for ahead in range(len(plans)):
                action = plans[ahead, row]
                act(brain, observation, action)
                if first_illegal(limits, action) >= 0:
                    return False
        for ahead in range(len(plans)):
            step_many(rules, states, rows[:live], plans[ahead], rewards, statuses)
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
    if not (kernels.step_many and agents and all(_joins(a, agents[0], task) for a in agents)):
        return None
    controller = agents[0].controller
    loop = join(_episodes, step_many=kernels.step_many, observe=kernels.observe, act=controller)
    outcomes, faults = task.new_outcomes(len(agents)), []

    def work(groups: Iterator[int]) -> None:
        states = [task.new_state() for _ in agents[:GROUP]]
        listed = typed_list(states, kernels.observe)
        observation = np.empty(space.shape, space.dtype)
        for start in (GROUP * index for index in groups):
            group = agents[start : start + GROUP]
            brains = [agent.new_brain() for agent in group]
            ahead = AHEAD if all(map(_is_blind, group, brains)) else 1
            plans = np.tile(action_buffer(task.action_space), (ahead, len(brains), 1))
            for state in states[: len(brains)]:
                task.reset(state, trial.seed)
            limits, minds = task.action_limits, typed_list(brains, controller)
            if not loop(task.rules, listed, minds, limits, observation, plans):
                faults.append(start)
            outcomes[start : start + GROUP] = [task.judge(state) for state in states[: len(brains)]]
        for state in states:
            task.close(state)

    share(work, -(-len(agents) // GROUP), trial.threads)
    return None if faults else outcomes


def _is_blind(agent: Any, brain: Any) -> bool:
    """An agent may offer `is_blind(brain)`, and may then act ahead of its episode."""
    return hasattr(agent, "is_blind") and agent.is_blind(brain)


def _joins(agent: Any, first: Any, task: Task) -> bool:
    """Whether it can share one compiled loop with the first agent."""
    return (
        isinstance(agent, CompiledAgent)
        and agent.controller is first.controller
        and not getattr(agent, "task_options", None)
        and fits(agent, task)
    )
