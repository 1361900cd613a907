"""Coloured rings (section 6.4.4): blank cells whose eight neighbours are boxes of mixed kinds."""

from typing import Any

import numpy as np

from exapt_envs.board.bits import count_bits, lowest_bit
from exapt_envs.board.grid import ALL_ROWS, COLUMNS, KINDS, ROWS, Board, filled, rows_of_kind
from exapt_envs.compiled import kernel, routine

# Centres never touch, even by a corner, so at most a quarter of the cells are centres.
CENTRES_FIELD = (np.int64, (2, ROWS * COLUMNS // 4))
ROW, COLUMN = range(2)
INNER_ROWS = ALL_ROWS >> 2 << 1


@kernel
def _thicken(rows: int) -> int:
    return rows | rows << 1 | rows >> 1


@kernel
def _centres_in(board: Board, column: int) -> int:
    """The rows of this column that are centres, taking cells beyond the edge as no gap."""
    west, east = max(column - 1, 0), min(column + 1, COLUMNS - 1)
    blank = ALL_ROWS & ~filled(board, column)
    centres = blank & ~(blank << 1 | blank >> 1)
    for beside in (west, east):
        if beside != column:
            centres &= ~_thicken(ALL_ROWS & ~filled(board, beside))
    one_kind = two_kinds = 0
    for kind in range(KINDS):
        near = rows_of_kind(board, west, kind) | rows_of_kind(board, east, kind)
        near = _thicken(near | rows_of_kind(board, column, kind))
        two_kinds |= one_kind & near
        one_kind |= near
    return centres & two_kinds


@routine
def ring_distances(board: Board, centres: Any, edge_rings: bool) -> int:
    """The number of different Manhattan distances between rings."""
    margin = 0 if edge_rings else 1
    found = distances = 0
    for column in range(margin, COLUMNS - margin):
        rows = _centres_in(board, column) & (ALL_ROWS if edge_rings else INNER_ROWS)
        while rows:
            row = lowest_bit(rows)
            rows &= rows - 1
            for other in range(found):
                distances |= 1 << (abs(row - centres[ROW, other]) + column - centres[COLUMN, other])
            centres[ROW, found], centres[COLUMN, found] = row, column
            found += 1
    return int(count_bits(distances))
