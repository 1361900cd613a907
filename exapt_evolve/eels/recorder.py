"""The recorder `symmetry`."""

import csv
import io
import math
from typing import TYPE_CHECKING, Any

from exapt_evolve.eels.gait import Gait, face_names, watch
from exapt_evolve.networks.spatial import SpatialCTRNN, symmetry_of
from exapt_evolve.recorders.base import Recorder

if TYPE_CHECKING:
    from exapt_evolve.running.niche import Niche
    from exapt_evolve.running.run import Run


class Symmetry(Recorder):
    """The best eel's motor configuration at each improvement, and figures 6 to 9 of the paper.

    The configuration is the motors that a spatial CTRNN enables, or that another agent uses.
    """

    history_columns = ("symmetry",)

    def __init__(self, run: "Run") -> None:
        super().__init__(run)
        task = run.outcome_niche.evaluator.arenas[0].task
        if task is None or task.world != "eel":
            raise ValueError("it needs a task of the eel world")
        self._improvements: list[list[Any]] = []  # stage, generation, fitness, faces
        self._curve: list[list[float]] = []  # generation, best fitness

    def after_generation(self) -> None:
        run, niche = self.run, self.run.outcome_niche
        fitness = niche.best_fitness
        self._curve.append([run.generation, fitness])
        stage, _, record, _ = self._improvements[-1] if self._improvements else (-1, 0, 0, 0)
        if fitness > (record if stage == run.stage_index else -math.inf):
            self._improvements.append([run.stage_index, run.generation, fitness, _faces(niche)])

    def history(self, niche: "Niche") -> dict[str, Any]:
        return {"symmetry": symmetry_of(_faces(niche))}

    def result(self) -> dict[str, Any]:
        run, niche = self.run, self.run.outcome_niche
        faces, gait = _faces(niche), _gait(niche)
        run.save("improvements.csv", self._table())
        if run.seed - run.study.seed < run.study.pictures:
            self._draw(niche.champion, gait, faces)
        return {
            "symmetry": symmetry_of(faces),
            "bilateral": symmetry_of(faces) == "bilateral",
            "motors": face_names(faces),
            "oscillating_symmetry": symmetry_of(gait.oscillating.any(axis=0)),
            "oscillating_motors": face_names(gait.oscillating.any(axis=0)),
            "oscillating_muscles": int(gait.oscillating.sum()),
        }

    def get_state(self) -> Any:
        return [self._improvements, self._curve]

    def set_state(self, state: Any) -> None:
        self._improvements, self._curve = state

    def _table(self) -> bytes:
        text = io.StringIO()
        writer = csv.writer(text, lineterminator="\n")
        writer.writerow(["stage", "generation", "fitness", "symmetry", "motors"])
        for *row, faces in self._improvements:
            writer.writerow([*row, symmetry_of(faces), face_names(faces)])
        return text.getvalue().encode()

    def _draw(self, agent: Any, gait: Gait, faces: list[bool]) -> None:
        from exapt_evolve.eels import figures

        self.run.save("path.png", figures.path(gait))
        self.run.save("innovations.png", figures.innovations(self._curve, self._improvements))
        self.run.save("motors.png", figures.motors(gait, faces))
        if isinstance(agent, SpatialCTRNN):
            self.run.save("network.png", figures.network(agent))


def _gait(niche: "Niche") -> Gait:
    task = niche.evaluator.arenas[0].task
    assert task is not None
    return watch(task, niche.champion, niche.episode_seed)


def _faces(niche: "Niche") -> list[bool]:
    agent = niche.champion
    return list((agent.enabled if isinstance(agent, SpatialCTRNN) else _gait(niche).used).tolist())
