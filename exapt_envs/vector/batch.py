"""Many states of one task, worked on a chosen set of rows at a time.

`rows` is always a contiguous int64 array. The other arrays have a row for every state, and only the
chosen rows are read or written.
"""

from collections.abc import Callable
from typing import Any

from numba import typeof

from exapt_envs.compiled import join
from exapt_envs.compiled.lists import typed_list
from exapt_envs.spaces import Floats
from exapt_envs.task import Task


class Batch:
    """Goes through the task's Python methods, so it suits every task."""

    lanes = 1  # how many rows are best stepped together

    def __init__(self, task: Task, states: list[Any]) -> None:
        self.task, self.states = task, states

    def restart(self, rows: Floats, seeds: Floats, observations: Floats) -> None:
        for row in rows.tolist():
            self.task.reset(self.states[row], int(seeds[row]))
        self.observe(rows, observations)

    def observe(self, rows: Floats, observations: Floats) -> None:
        for row in rows.tolist():
            observations[row] = self.task.observe(self.states[row])

    def advance(
        self, rows: Floats, actions: Floats, observations: Floats, rewards: Floats, statuses: Floats
    ) -> None:
        for row in rows.tolist():
            state = self.states[row]
            rewards[row], statuses[row] = self.task.advance(state, actions[row], observations[row])

    def judge(self, task: Task, rows: Floats, outcomes: Floats) -> None:
        """Fill in the outcomes by `task`, which may be any task of the same world."""
        for row in rows.tolist():
            outcomes[row] = task.judge(self.states[row])

    def close(self) -> None:
        for state in self.states:
            self.task.close(state)

    def __deepcopy__(self, memo: dict[int, Any]) -> "Batch":
        return type(self)(self.task, [self.task.copy_state(state) for state in self.states])

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.task, self.states)


class _Direct:
    """An entry point that always gets the same types, so it skips checking them on each call."""

    def __init__(self, entry: Any) -> None:
        self._entry, self.call = entry, self._first_call

    def _first_call(self, *arguments: Any) -> None:
        self.call = self._entry.compile(tuple(map(typeof, arguments)))
        self.call(*arguments)


class FusedBatch(Batch):
    """One compiled call for all the rows, without the GIL."""

    def __init__(self, task: Task, states: list[Any]) -> None:
        super().__init__(task, states)
        kernels = task.kernels
        self._listed = typed_list(states, kernels.observe)
        self._observe = self._compiled(_observe)
        self._judges: dict[int, tuple[Task, _Direct]] = {}
        reset = task.reset_kernel
        self._restart = self._compiled(_restart, reset=reset) if reset else None
        if kernels.step_many:
            self._advance = self._compiled(_advance_together, step=kernels.step_many)
            self.lanes = 16
        else:
            self._advance = self._compiled(_advance, step=kernels.step)

    def restart(self, rows: Floats, seeds: Floats, observations: Floats) -> None:
        if self._restart:
            self._restart.call(self.task.rules, self._listed, rows, seeds, observations)
        else:
            super().restart(rows, seeds, observations)

    def observe(self, rows: Floats, observations: Floats) -> None:
        self._observe.call(self.task.rules, self._listed, rows, observations)

    def advance(
        self, rows: Floats, actions: Floats, observations: Floats, rewards: Floats, statuses: Floats
    ) -> None:
        rules = self.task.rules
        self._advance.call(rules, self._listed, rows, actions, observations, rewards, statuses)

    def judge(self, task: Task, rows: Floats, outcomes: Floats) -> None:
        if id(task) not in self._judges:
            self._judges[id(task)] = task, self._compiled(_judge, judge=task.kernels.judge)
        self._judges[id(task)][1].call(task.rules, self._listed, rows, outcomes)

    def _compiled(self, template: Callable[..., Any], **parts: Any) -> _Direct:
        return _Direct(join(template, observe=self.task.kernels.observe, **parts))


def new_batch(task: Task, count: int) -> Batch:
    return (FusedBatch if task.fused else Batch)(task, [task.new_state() for _ in range(count)])


# Placeholders, which `join` replaces with a world's kernels.
reset: Any = None
step: Any = None
observe: Any = None
judge: Any = None


def _restart(rules: Any, states: Any, rows: Floats, seeds: Floats, observations: Floats) -> None:
    for row in rows:
        state = states[row]
        reset(rules, state, seeds[row])
        observe(rules, state, observations[row])


def _observe(rules: Any, states: Any, rows: Floats, observations: Floats) -> None:
    for row in rows:
        observe(rules, states[row], observations[row])


def _advance(
    rules: Any,
    states: Any,
    rows: Floats,
    actions: Floats,
    observations: Floats,
    rewards: Floats,
    statuses: Floats,
) -> None:
    for row in rows:
        state = states[row]
        rewards[row], statuses[row] = step(rules, state, actions[row])
        observe(rules, state, observations[row])


def _advance_together(
    rules: Any,
    states: Any,
    rows: Floats,
    actions: Floats,
    observations: Floats,
    rewards: Floats,
    statuses: Floats,
) -> None:
    step(rules, states, rows, actions, rewards, statuses)
    for row in rows:
        observe(rules, states[row], observations[row])


def _judge(rules: Any, states: Any, rows: Floats, outcomes: Floats) -> None:
    for row in rows:
        outcome = outcomes[row]
        outcome[:] = 0
        judge(rules, states[row], outcome)
