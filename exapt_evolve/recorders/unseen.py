"""How the champion does on a task that evolution never met."""

from typing import TYPE_CHECKING, Any

from exapt_envs.settings import unknown
from exapt_evolve.recorders.base import Recorder

if TYPE_CHECKING:
    from exapt_evolve.running.run import Run


class Unseen(Recorder):
    """Plays the last best agent on one of the study's named tasks, with the test seeds.

    It adds the columns `<task>_fitness` and, for each of `components`, `<task>_<component>`.
    """

    def __init__(self, run: "Run", task: str = "unseen", components: tuple[str, ...] = ()) -> None:
        super().__init__(run)
        self._task, self._components, self._evaluator = task, components, run.evaluator(task)
        known = self._evaluator.measure.components
        for name in components:
            if name not in known:
                raise ValueError(unknown("component", name, known))

    def result(self) -> dict[str, Any]:
        niche = self.run.outcome_niche
        results = self._evaluator.evaluate(niche.only(niche.best), self.run.test_seed)
        columns = {name: results.components[name] for name in self._components}
        columns = {"fitness": results.fitness, **columns}
        return {f"{self._task}_{name}": float(values[0]) for name, values in columns.items()}
