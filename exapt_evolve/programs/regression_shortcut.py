"""Scoring a population on the regression task by columns, exactly as its episodes would."""

import threading
from typing import Any

import numpy as np
from numpy.typing import NDArray

from exapt_envs.compiled import entry
from exapt_envs.regression.rules import EXTRA_ROWS, TARGET
from exapt_envs.regression.scoring import count_hits, fill_outcome, total_error
from exapt_envs.regression.tasks import Regression
from exapt_envs.spaces import Floats
from exapt_evolve.programs.agents import Programs
from exapt_evolve.programs.columns import Shelf, column_bytes, evaluate, new_shelf
from exapt_evolve.programs.tree import Tree

CACHE_BYTES = 256 * 2**20  # for all the populations' shelves of this process together

_SLOTS_PER_PROGRAM = 24
_MOST_KEPT = 16
_VERDICT = np.dtype([("digest", np.uint64), ("error", np.float32), ("hits", np.int32)])
_NO_VERDICT = -1


@entry
def _score(
    nodes: Tree,
    starts: NDArray[np.int64],
    outcomes: Floats,
    targets: Floats,
    tolerance: float,
    verdicts: NDArray[Any],
    columns: Floats,
    slots: NDArray[Any],
    finder: NDArray[np.uint32],
    work: NDArray[np.int32],
) -> None:
    shelf, count = Shelf(columns, slots, finder, work), len(targets)
    for row in range(len(outcomes)):
        digest = nodes[starts[row]].content
        verdict = verdicts[digest % np.uint64(len(verdicts))]
        if verdict.hits == _NO_VERDICT or verdict.digest != digest:
            predictions = columns[evaluate(shelf, nodes, starts[row])]
            verdict.digest, verdict.error = digest, total_error(predictions, targets, count)
            verdict.hits = count_hits(predictions, targets, count, tolerance)
        fill_outcome(outcomes[row], np.float64(verdict.error), verdict.hits, count)


class _Exam:
    """One episode's samples, and what is known of the programs that have met them."""

    def __init__(self, task: Regression, seed: int, programs: int) -> None:
        self.task = task  # kept, so that no other task can have its `id`
        state = task.new_state()
        task.reset(state, seed)
        affordable = CACHE_BYTES // column_bytes(task.max_steps)
        shelf = new_shelf(
            state.samples[:-EXTRA_ROWS], min(_SLOTS_PER_PROGRAM * programs, affordable)
        )
        verdicts = np.zeros(8 * programs + 1, _VERDICT)
        verdicts["hits"] = _NO_VERDICT
        self.programs, self.bytes = programs, shelf.columns.nbytes
        self.arguments = (state.samples[TARGET].copy(), task.tolerance, verdicts, *shelf)


class _Exams:
    """The exams used most recently, within a share of `CACHE_BYTES`."""

    def __init__(self, share: float) -> None:
        self._share, self._lock = share, threading.Lock()
        # Oldest first. An exam is taken out while in use, so no two threads ever share one.
        self._kept: dict[tuple[int, int], _Exam] = {}

    @property
    def bytes(self) -> int:
        return sum(exam.bytes for exam in self._kept.values())

    def score(self, programs: Programs, task: Regression, seed: int) -> Floats:
        kept, count = self._kept, len(programs)
        key = id(task), seed if task.draws_samples else 0
        with self._lock:
            exam = kept.pop(key, None)
            if exam is None or exam.programs < count // 2:
                exam = _Exam(task, seed, count)
                room = self._share * CACHE_BYTES - exam.bytes
                while kept and (len(kept) >= _MOST_KEPT or self.bytes > room):
                    del kept[next(iter(kept))]
        outcomes = task.new_outcomes(count)
        _score(programs.nodes, programs.starts, outcomes, *exam.arguments)
        with self._lock:
            kept[key] = exam
        return outcomes


# Apart, so that a lone champion's tests do not displace the population's columns.
_for_populations, _for_champions = _Exams(1), _Exams(1 / 8)


def score(programs: Programs, task: Regression, seed: int) -> Floats:
    exams = _for_populations if len(programs.starts) > 2 else _for_champions
    return exams.score(programs, task, seed)
