"""Users' data as a table of numbers, and the parts of it that a task plays on."""

import os
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from exapt_envs.settings import unknown
from exapt_envs.spaces import Floats

MAX_ROWS, MAX_COLUMNS, MAX_CELLS = 1_000_000, 1000, 20_000_000
LARGEST_VALUE = 1e30

_FORMS = "a file's path, a pair (inputs, targets), a 2D array, or named columns"


class Table(NamedTuple):
    names: tuple[str, ...]  # the inputs', and last the target's
    columns: Floats  # (names, rows)

    def split(self, holdout: float, seed: int, part: str) -> "Table":
        """The rows for "training" or for "testing", or "all" of them."""
        rows = self.columns.shape[1]
        if part == "all" or (part == "training" and holdout == 0):
            return self
        held = round(holdout * rows)
        if not 0 < held < rows:
            raise ValueError(f"holdout={holdout} of {rows} rows leaves none to train or test on")
        is_held = np.random.default_rng(seed).permutation(rows) < held
        return Table(self.names, self.columns[:, is_held == (part == "testing")])

    def slopes(self) -> "Table":
        """Finite differences between neighbours. Rows with the same input are averaged first."""
        xs, groups, counts = np.unique(self.columns[0], return_inverse=True, return_counts=True)
        if len(xs) < 2:
            raise ValueError("a derivative needs at least two different values of the input")
        slopes = np.diff(np.bincount(groups, self.columns[1]) / counts) / np.diff(xs)
        if np.abs(slopes).max() > LARGEST_VALUE:
            raise ValueError(f"the data has a slope beyond {LARGEST_VALUE:g}")
        return Table(self.names, np.array([(xs[1:] + xs[:-1]) / 2, slopes]))


def check_size(rows: int, columns: int) -> None:
    if rows > MAX_ROWS or columns > MAX_COLUMNS or rows * columns > MAX_CELLS:
        raise ValueError(
            f"the data is too large: the limits are {MAX_ROWS:,} rows, {MAX_COLUMNS:,} columns "
            f"and {MAX_CELLS:,} cells"
        )


def choose(names: Sequence[str], target: str | None, inputs: Sequence[str] | None) -> list[int]:
    """The indices of the inputs and then of the target. A column with no name is left out."""
    named = [index for index, name in enumerate(names) if name]
    chosen = [_find(names, name) for name in inputs or ()]
    others = [index for index in named if index not in chosen]
    if target is None and not others:
        raise ValueError("no column is left to be the target")
    last = others[-1] if target is None else _find(names, target)
    chosen = chosen or [index for index in named if index != last]
    if not chosen:
        raise ValueError("the data needs at least two columns: an input and the target")
    if len({*chosen, last}) <= len(chosen):
        raise ValueError("a column appears twice among the inputs and the target")
    return [*chosen, last]


def _find(names: Sequence[str], wanted: str) -> int:
    found = [index for index, name in enumerate(names) if name == wanted] or [
        index for index, name in enumerate(names) if name.casefold() == wanted.strip().casefold()
    ]
    if len(found) > 1:
        raise ValueError(f"{len(found)} columns are called {wanted!r}")
    if not found:
        raise ValueError(unknown("column", wanted, names))
    return found[0]


def default_names(count: int) -> list[str]:
    """For columns that have none, of which the last is the target."""
    return ["x", "y"] if count == 2 else [*(f"x{n}" for n in range(1, count)), "y"]


def plain_data(data: Any) -> str | dict[str, list[Any]]:
    """A path, or named columns, in a form that JSON and TOML can hold."""
    if isinstance(data, str | os.PathLike):
        return os.fspath(data)
    if hasattr(data, "items"):
        named = [(str(name), _as_array(values)) for name, values in data.items()]
    elif isinstance(data, np.ndarray) and data.dtype.names:
        named = [(name, data[name]) for name in data.dtype.names]
    else:
        columns = _unnamed_columns(data)
        named = list(zip(default_names(len(columns)), columns, strict=False))
    if len(dict(named)) < len(named):
        raise ValueError("two columns have the same name")
    for name, values in named:
        if values.ndim != 1:
            raise ValueError(f"column {name!r} must be a flat list, not of shape {values.shape}")
        check_size(len(values), len(named))
        if len(values) != len(named[0][1]):
            lengths = f"{len(values)} values, but {named[0][0]!r} has {len(named[0][1])}"
            raise ValueError(f"column {name!r} has {lengths}")
    return {name: values.tolist() for name, values in named}


def _as_array(values: Any) -> Floats:
    try:
        return values if np.ma.isMaskedArray(values) else np.asarray(values)
    except ValueError:
        raise ValueError("the rows have different lengths") from None


def _unnamed_columns(data: Any) -> list[Floats]:
    if isinstance(data, tuple | list) and len(data) == 2:
        parts = [array[:, None] if array.ndim == 1 else array for array in map(_as_array, data)]
        if parts[1].shape[1:] != (1,):
            raise ValueError(f"the targets must be one column, not of shape {parts[1].shape}")
    else:
        parts = [_as_array(data)]
    if parts[0].ndim != 2:
        raise ValueError(f"give {_FORMS}; not {data!r:.80}")
    check_size(*parts[0].shape)
    return [column for part in parts for column in part.T]


def from_columns(
    data: Mapping[str, Sequence[Any]], target: str | None, inputs: Sequence[str] | None
) -> Table:
    names = list(data)
    chosen = tuple(names[index] for index in choose(names, target, inputs))
    if not data[chosen[0]]:
        raise ValueError("the data has no rows")
    columns = np.array([numbers_or_nan(data[name]) for name in chosen])
    if fault := first_fault(columns):
        name, row = chosen[fault[0]], fault[1]
        raise ValueError(f"row {row} (from 0), column {name!r}: {describe(data[name][row])}")
    return Table(chosen, columns)


def numbers_or_nan(cells: Sequence[Any]) -> Floats:
    try:
        return np.array(cells, np.float64)
    except (OverflowError, TypeError, ValueError):
        return np.array([_number_or_nan(cell) for cell in cells])


def _number_or_nan(cell: Any) -> float:
    try:
        return float(cell)
    except (OverflowError, TypeError, ValueError):
        return np.nan


def first_fault(columns: Floats) -> tuple[int, int] | None:
    """The column and the row of the first value that cannot be used."""
    rows, places = np.nonzero(~(np.abs(columns.T) <= LARGEST_VALUE))
    return (int(places[0]), int(rows[0])) if len(rows) else None


def describe(cell: Any) -> str:
    """What is wrong with a cell."""
    missing = ("",) if isinstance(cell, str) else ("None", "nan", "NaT", "<NA>")
    if str(cell) in missing:
        return "the value is missing"
    if abs(_number_or_nan(cell)) > LARGEST_VALUE:
        return f"{cell!r:.40} is too large; the limit is {LARGEST_VALUE:g}"
    return f"{cell!r:.40} is not a number"
