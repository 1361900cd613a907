"""Playing only the navigator's programs that could behave in a new way.

Most children differ from a parent only in branches that its episode never took. On the same
task and seed they would repeat that episode exactly, so its outcome is theirs too.
"""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from exapt_envs.compiled import entry
from exapt_envs.navigator.tasks import NavigatorTask
from exapt_envs.spaces import Floats
from exapt_evolve.evaluation.episode import play_compiled
from exapt_evolve.evaluation.threads import share
from exapt_evolve.evaluation.trial import Cutoffs, Trial, no_cutoffs
from exapt_evolve.programs.agents import Program, Programs
from exapt_evolve.programs.navigator_primitives import OTHERWISE, SENSORS, SLOTS, THEN, Brain
from exapt_evolve.programs.navigator_pruning import simplified
from exapt_evolve.programs.operations import IF_NOT_NEGATIVE, IF_SENSE
from exapt_evolve.programs.tree import Tree, after, same_node

_EPISODES_KEPT = 100
_TRIALS_KEPT = 16  # so that tests on other tasks and seeds do not displace evolution's
_SILENT_IN_THE_OPEN = sum(1 << SENSORS.index(name) for name in ("FA", "LA", "RA", "TAR"))


class _Episode(NamedTuple):
    tree: Tree
    unused: Floats  # for each node, whether it is a branch that was never taken
    scores: Floats  # at the marks
    stop: int  # the mark at which it was cut off, or the number of marks
    outcome: Floats


class Watched(Program):
    """A pruned program, which notes the branches that it takes."""

    def __init__(self, program: Program, task: NavigatorTask) -> None:
        silent = 0 if task.walled else _SILENT_IN_THE_OPEN
        super().__init__(program.language, simplified(program.nodes, silent))
        self.taken = np.zeros(self.size, np.uint8)

    def new_brain(self) -> Brain:
        nodes = np.empty_like(self.nodes)
        _watch(self.nodes, nodes)
        return Brain(*self.language.assembled(nodes, SLOTS, prune=False), self.taken)


class Memory:
    """The latest episodes of the latest trials."""

    def __init__(self) -> None:
        self._trials: dict[Any, list[_Episode]] = {}  # the most recently played is last

    def play(self, programs: Programs, task: NavigatorTask, trial: Trial) -> Floats:
        cutoffs = trial.cutoffs or no_cutoffs(len(programs))
        known = self._episodes(task, trial, cutoffs)
        outcomes, used = task.new_outcomes(len(programs)), {}

        def work(rows: Iterator[int]) -> None:
            state = task.new_state()
            for row in rows:
                program = Watched(programs[row], task)
                episode = _find(program.nodes, known, cutoffs)
                if episode is None:
                    episode = _play(program, task, state, trial.seed, cutoffs, row)
                    known.append(episode)
                used[id(episode)], outcomes[row] = episode, episode.outcome
                cutoffs.scores[row] = episode.scores

        share(work, len(programs), trial.threads)
        others = [episode for episode in known if id(episode) not in used]
        known[:] = [*used.values(), *others][:_EPISODES_KEPT]
        return outcomes

    def _episodes(self, task: NavigatorTask, trial: Trial, cutoffs: Cutoffs) -> list[_Episode]:
        key = (type(task), task.rules.tobytes(), trial.seed, cutoffs.marks.tobytes())
        self._trials[key] = self._trials.pop(key, [])
        if len(self._trials) > _TRIALS_KEPT:
            del self._trials[next(iter(self._trials))]
        return self._trials[key]


def _find(tree: Tree, known: list[_Episode], cutoffs: Cutoffs) -> _Episode | None:
    for episode in known:
        alike = _runs_alike(tree, episode.tree, episode.unused)
        if alike and _stop(episode.scores, cutoffs) == episode.stop:
            return episode
    return None


def _play(
    program: Watched, task: NavigatorTask, state: Any, seed: int, cutoffs: Cutoffs, row: int
) -> _Episode:
    outcome = play_compiled(task, state, program, seed, cutoffs, row)
    scores, unused = cutoffs.scores[row].copy(), np.zeros(program.size, np.bool_)
    _mark_unused(program.nodes, program.taken, unused)
    return _Episode(program.nodes, unused, scores, _stop(scores, cutoffs), outcome)


def _stop(scores: Floats, cutoffs: Cutoffs) -> int:
    behind: list[bool] = (scores < cutoffs.floors).tolist()
    return [*behind, True].index(True)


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
def _runs_alike(tree: Tree, played: Tree, unused: Floats) -> bool:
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
