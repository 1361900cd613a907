"""What a report is made of. Every string in a block is plain text, never markup."""

import math
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple, TypeAlias

from exapt_evolve.analysis.estimates import Estimate
from exapt_evolve.storage.files import plain, to_csv


class Note(NamedTuple):
    text: str
    warning: bool = False


class Finding(NamedTuple):
    subject: str
    word: str
    text: str


class Chart(NamedTuple):
    name: str  # of its file
    caption: str
    svg: bytes


class Picture(NamedTuple):
    caption: str
    content: bytes
    extension: str


class Gallery(NamedTuple):
    title: str
    pictures: list[Picture]
    wide: bool = False


class Table(NamedTuple):
    """A cell is text, a number, an `Estimate` or None."""

    name: str  # of its file
    caption: str
    headings: Sequence[str]
    rows: Sequence[Sequence[Any]]
    folded: bool = False

    def to_csv(self) -> bytes:
        """At full precision, with three columns for an estimate."""
        wide = [
            any(isinstance(c, Estimate) for c in column) for column in zip(*self.rows, strict=True)
        ]
        ends = [("", " low", " high") if split else ("",) for split in wide]
        header = [
            name + end for name, each in zip(self.headings, ends, strict=True) for end in each
        ]
        return to_csv([header, *(map(plain, _spread(row, wide)) for row in self.rows)])


Block: TypeAlias = Note | Finding | Chart | Gallery | Table
Blocks: TypeAlias = Iterator[Block]


def _spread(row: Sequence[Any], wide: Sequence[bool]) -> Iterator[Any]:
    for cell, split in zip(row, wide, strict=True):
        yield from cell if isinstance(cell, Estimate) else (cell, None, None) if split else (cell,)


def number(value: Any) -> str:
    """About three figures, with a dash for what is missing."""
    if value is None or math.isnan(value):
        return "\N{EN DASH}"
    size = abs(value)
    if 1000 <= size < 1e7:
        text = f"{value:,.0f}"
    else:
        text = f"{value + 0.0:.{4 if 100 <= size < 1000 else 3}g}".replace("e+0", "e").replace(
            "e+", "e"
        )
    return text.replace("e-0", "e-").replace("-", "\N{MINUS SIGN}")


def interval(estimate: Estimate) -> str:
    """Empty where there is none to speak of."""
    return (
        f"{number(estimate.low)} to {number(estimate.high)}" if estimate.low < estimate.high else ""
    )


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def centre_word(robust: bool) -> str:
    return "median" if robust else "mean"
