"""Reading a table from a text file, as spreadsheets and other programs save them."""

import csv
import functools
import io
import itertools
import re
import statistics
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from exapt_envs.regression import table
from exapt_envs.regression.table import Table
from exapt_envs.spaces import Floats

MAX_BYTES = 200_000_000

_SEPARATORS = (";", "\t", ",", "|", " ")  # the first wins a tie
_SAMPLE_ROWS = 200
_NUMERIC = re.compile(r"[-+\u2212]?[.,]?\d[\d.,'\u00a0\u202f]*([eE][-+]?\d+)?")
_MISSING = re.compile(r"n/?a|nan|null|none|[-?.]+|#.*[!?a]", re.IGNORECASE)
_THOUSANDS = r"[-+]?[1-9]\d{{0,2}}({group}\d{{3}})+({decimal}\d*)?"


class _Row(NamedTuple):
    line: int
    cells: list[str]

    @property
    def numbers(self) -> int:
        return sum(1 for cell in self.cells if _NUMERIC.fullmatch(cell))


def read(
    path: str, target: str | None, inputs: tuple[str, ...] | None, decimal: str | None
) -> Table:
    file = Path(path).expanduser()
    try:
        status = file.stat()
        if status.st_size > MAX_BYTES:
            raise ValueError(f"the file is too large: the limit is {MAX_BYTES // 10**6} MB")
        return _read(file.absolute(), (status.st_mtime_ns, status.st_size), target, inputs, decimal)
    except OSError as error:
        raise ValueError(f"cannot read {path}: {error.strerror}") from error
    except (ValueError, csv.Error) as error:
        raise ValueError(f"{path}: {error}") from None


@functools.lru_cache(maxsize=2)
def _read(
    file: Path,
    _version: tuple[int, int],
    target: str | None,
    inputs: tuple[str, ...] | None,
    decimal: str | None,
) -> Table:
    text = file.read_text(encoding="utf-8-sig", errors="replace")
    if "\0" in text:
        raise ValueError("this is not UTF-8 text; save it as CSV, in UTF-8")
    separator = max(_SEPARATORS, key=lambda separator: _numbers_found(text, separator))
    names, first_line = _header(_sample(text, separator))
    chosen = table.choose(names, target, inputs)
    chosen_names = tuple(names[index] for index in chosen)
    numbers = None if decimal == "," else _only_numbers(text, separator, first_line, len(names))
    if numbers is not None and not table.first_fault(numbers[chosen]):
        return Table(chosen_names, numbers[chosen])
    lines, cells = _cells(_rows(text, separator), first_line, len(names), chosen)
    decimal = decimal or _decimal_mark(cells, lines, separator)
    columns = np.array([table.numbers_or_nan(_plain(column, decimal)) for column in cells])
    if fault := table.first_fault(columns):
        place, row = fault
        where = f"line {lines[row]}, column {chosen[place] + 1} ({chosen_names[place]!r})"
        all_words = np.isnan(columns[place]).all()
        advice = "; to leave the column out, list the others as inputs" if all_words else ""
        raise ValueError(f"{where}: {table.describe(cells[place][row])}{advice}")
    return Table(chosen_names, columns)


def _only_numbers(text: str, separator: str, first_line: int, width: int) -> Floats | None:
    """Every column, if NumPy can read them all, which is ten times as fast as cell by cell."""
    try:
        table.check_size(text.count("\n") - first_line, width)
        lines = text.split("\n")[first_line - 1 :]
        rows = np.loadtxt(lines, delimiter=separator.strip(" ") or None, comments=None, ndmin=2)
        table.check_size(*rows.shape)
    except ValueError:
        return None
    return rows.T if rows.shape[1] == width else None


def _rows(text: str, separator: str) -> Iterator[_Row]:
    """Those that are not blank, without empty cells at their ends."""
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)
    for row in reader:
        cells = [cell.strip() for cell in row]
        while cells and not cells[-1]:
            cells.pop()
        if cells:
            yield _Row(reader.line_num, cells)


def _sample(text: str, separator: str) -> list[_Row]:
    return list(itertools.islice(_rows(text[:5_000_000], separator), _SAMPLE_ROWS))


def _numbers_found(text: str, separator: str) -> int:
    try:
        return sum(row.numbers for row in _sample(text, separator) if len(row.cells) > 1)
    except csv.Error:
        return 0


def _is_comment(row: _Row) -> bool:
    return row.cells[0].startswith("#") and not _MISSING.fullmatch(row.cells[0])


def _header(sample: list[_Row]) -> tuple[list[str], int]:
    """The columns' names, and the line on which the data starts. Titles come before both."""
    data = [row for row in sample if row.numbers and len(row.cells) > 1 and not _is_comment(row)]
    if not data:
        raise ValueError("no row has numbers in it and two or more columns")
    width = statistics.median_high(len(row.cells) for row in data)
    usual = statistics.median_high(row.numbers for row in data)
    typical = next(row for row in data if row.numbers >= usual)
    above = [row for row in sample if row.line < typical.line]
    for row in reversed(above):
        cells = [row.cells[0].lstrip("# "), *row.cells[1:]]
        cells = cells[1:] if len(cells) > width and not cells[0] else cells
        is_words = not row.numbers and not all(_MISSING.fullmatch(cell) for cell in cells if cell)
        if is_words and (len(cells) == width or (len(cells) > width and not _is_comment(row))):
            return cells, row.line + 1
    words = [row for row in above if not row.numbers and not _is_comment(row)]
    if words and len(words[-1].cells) > 1 and words[-1].line == typical.line - 1:
        line, cells = words[-1]
        raise ValueError(f"line {line} names {len(cells)} columns, but the rows have {width}")
    damaged = (row.line for row in above if row.numbers and not _is_comment(row))
    return table.default_names(width), next(damaged, typical.line)


def _cells(
    rows: Iterator[_Row], first_line: int, width: int, chosen: Sequence[int]
) -> tuple[list[int], list[list[str]]]:
    """The line of each row of data, and the cells of the chosen columns."""
    lines: list[int] = []
    columns: list[list[str]] = [[] for _ in chosen]
    for row in rows:
        if row.line < first_line or (_is_comment(row) and not row.numbers):
            continue
        if len(row.cells) > width:
            raise ValueError(f"line {row.line} has {len(row.cells)} cells, not {width}")
        lines.append(row.line)
        table.check_size(len(lines), width)
        cells = row.cells + [""] * (width - len(row.cells))
        for column, index in zip(columns, chosen, strict=True):
            column.append(cells[index])
    return lines, columns


@functools.cache
def _grouped(decimal: str) -> re.Pattern[str]:
    """Matches a number with marks between its thousands."""
    group = "[,' \u00a0\u202f]" if decimal == "." else "[.' \u00a0\u202f]"
    return re.compile(_THOUSANDS.format(group=group, decimal=re.escape(decimal)))


def _decimal_mark(columns: list[list[str]], lines: list[int], separator: str) -> str:
    """Whichever more cells prove, as 0,5 and 1,234.5 do but 1,234 does not."""
    if not any("," in "".join(column) for column in columns):
        return "."
    cells = list(itertools.chain.from_iterable(columns))
    points, commas = (
        sum(mark in cell and not _grouped(other).fullmatch(cell) for cell in cells)
        for mark, other in (".,", ",.")
    )
    if points == commas == 0 and separator != ";":
        index = next(index for index, cell in enumerate(cells) if "," in cell)
        raise ValueError(
            f"line {lines[index % len(lines)]}: the comma in {cells[index]!r:.40} could mark "
            'thousands or decimals; give decimal="." or decimal=","'
        )
    return "." if points > commas else ","


def _plain(cells: list[str], decimal: str) -> list[str]:
    """The cells as Python spells numbers, or left unreadable."""
    if decimal == "." and not re.search(r"[^-+.\deE]", "".join(cells)):
        return cells
    grouped, plain = _grouped(decimal), []
    for cell in cells:
        cell = cell.replace("\u2212", "-")
        if grouped.fullmatch(cell):
            cell = re.sub(rf"[^-+\d{decimal}]", "", cell)
        elif "_" in cell or (decimal == "," and "." in cell):
            cell = ""
        plain.append(cell.replace(decimal, "."))
    return plain
