"""The measures that look at connected regions: LEA, PLCR and Sieve.

Each works on `lines`, where `lines[OPEN]` holds the cells that a flood may still take. There is
an empty column at either side, so column c is at index c + 1 and no flood needs a bounds check.
"""

from typing import Any

import numpy as np

from exapt_envs.board.bits import count_bits, lowest_bit
from exapt_envs.board.grid import ALL_ROWS, COLUMNS, KINDS, ROWS, Board, filled, rows_of_kind
from exapt_envs.compiled import kernel, routine

LINES_FIELD = (np.int64, (2, COLUMNS + 2))
OPEN, SEEDS = range(2)

TOP_ROW, BOTTOM_ROW = 1, 1 << (ROWS - 1)
EVERY_COLUMN = ((1 << COLUMNS) - 1) << 1
INNER_COLUMNS = EVERY_COLUMN & EVERY_COLUMN << 1 & EVERY_COLUMN >> 1
LARGEST_HOLE = 5


@kernel
def _runs_holding(seeds: int, cells: int) -> int:
    """Grow seeds along one column, to the ends of their unbroken runs of cells."""
    seeds |= ((cells + seeds) ^ cells) & cells  # a carry ripples to the end of its run
    if not seeds >> 1 & cells & ~seeds:
        return seeds
    for reach in (1, 2, 4, 8, 16):
        seeds |= cells & seeds >> reach
        cells &= cells >> reach
    return seeds


@kernel
def _flood(lines: Any, pending: int, corners: bool) -> int:
    """Close the open cells that are joined to the SEEDS of the `pending` columns; count them."""
    size = 0
    while pending:
        index = lowest_bit(pending)
        pending &= pending - 1
        cells = lines[OPEN, index]
        taken = _runs_holding(lines[SEEDS, index] & cells, cells)
        lines[OPEN, index], lines[SEEDS, index] = cells ^ taken, 0
        size += count_bits(taken)
        touched = taken | taken << 1 | taken >> 1 if corners else taken
        for beside in (index - 1, index + 1):
            reached = touched & lines[OPEN, beside]
            if reached:
                lines[SEEDS, beside] |= reached
                pending |= 1 << beside
    return size


@kernel
def _flood_first(lines: Any, index: int, corners: bool) -> int:
    """Flood the region of a column's first open cell."""
    cells = lines[OPEN, index]
    lines[SEEDS, index] = cells & -cells
    return _flood(lines, 1 << index, corners)


@routine
def _largest_region(lines: Any) -> int:
    """The size of the largest open region that is joined by sides."""
    left = largest = 0
    for index in range(1, COLUMNS + 1):
        left += count_bits(lines[OPEN, index])
    for index in range(1, COLUMNS + 1):
        while left > largest and lines[OPEN, index]:
            size = _flood_first(lines, index, False)
            left, largest = left - size, max(largest, size)
    return largest


@routine
def spans_the_board(board: Board, lines: Any) -> bool:
    """Whether boxes join the top row to the bottom one, by sides or corners."""
    for column in range(COLUMNS):
        lines[OPEN, column + 1], lines[SEEDS, column + 1] = filled(board, column), TOP_ROW
    _flood(lines, EVERY_COLUMN, True)
    reached = 0
    for column in range(COLUMNS):
        reached |= filled(board, column) ^ lines[OPEN, column + 1]
    return reached & BOTTOM_ROW != 0


@routine
def keep_enclosed(board: Board, lines: Any) -> None:
    """Leave open only the blank cells that no path of blanks joins to an edge."""
    for column in range(COLUMNS):
        lines[OPEN, column + 1] = ALL_ROWS & ~filled(board, column)
        lines[SEEDS, column + 1] = TOP_ROW | BOTTOM_ROW
    for edge, inner in ((1, 2), (COLUMNS, COLUMNS - 1)):
        lines[SEEDS, inner] |= lines[OPEN, edge]
        lines[OPEN, edge] = lines[SEEDS, edge] = 0
    _flood(lines, INNER_COLUMNS, False)


@kernel
def enclosed_area(board: Board, lines: Any) -> int:
    keep_enclosed(board, lines)
    return _largest_region(lines)


@routine
def product_of_regions(board: Board, lines: Any) -> int:
    product = 1
    for kind in range(KINDS):
        for column in range(COLUMNS):
            lines[OPEN, column + 1] = rows_of_kind(board, column, kind)
        product *= _largest_region(lines)
    return product


@routine
def sieve_holes(board: Board, lines: Any) -> int:
    """The number of holes, or 0 if any is too large."""
    for column in range(COLUMNS):
        lines[OPEN, column + 1] = ALL_ROWS & ~filled(board, column)
    holes = 0
    for index in range(1, COLUMNS + 1):
        while lines[OPEN, index]:
            if _flood_first(lines, index, True) > LARGEST_HOLE:
                return 0
            holes += 1
    return holes
