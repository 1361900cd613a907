"""Simulating only the navigator's programs that behave in a new way.

Most children act just as some earlier program did on the same task and seed, and then its outcome
is theirs too. Some differ from it only in branches that it never took, and need not run at all.
The others are run on what it saw, and are simulated only if they do something else.
"""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, NamedTuple, TypeAlias

from exapt_envs.navigator.tasks import NavigatorTask
from exapt_envs.spaces import Floats
from exapt_evolve.evaluation.episode import play_compiled
from exapt_evolve.evaluation.threads import share
from exapt_evolve.evaluation.trial import Cutoffs, Trial, no_cutoffs
from exapt_evolve.programs.agents import Program, Programs
from exapt_evolve.programs.navigator_watching import (
    Departure,
    Watched,
    departure,
    pruned_for,
    runs_alike,
)
from exapt_evolve.programs.tree import Tree

# These bound the memory, to about 200 MB, and the time spent on each program.
_LONGEST_EPISODE, _PROGRAMS_KEPT, _TRIALS_KEPT = 5000, 100, 4
_PROGRAMS_COMPARED, _CYCLES_REMEMBERED = 150, 1_500_000  # within a generation


_Fork: TypeAlias = tuple[int, Departure] | None  # an episode's `id`; None is the root


class _Episode(NamedTuple):
    trace: Floats
    scores: Floats  # at the marks
    stop: int  # the mark at which it was cut off, or the number of marks
    outcome: Floats


class _Precedent(NamedTuple):
    tree: Tree
    unused: Floats
    episode: _Episode


class Memory:
    """The latest programs of the latest trials, and their episodes."""

    def __init__(self) -> None:
        self._trials: dict[Any, list[_Precedent]] = {}  # the most recently played is last

    def play(self, programs: Programs, task: NavigatorTask, trial: Trial) -> Floats | None:
        if len(programs) < 2 or task.horizon > _LONGEST_EPISODE:
            return None
        cutoffs = trial.cutoffs or no_cutoffs(len(programs))
        key = (type(task), task.rules.tobytes(), trial.seed, cutoffs.marks.tobytes())
        generation = _Generation(task, trial.seed, cutoffs, self._trials.pop(key, []))
        outcomes = task.new_outcomes(len(programs))

        def work(rows: Iterator[int]) -> None:
            state = task.new_state()
            for row in rows:
                episode = generation.episode_of(programs[row], state, row)
                outcomes[row], cutoffs.scores[row] = episode.outcome, episode.scores

        share(work, len(programs), trial.threads)
        self._trials[key] = generation.worth_keeping()
        if len(self._trials) > _TRIALS_KEPT:
            del self._trials[next(iter(self._trials))]
        return outcomes


class _Generation:
    """Its episodes form a tree: each is filed under the one that it leaves, and how it leaves it.

    So a program finds the episode that it repeats, if there is one, in a single pass.
    """

    def __init__(
        self, task: NavigatorTask, seed: int, cutoffs: Cutoffs, earlier: list[_Precedent]
    ) -> None:
        self._task, self._seed, self._cutoffs = task, seed, cutoffs
        # An episode is of no use if these floors would cut it off somewhere else.
        valid = {id(known.episode): known.episode for known in earlier}
        valid = {key: one for key, one in valid.items() if self._stop(one.scores) == one.stop}
        self._known = [known for known in earlier if id(known.episode) in valid]
        self._used: dict[int, _Precedent] = {}
        self._episodes: dict[_Fork, _Episode] = {}
        for episode in valid.values():
            fork, _ = self._find(partial(departure, episode.trace))
            self._episodes.setdefault(fork, episode)

    def episode_of(self, program: Program, state: Any, row: int) -> _Episode:
        tree = pruned_for(self._task, program.nodes)
        found = next((one for one in self._known if runs_alike(tree, one.tree, one.unused)), None)
        if found is None:
            watched = Watched(Program(program.language, tree), self._task.horizon)
            episode = self._repeated_or_simulated(watched, state, row)
            found = _Precedent(tree, watched.unused(), episode)
            if len(self._known) < _PROGRAMS_COMPARED:
                self._known.append(found)
        if len(self._used) < _PROGRAMS_KEPT:
            self._used[id(found)] = found
        return found.episode

    def worth_keeping(self) -> list[_Precedent]:
        distinct = self._used | {id(known): known for known in self._known}
        return list(distinct.values())[:_PROGRAMS_KEPT]

    def _find(self, leave: Callable[[Floats], Departure]) -> tuple[_Fork, _Episode | None]:
        """Where the episode that leaves the others in this way belongs, and it if it is there."""
        fork: _Fork = None
        while (episode := self._episodes.get(fork)) and (way := leave(episode.trace)):
            fork = id(episode), way
        return fork, episode

    def _repeated_or_simulated(self, watched: Watched, state: Any, row: int) -> _Episode:
        fork, episode = self._find(watched.departure)
        if episode:
            return episode
        outcome = play_compiled(self._task, state, watched, self._seed, self._cutoffs, row)
        scores = self._cutoffs.scores[row].copy()
        episode = _Episode(watched.trace, scores, self._stop(scores), outcome)
        if len(self._episodes) * self._task.horizon < _CYCLES_REMEMBERED:
            self._episodes.setdefault(fork, episode)
        return episode

    def _stop(self, scores: Floats) -> int:
        return [*(scores < self._cutoffs.floors).tolist(), True].index(True)
