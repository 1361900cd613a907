"""The ball game (section 6.1.5).

It is linear in the number of balls and their total points, so all the balls on one path are
one tally, and a pass over each row plays the game however many balls there are.
"""

from typing import Any, NamedTuple

import numpy as np

from exapt_envs.board import wide
from exapt_envs.board.bits import leading_zeros, lowest_bit
from exapt_envs.board.grid import ADD, BLANK, COLUMNS, LEFT, RIGHT, ROWS, SPLIT, Board, kind_at
from exapt_envs.board.wide import Wide
from exapt_envs.compiled import kernel, routine

SOURCE_COLUMN, SINK_COLUMN, STARTING_POINTS = 5, 8, 15
EAST, WEST = 1, -1

# The balls that fall into each cell, and out of the last row: (row, column, count or points, half).
TALLIES_FIELD = (np.uint64, (ROWS + 1, COLUMNS, 2, 2))
COUNT, POINTS = range(2)


class Balls(NamedTuple):
    number: Wide
    points: Wide


@kernel
def _merge(first: Balls, second: Balls) -> Balls:
    return Balls(wide.add(first.number, second.number), wide.add(first.points, second.points))


@kernel
def _through(balls: Balls, kind: int) -> Balls:
    """The balls after a box has changed their value."""
    if kind == ADD:
        return Balls(balls.number, wide.add(balls.points, balls.number))
    if kind == SPLIT:
        return Balls(balls.number, wide.subtract(balls.points, balls.number))
    return balls


@kernel
def _falling_into(tallies: Any, row: int, column: int) -> Balls:
    return Balls(
        (tallies[row, column, COUNT, 0], tallies[row, column, COUNT, 1]),
        (tallies[row, column, POINTS, 0], tallies[row, column, POINTS, 1]),
    )


@kernel
def _drop(tallies: Any, row: int, column: int, balls: Balls, reached: int) -> int:
    """Let balls fall into a cell. `reached` has a bit for each column of that row with balls."""
    if reached >> column & 1:
        balls = _merge(balls, _falling_into(tallies, row, column))
    tallies[row, column, COUNT, 0], tallies[row, column, COUNT, 1] = balls.number
    tallies[row, column, POINTS, 0], tallies[row, column, POINTS, 1] = balls.points
    return reached | 1 << column


@kernel
def _roll(board: Board, tallies: Any, row: int, sources: int, heading: int, below: int) -> int:
    """Roll the balls that the `sources` columns turn sideways, until each has fallen."""
    edge = COLUMNS - 1 if heading == EAST else 0
    while sources:
        column = lowest_bit(sources) if heading == EAST else 63 - leading_zeros(sources)
        stream, kind = Balls(wide.ZERO, wide.ZERO), kind_at(board, row, column)
        while True:
            if sources >> column & 1:
                sources ^= 1 << column
                stream = _merge(stream, _through(_falling_into(tallies, row, column), kind))
            if column == edge:
                break
            column += heading
            kind = kind_at(board, row, column)
            if kind != ADD and kind != SPLIT:
                break
            stream = _through(stream, kind)
            if kind == SPLIT:
                below = _drop(tallies, row + 1, column, stream, below)
        below = _drop(tallies, row + 1, column, stream, below)
    return below


@routine
def points_collected(board: Board, tallies: Any) -> Wide:
    """The points that leave the sink column, which may be negative."""
    first = Balls((np.uint64(0), np.uint64(1)), (np.uint64(0), np.uint64(STARTING_POINTS)))
    reached = _drop(tallies, 0, SOURCE_COLUMN, first, 0)
    for row in range(ROWS):
        below = eastward = westward = 0
        while reached:
            column = lowest_bit(reached)
            reached &= reached - 1
            kind = kind_at(board, row, column)
            if kind == BLANK or kind == ADD:
                balls = _through(_falling_into(tallies, row, column), kind)
                below = _drop(tallies, row + 1, column, balls, below)
            else:
                eastward |= int(kind != RIGHT) << column
                westward |= int(kind != LEFT) << column
        below = _roll(board, tallies, row, eastward, EAST, below)
        reached = _roll(board, tallies, row, westward, WEST, below)
    if reached >> SINK_COLUMN & 1:
        return _falling_into(tallies, ROWS, SINK_COLUMN).points
    return wide.ZERO
