"""Scoring a population on a task, over one episode or several."""

from collections.abc import Mapping, Sequence
from typing import Any, Literal

import numpy as np

from exapt_envs.spaces import Floats
from exapt_envs.task import FITNESS, STEPS, VIABLE
from exapt_evolve.evaluation.arena import Arena
from exapt_evolve.evaluation.results import Results
from exapt_evolve.evaluation.trial import Cutoffs, Trial


class Evaluator:
    """Evaluates populations on any Gymnasium id.

    Each agent plays `episodes` episodes of each of the `cases` (further options, such as which
    maze), with seeds counting up from the one given. `combine` joins their measures.
    """

    def __init__(
        self,
        task_id: str,
        options: Mapping[str, Any] | None = None,
        *,
        cases: Sequence[Mapping[str, Any]] = (),
        episodes: int = 1,
        combine: Literal["mean", "sum"] = "mean",
        threads: int = 1,
    ) -> None:
        arenas = [Arena(task_id, {**(options or {}), **case}) for case in cases or [{}]]
        self.arenas = [arena for arena in arenas for _ in range(episodes)]  # one for each episode
        self.measure = arenas[0].measure
        self.combine = combine
        self.threads = threads

    def evaluate(
        self,
        agents: Sequence[Any],
        seed: int = 0,
        cutoffs: Sequence[Cutoffs] | None = None,
        case_errors: bool = False,
    ) -> Results:
        """Play every agent. `cutoffs` has an entry for each episode."""
        if len(self.arenas) == 1 and cutoffs is None and not case_errors:
            return Results(self.measure, self.arenas[0].play(agents, Trial(seed, self.threads)))
        episodes, errors = [], []
        for index, arena in enumerate(self.arenas):
            found: list[Floats | None] | None = [None] * len(agents) if case_errors else None
            trial = Trial(seed + index, self.threads)
            episodes.append(arena.play(agents, trial, cutoffs[index] if cutoffs else None, found))
            if found:
                sign = -1 if self.measure.maximise else 1
                whole = sign * episodes[-1][:, [FITNESS]]
                errors.append(whole if found[0] is None else np.array(found))
        return Results(
            self.measure, self._combined(episodes), np.hstack(errors) if errors else None
        )

    def _combined(self, episodes: list[Floats]) -> Floats:
        total: Floats = sum(episodes[1:], episodes[0])
        outcomes = total / len(episodes) if self.combine == "mean" else total
        outcomes[:, STEPS] = total[:, STEPS]
        outcomes[:, VIABLE] = total[:, VIABLE] > 0
        return outcomes
