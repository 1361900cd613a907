"""What a method is told about the agents that it proposed."""

import math

from exapt_envs.compiled import entry
from exapt_envs.spaces import Floats
from exapt_envs.task import COMPONENTS, FITNESS, SCORE, STEPS, VIABLE, Measure


@entry
def _fill_scores(outcomes: Floats, maximise: bool) -> int:
    """Derive each score from its fitness, and count the steps."""
    steps = 0
    for row in range(len(outcomes)):
        fitness = outcomes[row, FITNESS]
        if math.isfinite(fitness):
            outcomes[row, SCORE] = fitness if maximise else -fitness
        else:
            outcomes[row, SCORE] = -math.inf
        steps += int(outcomes[row, STEPS])
    return steps


class Results:
    """One row for each agent, in the order asked. Arrays have shape (agents,) unless stated."""

    __slots__ = ("case_errors", "measure", "outcomes", "total_steps")

    def __init__(self, measure: Measure, outcomes: Floats, case_errors: Floats | None = None):
        self.measure = measure
        self.outcomes = outcomes
        self.total_steps = _fill_scores(outcomes, measure.maximise)
        # (agents, cases), lower is better; given to methods whose `wants_case_errors` is true.
        self.case_errors = case_errors

    def __len__(self) -> int:
        return len(self.outcomes)

    @property
    def score(self) -> Floats:
        """Higher is always better. A fitness that is not finite scores minus infinity."""
        return self.outcomes[:, SCORE]

    @property
    def fitness(self) -> Floats:
        """The task's measure, in its own units and direction."""
        return self.outcomes[:, FITNESS]

    @property
    def viable(self) -> Floats:
        """Whether each agent may be a parent."""
        return self.outcomes[:, VIABLE] > 0

    @property
    def components(self) -> dict[str, Floats]:
        return dict(zip(self.measure.components, self.outcomes[:, COMPONENTS:].T, strict=True))

    @property
    def behaviour(self) -> Floats:
        """Shape (agents, descriptors), in the order of `measure.behaviour`."""
        columns = [COMPONENTS + self.measure.components.index(n) for n in self.measure.behaviour]
        return self.outcomes[:, columns]

    def best(self) -> int:
        """The index of the highest score; the last one, among equals."""
        return len(self.outcomes) - 1 - int(self.outcomes[::-1, SCORE].argmax())
