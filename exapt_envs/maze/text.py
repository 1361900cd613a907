"""Mazes written as text: `#` wall, `.` blank, `S` start and `E` finish."""

import functools
import re
import unicodedata
from importlib import resources
from pathlib import Path
from typing import NamedTuple

import numpy as np

from exapt_envs.maze.grid import BLANK, MAX_SIDE, UNREACHABLE, WALL, Layout, distances_from

BUILT_IN = range(1, 8)
CHOICES = 'a number from 1 to 7, "generated", a table for the generator, a path, or lines of text'
_MAX_CHARACTERS = 16 * MAX_SIDE**2
_SYMBOLS = re.compile(r"[#. SEse]*")
# The top row is all wall, so it shows whether a spreadsheet or a typist separated the cells.
_SEPARATED = re.compile(r"#([ ,;\t])#(?:\1#)+\1*")
_PADDING = " \t,;\x1a\ufeff"


class _Row(NamedTuple):
    line: int  # as an editor counts
    cells: str

    def place(self, column: int) -> str:
        return f"line {self.line}, column {column + 1}"


@functools.cache
def built_in(number: int) -> Layout:
    return parse((resources.files(__package__) / "mazes" / f"{number}.txt").read_text("ascii"))


def read(path: str | Path) -> Layout:
    """The maze in a file. Errors name the file."""
    try:
        with Path(path).expanduser().open(encoding="utf-8-sig") as file:
            return parse(file.read(_MAX_CHARACTERS + 1))
    except OSError as error:
        message = f"cannot read the maze file {path}: {error.strerror}. A maze is {CHOICES}"
        raise ValueError(message) from None
    except UnicodeDecodeError:
        raise ValueError(f"{path} is not UTF-8 text; save it as UTF-8") from None
    except ValueError as error:
        raise ValueError(f"{path}: {error}") from None


def parse(text: str) -> Layout:
    """The maze in `text`. Columns in errors count cells, from 1."""
    rows = _rows(text)
    _check_shape(rows)
    _check_edge(rows)
    columns, symbols = len(rows[0].cells), "".join(row.cells for row in rows).upper()

    def place(cell: int) -> str:
        return rows[cell // columns].place(cell % columns)

    def only(symbol: str, meaning: str) -> int:
        first, last = symbols.find(symbol), symbols.rfind(symbol)
        if first < 0:
            lines = f"lines {rows[0].line} to {rows[-1].line}"
            raise ValueError(f"the maze in {lines} has no {meaning}: mark one cell {symbol}")
        if first != last:
            raise ValueError(f"{place(last)}: another {symbol}, after the one at {place(first)}")
        return first

    start, finish = only("S", "start"), only("E", "finish")
    walls = np.frombuffer(symbols.encode(), np.uint8) == ord("#")
    cells = np.where(walls, WALL, BLANK).astype(np.uint8)
    distances = distances_from(cells, columns, finish)
    if distances[start] == UNREACHABLE:
        raise ValueError(
            f"the maze cannot be solved: no path leads from S at {place(start)} "
            f"to E at {place(finish)}"
        )
    return Layout(cells, distances, columns, start)


def _rows(text: str) -> list[_Row]:
    """Every row begins and ends with wall, so the padding around it means nothing."""
    if len(text) > _MAX_CHARACTERS:
        raise ValueError(f"a maze has at most {MAX_SIDE} rows and columns; this is far larger")
    # NFKC undoes a word processor's no-break spaces, and its ellipsis for three dots.
    lines = unicodedata.normalize("NFKC", text).splitlines()
    rows = [_Row(number, line.strip(_PADDING)) for number, line in enumerate(lines, 1)]
    rows = [row for row in rows if row.cells]
    if not rows:
        raise ValueError("the maze is empty")
    if separated := _SEPARATED.fullmatch(rows[0].cells):
        return [_Row(row.line, _without_separator(row.cells, separated[1])) for row in rows]
    return rows


def _without_separator(cells: str, separator: str) -> str:
    if separator == " ":
        return cells if cells[1::2].strip() else cells[::2]
    return "".join(cell.strip() or "." for cell in cells.split(separator))


def _check_shape(rows: list[_Row]) -> None:
    widths = [len(row.cells) for row in rows]
    if max(len(rows), *widths) > MAX_SIDE:
        raise ValueError(
            f"a maze has at most {MAX_SIDE} rows and columns, not {len(rows)} by {max(widths)}"
        )
    for row in rows:
        if not _SYMBOLS.fullmatch(row.cells):
            column = len(_SYMBOLS.findall(row.cells)[0])
            raise ValueError(
                f"{row.place(column)}: unknown symbol {row.cells[column]!r}; "
                "use # for wall, . or a space for blank, S for the start and E for the finish"
            )
    usual = max(widths, key=widths.count)
    for row, width in zip(rows, widths, strict=True):
        if width != usual:
            hint = " (a space at either end is no cell)" if width < usual else ""
            raise ValueError(
                f"line {row.line}: the maze is ragged: this row has {width} cells, "
                f"and others have {usual}{hint}"
            )


def _check_edge(rows: list[_Row]) -> None:
    width = len(rows[0].cells)
    for row in rows:
        for column in range(width) if row in (rows[0], rows[-1]) else (0, width - 1):
            if row.cells[column] != "#":
                raise ValueError(
                    f"{row.place(column)}: the maze is open at the edge; every outer cell must be #"
                )
