"""Seeded random mazes of any size."""

from typing import Any

import numpy as np
from pydantic import Field

from exapt_envs.compiled import entry, kernel
from exapt_envs.compiled.rng import Rng, below, reseed, uniform
from exapt_envs.maze.grid import BLANK, MAX_SIDE, WALL, Layout, flood, offset
from exapt_envs.settings import Settings
from exapt_envs.spaces import Floats

_SMALLEST_ROOM = 3


class Recipe(Settings):
    """What kind of maze to generate."""

    rows: int = Field(20, ge=5, le=MAX_SIDE)
    columns: int = Field(20, ge=5, le=MAX_SIDE)
    loops: float = Field(0.0, ge=0, le=1)  # the chance that a wall between two passages opens
    rooms: int = Field(0, ge=0, le=1000)  # open rectangles, up to a third of each side
    seed: int | None = Field(None, ge=0, lt=2**63)  # None: each episode's own seed

    def layout(self, episode_seed: int) -> Layout:
        area = self.rows * self.columns
        cells, distances = np.full(area, WALL, np.uint8), np.empty(area, np.int32)
        seed = episode_seed if self.seed is None else self.seed
        start = _generate(cells, distances, self.columns, self.loops, self.rooms, seed)
        return Layout(cells, distances, self.columns, start)


def generate_maze(rows: int = 20, columns: int = 20, *, seed: int, **recipe: Any) -> str:
    """A random maze as text. With no `loops` or `rooms`, one path joins any two cells."""
    values = {"rows": rows, "columns": columns, "seed": seed, **recipe}
    return Recipe.parse(values).layout(seed).text()


@kernel
def _inside(cells: Floats, columns: int, cell: int) -> bool:
    return columns < cell < len(cells) - columns and 0 < cell % columns < columns - 1


@kernel
def _can_dig(cells: Floats, columns: int, origin: int, direction: int) -> bool:
    """Whether a passage can grow one cell without touching another, even at a corner."""
    ahead, aside = offset(direction, columns), offset((direction + 1) & 3, columns)
    cell = origin + ahead
    if not _inside(cells, columns, cell):
        return False
    for side in range(-1, 2):
        if cells[cell + side * aside] != WALL or cells[cell + ahead + side * aside] != WALL:
            return False
    return True


@kernel
def _dig_passages(rng: Rng, cells: Floats, columns: int, start: int) -> None:
    """A depth-first walk, which backs up wherever it can dig no further."""
    path = np.empty(len(cells), np.int64)
    path[0], cells[start], length = start, BLANK, 1
    while length > 0:
        cell, chosen, options = path[length - 1], 0, 0
        for direction in range(4):
            if _can_dig(cells, columns, cell, direction):
                options += 1
                chosen = direction if below(rng, options) == 0 else chosen
        if options == 0:
            length -= 1
        else:
            path[length] = cell + offset(chosen, columns)
            cells[path[length]] = BLANK
            length += 1


@kernel
def _open_loops(rng: Rng, cells: Floats, columns: int, chance: float) -> None:
    for cell in range(len(cells)):
        if _inside(cells, columns, cell) and cells[cell] == WALL:
            across, along = cells[cell - 1], cells[cell - columns]
            divides = across != along and across == cells[cell + 1]
            if divides and along == cells[cell + columns] and uniform(rng) < chance:
                cells[cell] = BLANK


@kernel
def _room_span(rng: Rng, side: int) -> tuple[int, int]:
    size = _SMALLEST_ROOM + below(rng, max(1, side // 3 - _SMALLEST_ROOM + 1))
    first = 1 + below(rng, side - 1 - size)
    return first, first + size


@kernel
def _open_room(rng: Rng, cells: Floats, columns: int) -> None:
    top, bottom = _room_span(rng, len(cells) // columns)
    left, right = _room_span(rng, columns)
    for row in range(top, bottom):
        for column in range(left, right):
            cells[row * columns + column] = BLANK


@entry
def _generate(
    cells: Floats, distances: Floats, columns: int, loops: float, rooms: int, seed: int
) -> int:
    """Dig a maze out of solid `cells`, and give its start."""
    rng = np.empty(1, np.uint64)
    reseed(rng, seed)
    start = (1 + below(rng, len(cells) // columns - 2)) * columns + 1 + below(rng, columns - 2)
    _dig_passages(rng, cells, columns, start)
    _open_loops(rng, cells, columns, loops)
    for _ in range(rooms):
        _open_room(rng, cells, columns)
    # The finish is any cell that is more than half as far from the start as the farthest.
    farthest, finish = flood(cells, columns, start, distances), start
    while 2 * distances[finish] <= farthest:
        finish = below(rng, len(cells))
    flood(cells, columns, finish, distances)
    return start
