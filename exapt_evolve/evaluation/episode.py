"""One agent's episode: wholly compiled where it can be, and otherwise step by step."""

import math
from collections.abc import Callable
from typing import Any

import gymnasium as gym
import numpy as np

from exapt_envs.compiled import join
from exapt_envs.env import TaskEnv
from exapt_envs.spaces import Floats, action_buffer, explain_illegal, first_illegal
from exapt_envs.task import COMPONENTS, FITNESS, ILLEGAL, RUNNING, STEPS, VIABLE, Task
from exapt_evolve.agents import CompiledAgent
from exapt_evolve.evaluation.trial import Cutoffs

_NO_LIMIT = 2**62  # steps

# Placeholders, which `join` replaces with a world's kernels and a controller.
step: Any = None
observe: Any = None
act: Any = None


def _episode(
    rules: Any,
    state: Any,
    brain: Any,
    limits: Floats,
    observation: Floats,
    action: Floats,
    steps: int,
) -> int:
    """Play up to `steps` more steps, and give the status."""
    for _ in range(steps):
        observe(rules, state, observation)
        act(brain, observation, action)
        if first_illegal(limits, action) >= 0:
            return ILLEGAL
        _reward, status = step(rules, state, action)
        if status != RUNNING:
            return int(status)
    return RUNNING


def fits(agent: CompiledAgent, task: Task) -> bool:
    """Whether its controller keeps within the task's arrays, which compiled code never checks."""
    observed = math.prod(task.observation_space.shape)
    return (agent.observation_size, agent.action_space.shape) == (observed, task.action_space.shape)


def play_compiled(
    task: Task, state: Any, agent: CompiledAgent, seed: int, cutoffs: Cutoffs, row: int
) -> Floats:
    """The outcome of a compiled agent's episode on a fused task."""
    space, kernels = task.observation_space, task.kernels
    observation, action = np.empty(space.shape, space.dtype), action_buffer(task.action_space)
    if not fits(agent, task):
        raise ValueError(
            f"the agent observes {agent.observation_size} values and acts in "
            f"{agent.action_space}, but the task has {space} and {task.action_space}"
        )
    loop = join(_episode, step=kernels.step, observe=kernels.observe, act=agent.controller)
    brain = agent.new_brain()
    task.reset(state, seed)

    def play(steps: int) -> bool:
        status = loop(task.rules, state, brain, task.action_limits, observation, action, steps)
        if status == ILLEGAL:
            raise ValueError(explain_illegal(task.action_space, action))
        return bool(status == RUNNING)

    return _play_to_marks(play, lambda: task.judge(state), task.measure.maximise, cutoffs, row)


def play_stepwise(
    env: gym.Env[Any, Any], agent: Any, seed: int, cutoffs: Cutoffs, row: int
) -> Floats:
    """The outcome of any agent's episode in any environment.

    Someone else's environment is judged by its return.
    """
    if hasattr(agent, "reset"):
        agent.reset()
    choose = getattr(agent, "act", agent)
    if not callable(choose):
        raise ValueError(
            "an agent must be a function of the observation, or have act(observation); "
            f"this {type(agent).__name__} is neither"
        )
    observation, _ = env.reset(seed=seed)
    total, taken = 0.0, 0

    def play(steps: int) -> bool:
        nonlocal observation, total, taken
        for _ in range(steps):
            observation, reward, terminated, truncated, _info = env.step(choose(observation))
            total += float(reward)
            taken += 1
            if terminated or truncated:
                return False
        return True

    if isinstance(env, TaskEnv):
        task = env.task
        return _play_to_marks(
            play, lambda: task.judge(env.state), task.measure.maximise, cutoffs, row
        )

    def outcome() -> Floats:
        values = np.zeros(COMPONENTS)
        values[[FITNESS, STEPS, VIABLE]] = total, taken, True
        return values

    return _play_to_marks(play, outcome, True, cutoffs, row)


def _play_to_marks(
    play: Callable[[int], bool],
    outcome: Callable[[], Floats],
    maximise: bool,
    cutoffs: Cutoffs,
    row: int,
) -> Floats:
    """Play an episode, stopping at each mark to see whether it deserves to go on."""
    taken = 0
    for index, mark in enumerate(cutoffs.marks.tolist()):
        running = play(mark - taken)
        so_far = outcome()
        if not running:
            return so_far
        taken = mark
        score = cutoffs.scores[row, index] = so_far[FITNESS] * (1 if maximise else -1)
        if score < cutoffs.floors[index]:
            return so_far
    play(_NO_LIMIT)
    return outcome()
