"""Reading a study's folder."""

import csv
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from exapt_evolve.storage.files import (
    NewerFormatError,
    check_format,
    folder_name,
    read_json,
    unescaped,
)
from exapt_evolve.study import inputs
from exapt_evolve.study.schema import Study
from exapt_evolve.study.sources import read_toml

if TYPE_CHECKING:
    from exapt_evolve.champions import Champion

STUDY, RESULTS, VERSIONS = "study.toml", "results.csv", "versions.json"
HISTORY, RESULT, CHAMPION = "history.csv", "result.json", "champion.json"
CHECKPOINT, FINAL_STATE, EVENTS = "checkpoint.zip", "population.zip", "tensorboard"


@dataclass(frozen=True)
class RunFolder:
    """One seed of one arm."""

    root: Path
    arm: str
    seed: int

    @cached_property
    def path(self) -> Path:
        return self.root / "runs" / folder_name(self.arm) / str(self.seed)

    @cached_property
    def events_path(self) -> Path:
        return self.root / EVENTS / folder_name(self.arm) / str(self.seed)

    def record(self) -> dict[str, Any] | None:
        """A finished run's result.json, or None.

        `row` is its line of results.csv. `measures` gives each task's measure and direction, and
        `outcome` the ones of `fitness`. `stages` has the tasks, generations and budget of each
        stage that was played.
        """
        try:
            record = read_json(self.path / RESULT)
            sizes = record["files"].items()
            whole = all((self.path / name).stat().st_size == size for name, size in sizes)
        except NewerFormatError:
            raise
        except (OSError, ValueError, KeyError):
            return None
        return record if whole else None

    def history(self) -> dict[str, Any]:
        """An array for each column: floats with NaN where a cell is empty, or else text."""
        with (self.path / HISTORY).open(encoding="utf-8", newline="") as file:
            header, *rows = csv.reader(file)
        rows = [row for row in rows if len(row) == len(header)]  # a live run may be mid-line
        columns = zip(*rows, strict=True) if rows else [()] * len(header)
        names = map(unescaped, header)
        return {name: _column(name, cells) for name, cells in zip(names, columns, strict=True)}

    def champion(self, name: str = CHAMPION) -> "Champion":
        from exapt_evolve.champions import load_champion

        return load_champion(self.path / name)


def _column(name: str, cells: tuple[str, ...]) -> Any:
    if name != "niche":
        try:
            return np.array([cell or "nan" for cell in cells], np.float64)
        except ValueError:
            pass
    return np.array([unescaped(cell) for cell in cells], np.str_)


class StudyFolder:
    """What `exapt run` wrote."""

    def __init__(self, path: str | Path) -> None:
        self.path = Path(path)
        file = self.path / STUDY
        if not file.is_file():
            raise ValueError(f"{self.path} is not a study's folder: it has no {STUDY}")
        self.stored = Study.parse(check_format(read_toml(file), file))

    @cached_property
    def study(self) -> Study:
        """The study, reading its input files from this folder."""
        return inputs.anchor(self.stored, self.path)

    def run(self, arm: str, seed: int) -> RunFolder:
        return RunFolder(self.path, arm, seed)

    def runs(self) -> list[RunFolder]:
        """Every run that the study asks for, finished or not."""
        return [self.run(arm, seed) for arm in self.stored.arms for seed in self.stored.seeds]

    def records(self) -> list[dict[str, Any]]:
        """The record of each finished run."""
        return [record for run in self.runs() if (record := run.record())]

    def results(self) -> list[dict[str, Any]]:
        """The rows of results.csv."""
        return [record["row"] for record in self.records()]
