"""What the board studies record beside fitness."""

from typing import TYPE_CHECKING, Any

import numpy as np

from exapt_envs.task import FITNESS
from exapt_evolve.boards.agents import Chromosome, Chromosomes, judge_genomes
from exapt_evolve.boards.method import BoardGA
from exapt_evolve.recorders.base import Recorder

if TYPE_CHECKING:
    from exapt_evolve.running.niche import Niche
    from exapt_evolve.running.run import Run

FEWEST_PARTS = 5


class Interlocking(Recorder):
    """Section 6.2.3: counts the viable boards of five boxes or more that need every box.

    A knockout removes all the genes for one cell, so it also saves their penalty.
    """

    history_columns = ("interlocking",)

    def __init__(self, run: "Run") -> None:
        super().__init__(run)
        if not isinstance(run.outcome_niche.method, BoardGA):
            raise ValueError("this recorder takes chromosomes apart, so it needs board-ga")

    def history(self, niche: "Niche") -> dict[str, Any]:
        return {"interlocking": len(self._part_counts(niche))}

    def result(self) -> dict[str, Any]:
        niche = self.run.outcome_niche
        parts = self._part_counts(niche)
        return {
            "viable": int(niche.results.viable.sum()),
            "interlocking": len(parts),
            "parts": float(np.mean(parts)) if parts else None,
        }

    def _part_counts(self, niche: "Niche") -> list[int]:
        """The number of boxes in each interlocking board."""
        counts = []
        for index in np.flatnonzero(niche.results.viable).tolist():
            cells, mutants = niche.agents[index].knockouts()
            if len(cells) >= FEWEST_PARTS and not niche.evaluator.evaluate(mutants).viable.any():
                counts.append(len(cells))
        return counts


class ParentChild(Recorder):
    """Section 6.5.5: how the elite compares with its true parent, as -1, 0 or 1.

    `probe_vs_parent` is by the measure that `task` names, and `fitness_vs_parent` by the one in
    force; their pairs are the six classes. Agents that are not chromosomes leave them empty.
    """

    history_columns = ("probe_vs_parent", "fitness_vs_parent")

    def __init__(self, run: "Run", task: str) -> None:
        super().__init__(run)
        self._probe = run.evaluator(task)
        self._counts = [0, 0, 0]  # how often the probe was lower, equal and higher

    def history(self, niche: "Niche") -> dict[str, Any]:
        if not isinstance(niche.agents, Chromosomes):
            return {}
        family = _with_parent(niche.champion)
        changes = []
        for evaluator in (self._probe, niche.evaluator):
            task = evaluator.arenas[0].task
            outcomes = judge_genomes(task, family) if task and family is not None else None
            if outcomes is None:
                return {}
            child, parent = outcomes[:, FITNESS].tolist()
            changes.append((child > parent) - (child < parent))
        self._counts[changes[0] + 1] += 1
        return dict(zip(self.history_columns, changes, strict=True))

    def result(self) -> dict[str, Any]:
        total = sum(self._counts)
        shares = zip(("lower", "equal", "higher"), self._counts, strict=True)
        return {f"elite_{word}": count / total for word, count in shares} if total else {}

    def get_state(self) -> Any:
        return self._counts

    def set_state(self, state: Any) -> None:
        self._counts = list(state)


def _with_parent(chromosome: Chromosome) -> Any:
    """Two genomes to judge by their boards alone: the chromosome's, then its parent's."""
    family = chromosome.record.repeat(2)
    parent = family[1]
    parent["board"], parent["length"] = parent["parent_board"], parent["parent_length"]
    return family if parent["length"] else None
