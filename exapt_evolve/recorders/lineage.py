"""Whom the winner descends from at each switch, and how those ancestors ranked."""

from typing import TYPE_CHECKING, Any

import numpy as np

from exapt_envs.spaces import Floats
from exapt_evolve.recorders.base import Recorder
from exapt_evolve.storage.files import to_json

if TYPE_CHECKING:
    from exapt_evolve.running.run import Run

LINEAGE = "lineage.json"


class Lineage(Recorder):
    """Follows the outcome niche's pedigree back from the last generation's best.

    An ancestor's *share* is its expected part in the winner's genes, each parent giving half. A
    *rank* is the share of the population at the switch that it beat, with ties as half, so 0.5 is
    chance. The new task is the run's last. Migrants and fresh starts have no recorded parents.

    For the last switch, results.csv gains `ancestors`, and their mean ranks weighted by share:
    `ancestor_old_rank` and `ancestor_new_rank`. lineage.json holds every switch.
    """

    needs = ("parents",)

    def __init__(self, run: "Run") -> None:
        super().__init__(run)
        self._pedigree: list[Floats] = []  # each generation's parents, since the first switch
        self._switches: list[dict[str, Any]] = []

    def after_generation(self) -> None:
        if self._switches:
            self._pedigree.append(np.array(self.run.outcome_niche.method.parents, np.int32))

    def after_stage(self) -> None:
        run, niche = self.run, self.run.outcome_niche
        final = run.arm.stages[-1]
        if run.stage is not final:
            task = final.tasks[niche.name]
            on_new_task = run.evaluator(task).evaluate(niche.agents, niche.episode_seed)
            self._switches.append(
                {
                    "generation": run.generation,
                    "old": niche.task_name,
                    "new": task,
                    "since": len(self._pedigree),
                    "old_ranks": _ranks(niche.results.score),
                    "new_ranks": _ranks(on_new_task.score),
                }
            )
        elif self._switches:
            self._trace(np.eye(1, len(niche.agents), niche.best)[0])
            run.save(LINEAGE, to_json({"switches": self._switches}))

    def result(self) -> dict[str, Any]:
        if not self._switches:
            return {}
        switch = self._switches[-1]
        columns: dict[str, Any] = {"ancestors": np.count_nonzero(switch["shares"])}
        for task in ("old", "new") if columns["ancestors"] else ():
            ranks = switch[f"{task}_ranks"]
            columns[f"ancestor_{task}_rank"] = np.average(ranks, weights=switch["shares"])
        return columns

    def get_state(self) -> Any:
        return {
            "switches": self._switches,
            "sizes": np.array([len(parents) for parents in self._pedigree], np.int64),
            "parents": np.concatenate([np.empty((0, 2), np.int32), *self._pedigree]),
        }

    def set_state(self, state: Any) -> None:
        self._switches = state["switches"]
        self._pedigree = np.split(state["parents"], np.cumsum(state["sizes"]))[:-1]

    def _trace(self, shares: Floats) -> None:
        for switch in reversed(self._switches):
            while len(self._pedigree) > switch["since"]:
                shares = _inherited_from(self._pedigree.pop(), shares)
            switch["shares"] = _resized(shares, len(switch["old_ranks"]))
            del switch["since"]


def _inherited_from(parents: Floats, shares: Floats) -> Floats:
    """The previous generation's shares, from this one's. An only parent counts twice."""
    both = np.where(parents < 0, parents[:, ::-1], parents)
    return np.bincount(both.ravel() + 1, _resized(shares, len(parents)).repeat(2) / 2)[1:]


def _resized(shares: Floats, size: int) -> Floats:
    return np.concatenate([shares[:size], np.zeros(max(0, size - len(shares)))])


def _ranks(scores: Floats) -> Floats:
    ordered = np.sort(scores)
    beaten, not_above = (np.searchsorted(ordered, scores, side) for side in ("left", "right"))
    return (beaten + not_above - 1) / (2 * len(scores) - 2) if len(scores) > 1 else np.full(1, 0.5)
