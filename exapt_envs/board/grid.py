"""A board as bit planes: `board[plane, column]` has a bit for each row."""

from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from exapt_envs.compiled import kernel

ROWS, COLUMNS = 30, 14
MAX_BOXES = 400
ALL_ROWS = (1 << ROWS) - 1

# The kinds of box. The value after them is *finish* in an action, and *blank* on a board.
SPLIT, ADD, LEFT, RIGHT = range(4)
KINDS = FINISH = BLANK = 4
LETTERS = "SALR."

# The planes: whether a cell holds a box, and the two bits of its kind.
FILLED, KIND_LOW, KIND_HIGH = range(3)
BOARD_FIELD = (np.uint32, (3, COLUMNS))
Board: TypeAlias = NDArray[np.uint32]


@kernel
def place(board: Board, row: int, column: int, kind: int) -> None:
    """Overwrite a cell with a box, or with BLANK."""
    others = ~(1 << row)
    board[FILLED, column] = board[FILLED, column] & others | np.int64(kind != BLANK) << row
    board[KIND_LOW, column] = board[KIND_LOW, column] & others | (kind & 1) << row
    board[KIND_HIGH, column] = board[KIND_HIGH, column] & others | (kind >> 1 & 1) << row


@kernel
def clear(board: Board) -> None:
    for plane in range(3):
        for column in range(COLUMNS):
            board[plane, column] = 0


@kernel
def filled(board: Board, column: int) -> int:
    return int(np.int64(board[FILLED, column]))


@kernel
def kind_at(board: Board, row: int, column: int) -> int:
    low, high = np.int64(board[KIND_LOW, column]), np.int64(board[KIND_HIGH, column])
    return int((low >> row & 1) | (high >> row & 1) << 1 | (~filled(board, column) >> row & 1) << 2)


@kernel
def rows_of_kind(board: Board, column: int, kind: int) -> int:
    low, high = np.int64(board[KIND_LOW, column]), np.int64(board[KIND_HIGH, column])
    return int(filled(board, column) & (low if kind & 1 else ~low) & (high if kind & 2 else ~high))


def to_cells(board: Board) -> NDArray[np.int64]:
    """Shape (ROWS, COLUMNS): each cell's kind, or BLANK."""
    planes = board[:, None, :].astype(np.int64) >> np.arange(ROWS)[:, None] & 1
    return np.where(planes[FILLED], planes[KIND_LOW] + 2 * planes[KIND_HIGH], BLANK)


def to_text(board: Board) -> list[str]:
    return ["".join(LETTERS[kind] for kind in row) for row in to_cells(board).tolist()]
