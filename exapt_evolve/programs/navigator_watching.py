"""A navigator's program that notes what it saw, what it did, and the branches that it took."""

from collections.abc import Callable
from typing import NamedTuple, TypeAlias

import numpy as np

from exapt_envs.compiled import entry, uncounted
from exapt_envs.navigator.cycle import SWITCH_THRESHOLD
from exapt_envs.navigator.state import STEER, SWITCH, THRUST
from exapt_envs.navigator.tasks import NavigatorTask
from exapt_envs.spaces import Floats
from exapt_evolve.programs.agents import Program
from exapt_evolve.programs.navigator_primitives import (
    OTHERWISE,
    SENSORS,
    SLOTS,
    THEN,
    Brain,
    control,
)
from exapt_evolve.programs.navigator_pruning import simplified
from exapt_evolve.programs.navigator_tightening import tighten
from exapt_evolve.programs.operations import IF_NOT_NEGATIVE, IF_SENSE
from exapt_evolve.programs.tree import Tree, after, same_node

# A trace has a row for each cycle: the sensors, and then the action.
_ACTION = len(SENSORS)
_COLUMNS = _ACTION + 3
_SILENT_IN_THE_OPEN = sum(1 << SENSORS.index(name) for name in ("FA", "LA", "RA", "TAR"))
_NEVER = -1

# The first cycle in which an action differs from a trace's, and that action; or None.
Departure: TypeAlias = tuple[int, bytes] | None


class _Notebook(NamedTuple):
    code: Floats
    registers: Floats
    taken: Floats
    trace: Floats
    cycles: Floats  # (1,) how many rows are filled


@uncounted
def _control_and_note(notebook: _Notebook, observation: Floats, action: Floats) -> None:
    control(Brain(notebook.code, notebook.registers, notebook.taken), observation, action)
    action[SWITCH] = action[SWITCH] > SWITCH_THRESHOLD  # all that the world asks of it
    cycle = notebook.cycles[0]
    for slot in range(_ACTION):
        notebook.trace[cycle, slot] = observation[slot]
    for index in (STEER, THRUST, SWITCH):
        notebook.trace[cycle, _ACTION + index] = action[index]
    notebook.cycles[0] += 1


@uncounted
def _acted_alike(first: Floats, second: Floats, cycle: int) -> bool:
    alike = True
    for column in range(_ACTION, _COLUMNS):
        alike &= first[cycle, column] == second[cycle, column]
    return alike


@uncounted
def _follow(notebook: _Notebook, trace: Floats, action: Floats) -> int:
    for cycle in range(notebook.cycles[0], len(trace)):
        _control_and_note(notebook, trace[cycle], action)
        if not _acted_alike(notebook.trace, trace, cycle):
            return cycle
    return _NEVER


@entry
def _first_departure(notebook: _Notebook, trace: Floats) -> int:
    return _follow(notebook, trace, np.empty(_COLUMNS - _ACTION, np.float32))


@entry
def _first_difference(own: Floats, trace: Floats) -> int:
    for cycle in range(min(len(own), len(trace))):
        if not _acted_alike(own, trace, cycle):
            return cycle
    return _NEVER


def _departure(own: Floats, cycle: int) -> Departure:
    return None if cycle == _NEVER else (cycle, own[cycle, _ACTION:].tobytes())


def departure(own: Floats, trace: Floats) -> Departure:
    """Where one trace leaves another that has the same start."""
    return _departure(own, _first_difference(own, trace))


@entry
def _watch(tree: Tree, watched: Tree) -> None:
    for point in range(len(tree)):
        watched[point] = tree[point]
        if tree[point].operation == IF_NOT_NEGATIVE:
            watched[point].operation, watched[point].slot = IF_SENSE, point


@entry
def _mark_unused(tree: Tree, taken: Floats, unused: Floats) -> None:
    for point in range(len(tree)):
        if tree[point].operation == IF_NOT_NEGATIVE:
            then = after(tree, point + 1)
            unused[then] = not taken[point] & THEN
            unused[after(tree, then)] = not taken[point] & OTHERWISE


@entry
def runs_alike(tree: Tree, played: Tree, unused: Floats) -> bool:
    """Whether two trees differ only in branches that the played one never took."""
    here = there = 0
    while there < len(played):
        if unused[there]:
            here, there = after(tree, here), after(played, there)
        elif same_node(tree[here], played[there]):
            here, there = here + 1, there + 1
        else:
            return False
    return True


def pruned_for(task: NavigatorTask, tree: Tree) -> Tree:
    return simplified(tree, 0 if task.walled else _SILENT_IN_THE_OPEN)


class Watched(Program):
    """A pruned program, for one episode of at most `horizon` cycles."""

    def __init__(self, program: Program, horizon: int) -> None:
        super().__init__(program.language, program.nodes)
        nodes = np.empty_like(self.nodes)
        _watch(self.nodes, nodes)
        code, registers = self.language.assembled(nodes, SLOTS, prune=False)
        code = code[: tighten(code, registers)]
        taken, trace = np.zeros(self.size, np.uint8), np.empty((horizon, _COLUMNS), np.float32)
        self._notes = _Notebook(code, registers, taken, trace, np.zeros(1, np.int64))

    @property
    def controller(self) -> Callable[..., None]:
        return _control_and_note

    def new_brain(self) -> _Notebook:
        self._notes.cycles[0] = 0
        return self._notes

    @property
    def trace(self) -> Floats:
        return self._notes.trace[: self._notes.cycles[0]]

    def departure(self, trace: Floats) -> Departure:
        """Where, from the same start, it would leave this trace. That needs no physics.

        It goes on from its last departure, so the trace must agree with its own up to there.
        """
        return _departure(self._notes.trace, _first_departure(self._notes, trace))

    def unused(self) -> Floats:
        """For each node, whether it begins a branch that was never taken."""
        unused = np.zeros(self.size, np.bool_)
        _mark_unused(self.nodes, self._notes.taken, unused)
        return unused
