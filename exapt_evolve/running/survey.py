"""Measuring a generation for the record. None of this is selected on, or charged to the budget."""

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from exapt_envs.compiled import entry
from exapt_envs.spaces import Floats
from exapt_envs.task import COMPONENTS, FITNESS, VIABLE
from exapt_evolve.evaluation import Evaluator
from exapt_evolve.running.niche import Niche
from exapt_evolve.storage.files import plain

if TYPE_CHECKING:
    from exapt_evolve.running.run import Run

_POSITION = ("generation", "stage", "niche", "evaluations", "steps")
_FITNESS = ("fitness", "mean_fitness", "viable", "outcome")


@entry
def _mean_and_viable(outcomes: Floats) -> tuple[float, int]:
    total, finite, viable = 0.0, 0, 0
    for row in range(len(outcomes)):
        viable += outcomes[row, VIABLE] > 0
        if math.isfinite(outcomes[row, FITNESS]):
            total, finite = total + outcomes[row, FITNESS], finite + 1
    return total / finite, viable


class Survey:
    """The history's columns, and their values for a niche."""

    def __init__(self, run: "Run") -> None:
        self._run, study = run, run.study
        self.outcome_task = study.outcome_task(run.arm_name)
        self.maximise = run.evaluator(self.outcome_task).measure.maximise
        self._tasks = list({name: 0 for s in run.arm.stages for name in s.tasks.values()})
        self._probes = list(dict.fromkeys([*study.probes, *filter(None, [study.outcome.probe])]))
        self._tested = self._tasks if study.test.episodes else []
        self._testers: dict[str, Evaluator] = {}
        specs = [study.tasks[name] for name in self._tasks]
        tags = {name: name for name in ("stage", *_FITNESS)}
        for name in self._tasks:
            tags |= {c: f"components/{c}" for c in run.evaluator(name).measure.components}
        tags |= {spec.tighten.option: spec.tighten.option for spec in specs if spec.tighten}
        tags |= {f"probe_{name}": f"probe/{name}" for name in self._probes}
        tags |= {f"test_{name}": f"test/{name}" for name in self._tested}
        tags |= {c: f"records/{c}" for recorder in run.recorders for c in recorder.history_columns}
        self.columns = list(dict.fromkeys([*_POSITION, *tags]))
        prefixes = {name: f"{name}/" if len(run.niches) > 1 else "" for name in run.niches}
        self._tags = {n: {c: p + tag for c, tag in tags.items()} for n, p in prefixes.items()}

    def look(self, niche: Niche, testing: bool) -> dict[str, Any]:
        run, results = self._run, niche.results
        best = niche.best
        alone = niche.only(best) if testing or self._probes else ()
        components = results.outcomes[best, COMPONENTS:].tolist()
        values: dict[str, Any] = dict(zip(results.measure.components, components, strict=True))
        values["fitness"] = niche.best_fitness
        values["mean_fitness"], values["viable"] = _mean_and_viable(results.outcomes)
        probed = {name: self._probe(name, niche, alone) for name in self._probes}
        values |= {f"probe_{name}": fitness for name, fitness in probed.items()}
        own = values["fitness"] if niche.task_name == self.outcome_task else None
        values["outcome"] = self.transformed(probed.get(self.outcome_task) if own is None else own)
        if testing:
            values |= {f"test_{name}": self.test(name, alone) for name in self._tested}
        values |= self.tightened(niche)
        for recorder in run.recorders:
            values |= recorder.history(niche)
        position = run.generation, run.stage_index, niche.name, run.evaluations, run.steps
        values = {name: plain(value) for name, value in values.items()}
        values.update(zip(_POSITION, position, strict=True))
        return values

    def tagged(self, niche: Niche, values: dict[str, Any]) -> dict[str, float]:
        """The numbers among `values`, under their TensorBoard tags."""
        tags = self._tags[niche.name].items()
        return {tag: value for c, tag in tags if isinstance(value := values.get(c), int | float)}

    def outcome(self, niche: Niche, alone: Sequence[Any], fitness: float) -> float | None:
        """An agent's standing on the measure that the arms are compared by."""
        own = niche.task_name == self.outcome_task
        return self.transformed(fitness if own else self._probe(self.outcome_task, niche, alone))

    def transformed(self, fitness: float | None) -> float | None:
        if fitness is None or self._run.study.outcome.transform == "none":
            return fitness
        return math.log10(fitness) if fitness > 0 else None

    def test(self, task: str, alone: Sequence[Any]) -> float | None:
        """The mean fitness on seeds that evolution never meets."""
        evaluator, episodes = self._held_out(task), self._run.study.test.episodes
        if evaluator is None:
            return None
        seeds = [self._run.test_seed + n * len(evaluator.arenas) for n in range(episodes)]
        found = [float(evaluator.evaluate(alone, seed).fitness[0]) for seed in seeds]
        if len(set(found)) <= 1:  # a mean of equal floats need not equal them
            return found[0] if found else None
        return sum(found) / episodes

    def tightened(self, niche: Niche) -> dict[str, int]:
        spec = niche.spec
        return {spec.tighten.option: spec.options[spec.tighten.option]} if spec.tighten else {}

    def describe_outcome(self) -> dict[str, Any]:
        name = self._run.evaluator(self.outcome_task).measure.name
        logarithm = self._run.study.outcome.transform == "log10"
        name = f"log10 of {name}" if logarithm else name
        return {"task": self.outcome_task, "name": name, "maximise": self.maximise}

    def describe_measures(self) -> dict[str, Any]:
        measures = {name: self._run.evaluator(name).measure for name in self._tasks + self._probes}
        return {task: {"name": m.name, "maximise": m.maximise} for task, m in measures.items()}

    def _evaluator(self, task: str) -> Evaluator:
        """The task as it now stands, which matters if a niche has tightened it."""
        for niche in self._run.niches.values():
            if niche.task_name == task:
                return niche.evaluator
        return self._run.evaluator(task)

    def _held_out(self, task: str) -> Evaluator | None:
        """The task as it is tested, or None if it has nothing that evolution never meets."""
        evaluator = self._evaluator(task)
        native = evaluator.arenas[0].task
        options = native.held_out_options if native else {}
        if not options:
            return None if options is None else evaluator
        if task not in self._testers:
            self._testers[task] = self._run.evaluator(task, **options)
        return self._testers[task]

    def _probe(self, task: str, niche: Niche, alone: Sequence[Any]) -> float:
        if task == niche.task_name:
            return float(niche.results.outcomes[niche.best, FITNESS])
        return float(self._evaluator(task).evaluate(alone, niche.episode_seed).outcomes[0, FITNESS])
