"""A maze with its trail, its painted arrows and the runner, as text or as a picture."""

import functools

import numpy as np
from PIL import Image, ImageDraw

from exapt_envs.maze.grid import BLANK, MAX_SIDE, WALL
from exapt_envs.maze.rules import State
from exapt_envs.spaces import Floats

_SIDE = MAX_SIDE + 12  # pixels; one size for every maze, as videos need
_FINE = 96  # a tile is drawn at this size, then shrunk
_FLOOR, _STONE, _TRODDEN, _PATH = "#fbfaf6", "#2f3640", "#dcecf7", "#8fbfe0"
_START, _FINISH, _PAINT, _RUNNER = "#8fd19e", "#f6c445", "#7a3fb0", "#d93a2b"

# Shapes that point north, in a unit square.
_ARROW = [(0.5, 0.14), (0.76, 0.48), (0.58, 0.48), (0.58, 0.84), (0.42, 0.84), (0.42, 0.48)]
_ARROW += [(0.24, 0.48)]
_DART = [(0.5, 0.06), (0.9, 0.92), (0.5, 0.7), (0.1, 0.92)]
_STRIP = [(0.38, 0), (0.62, 0), (0.62, 0.62), (0.38, 0.62)]

# What decides a cell's look. `facing` is BLANK where the runner is not.
_LOOK = np.dtype([("content", "u1"), ("trail", "u1"), ("mark", "u1"), ("facing", "u1")])
_UNMARKED, _STARTS, _FINISHES = range(3)


def as_text(state: State) -> str:
    """Visited cells are `o`, paint is an arrow, and the runner is one of `^>v<`."""
    looks = _looks(state)
    symbols = np.array(list("↑→↓←.#"))[looks["content"]]
    symbols[(looks["trail"] > 0) & (looks["content"] == BLANK)] = "o"
    symbols[looks["mark"] == _STARTS], symbols[looks["mark"] == _FINISHES] = "S", "E"
    symbols[looks["facing"] != BLANK] = "^>v<"[state.runner["facing"][0]]
    return "".join("".join(row) + "\n" for row in symbols.tolist())


def as_picture(state: State) -> Floats:
    looks = _looks(state)
    (rows, columns), size = looks.shape, _SIDE // max(looks.shape)
    codes, which = np.unique(looks.view(np.uint32), return_inverse=True)
    tiles = np.stack([_tile(size, *look) for look in codes.view(_LOOK).tolist()])
    maze = tiles[which.reshape(rows, columns)].swapaxes(1, 2).reshape(rows * size, -1, 3)
    picture = np.full((_SIDE, _SIDE, 3), 255, np.uint8)
    top, left = (_SIDE - rows * size) // 2, (_SIDE - columns * size) // 2
    picture[top : top + rows * size, left : left + columns * size] = maze
    return picture


def _looks(state: State) -> Floats:
    runner = state.runner[0]
    area = runner["area"]
    looks = np.zeros(area, _LOOK)
    looks["content"], looks["trail"] = state.cells[:area], state.trail[:area]
    looks["mark"][runner["start"]] = _STARTS
    looks["mark"][state.distances[:area] == 0] = _FINISHES
    looks["facing"] = BLANK
    looks["facing"][runner["cell"]] = runner["facing"]
    return looks.reshape(-1, runner["columns"])


@functools.lru_cache(maxsize=1024)
def _tile(size: int, content: int, trail: int, mark: int, facing: int) -> Floats:
    floor = (_TRODDEN if trail else _FLOOR, _START, _FINISH)[mark]
    tile = Image.new("RGB", (_FINE, _FINE), _STONE if content == WALL else floor)
    pen = ImageDraw.Draw(tile)

    def draw(shape: list[tuple[float, float]], direction: int, colour: str) -> None:
        for _ in range(direction):
            shape = [(1 - y, x) for x, y in shape]
        pen.polygon([(x * _FINE, y * _FINE) for x, y in shape], colour)

    for direction in range(4):
        if trail >> direction & 1:
            draw(_STRIP, direction, _PATH)
    if facing != BLANK:
        draw(_DART, facing, _RUNNER)
    if content < BLANK:
        draw(_ARROW, content, _PAINT)
    return np.asarray(tile.resize((size, size), Image.Resampling.BOX))
