"""Chromosomes as agents: each plays its boxes in order, then finishes."""

from collections.abc import Iterator, Sequence
from typing import Annotated, Any, Self

import numpy as np
from pydantic import Field, model_validator

from exapt_envs.board.grid import COLUMNS, FINISH, LETTERS, MAX_BOXES, ROWS
from exapt_envs.board.kernels import STATE, board_fitness, write_outcome
from exapt_envs.board.tasks import BoardTask
from exapt_envs.compiled import entry
from exapt_envs.settings import Settings
from exapt_envs.spaces import Floats
from exapt_envs.task import Task
from exapt_evolve.boards import genome
from exapt_evolve.evaluation import Trial

# The same arithmetic, for NumPy arrays.
_pack, _unpack = genome.pack.py_func, genome.unpack.py_func  # type: ignore[attr-defined]


class _Strands(Settings):
    rows: list[Annotated[int, Field(ge=0, lt=ROWS)]]
    columns: list[Annotated[int, Field(ge=0, lt=COLUMNS)]]
    boxes: str = Field(pattern="^[SALR]*$", max_length=MAX_BOXES)

    @model_validator(mode="after")
    def _check_lengths(self) -> Self:
        if not len(self.rows) == len(self.columns) == len(self.boxes):
            raise ValueError("rows, columns and boxes must be equally long")
        return self


class Chromosome:
    """A sequence of boxes. It ignores what it observes."""

    kind = "board"

    def __init__(self, record: Any) -> None:
        self.record = record  # one GENOME, in an array
        self._turn = 0

    @property
    def boxes(self) -> Floats:
        """Shape (length, 3): the row, column and kind of each box, as the task's actions."""
        genes = self.record["genes"][0, : self.record["length"][0]].astype(np.int64)
        return np.column_stack(_unpack(genes))

    def reset(self) -> None:
        self._turn = 0

    def act(self, observation: Any) -> Floats:
        turn, self._turn = self._turn, self._turn + 1
        if turn >= self.record["length"][0]:
            return np.array([0, 0, FINISH])
        return np.array(_unpack(int(self.record["genes"][0, turn])))

    def knockouts(self) -> tuple[Floats, "Chromosomes"]:
        """The occupied cells, shape (cells, 2), and this chromosome without each in turn."""
        cells = np.unique(self.record["genes"][0, : self.record["length"][0]] | genome.KIND_MASK)
        mutants, cells = np.repeat(self.record, len(cells)), cells.astype(np.int64)
        genome.knock_out(mutants, cells)
        return np.column_stack(_unpack(cells)[:2]), Chromosomes(mutants)

    def parts(self) -> Iterator[tuple[str, "Chromosome"]]:
        cells, mutants = self.knockouts()
        for (row, column), mutant in zip(cells.tolist(), mutants, strict=True):
            yield f"box at row {row}, column {column}", mutant

    def to_data(self) -> dict[str, Any]:
        rows, columns, kinds = self.boxes.T.tolist()
        return {"rows": rows, "columns": columns, "boxes": "".join(LETTERS[k] for k in kinds)}

    @classmethod
    def from_data(cls, data: dict[str, Any]) -> Self:
        strands = _Strands.parse(data)
        kinds = [LETTERS.index(letter) for letter in strands.boxes]
        record = np.zeros(1, genome.GENOME)
        record["length"] = len(kinds)
        record["genes"][0, : len(kinds)] = _pack(
            *np.array([strands.rows, strands.columns, kinds], np.int64)
        )
        genome.decode(record)
        return cls(record)


@entry
def _judge_all(rules: Any, genomes: Any, outcomes: Floats) -> bool:
    """Judge each board whole. Gives false if the horizon would cut a chromosome short."""
    rule, space = rules[0], np.empty(1, STATE)
    space[0].lines[:] = 0
    for row in range(len(genomes)):
        length = genomes[row].length
        if length > rule.horizon:
            return False
        turns = min(length + 1, rule.horizon) if length >= rule.min_boxes else rule.horizon
        fitness = board_fitness(rule, genomes[row].board, length, space[0])
        write_outcome(outcomes[row], fitness, length, turns)
    return True


def judge_genomes(task: Task, genomes: Any) -> Floats | None:
    """The outcomes, or None unless the task plays by the rules that `_judge_all` knows."""
    if task.kernels is not BoardTask.kernels or type(task).reset is not BoardTask.reset:
        return None
    outcomes = task.new_outcomes(len(genomes))
    return outcomes if _judge_all(task.rules, genomes, outcomes) else None


class Chromosomes(Sequence[Chromosome]):
    """A population, held as one array of genomes."""

    __slots__ = ("genomes",)

    def __init__(self, genomes: Any) -> None:
        self.genomes = genomes

    def __len__(self) -> int:
        return len(self.genomes)

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, slice):
            return Chromosomes(np.ascontiguousarray(self.genomes[index]))
        return Chromosome(self.genomes[[index]])

    def __setitem__(self, index: int, agent: Chromosome) -> None:
        self.genomes[index] = agent.record[0]

    def play(self, task: Task, trial: Trial) -> Floats | None:
        return judge_genomes(task, self.genomes)
