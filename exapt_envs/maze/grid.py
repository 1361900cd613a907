"""A maze as flat arrays of cells, row after row."""

from typing import NamedTuple

import numpy as np

from exapt_envs.compiled import entry, kernel
from exapt_envs.spaces import Floats

MAX_SIDE = 500
UNREACHABLE = -1

# Both kinds of direction count clockwise, so turning is addition.
NORTH, EAST, SOUTH, WEST = range(4)
FORWARD, RIGHT, BACKWARD, LEFT = range(4)
# A cell holds the direction of an arrow, or one of these.
BLANK, WALL = 4, 5


class Layout(NamedTuple):
    """A maze before anyone has entered it."""

    cells: Floats  # (rows * columns,) uint8: BLANK or WALL
    distances: Floats  # (rows * columns,) int32: moves to the finish, or UNREACHABLE
    columns: int
    start: int

    def text(self) -> str:
        symbols = np.where(self.cells == WALL, "#", ".")
        symbols[self.start], symbols[self.distances == 0] = "S", "E"
        return "".join("".join(row) + "\n" for row in symbols.reshape(-1, self.columns))


@kernel
def offset(direction: int, columns: int) -> int:
    """How far along the flat array the neighbour in a compass direction lies."""
    stride = 1 if direction & 1 else -columns
    return -stride if direction & 2 else stride


@kernel
def flood(cells: Floats, columns: int, origin: int, distances: Floats) -> int:
    """Fill in each cell's distance from `origin`, and give the greatest."""
    for cell in range(len(cells)):
        distances[cell] = UNREACHABLE
    queue = np.empty(len(cells), np.int64)
    queue[0], distances[origin] = origin, 0
    done, queued = 0, 1
    while done < queued:
        cell = queue[done]
        done += 1
        for direction in range(4):
            beside = cell + offset(direction, columns)
            if cells[beside] != WALL and distances[beside] == UNREACHABLE:
                distances[beside] = distances[cell] + 1
                queue[queued] = beside
                queued += 1
    return int(distances[queue[done - 1]])


@entry
def distances_from(cells: Floats, columns: int, origin: int) -> Floats:
    distances = np.empty(len(cells), np.int32)
    flood(cells, columns, origin, distances)
    return distances
