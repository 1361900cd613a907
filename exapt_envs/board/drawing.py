"""Boards as text and as pictures, with the balls' paths and the largest enclosed area."""

import functools
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw, ImageFont

from exapt_envs.board.ball_game import EAST, SINK_COLUMN, SOURCE_COLUMN, WEST
from exapt_envs.board.grid import COLUMNS, ROWS

Cell: TypeAlias = tuple[int, int]

_DOWN = 0
_CELL, _MARGIN, _FOOTER = 16, 16, 16
_PAPER, _GRID, _AREA, _INK, _PATH = "#ffffff", "#e4e4e4", "#fbeeb8", "#222222", "#30303a"
_COLOURS = {"S": "#3fbf9a", "A": "#8ecdf2", "L": "#f08a4b", "R": "#d79ac0"}


class Scene(NamedTuple):
    rows: list[str]
    hops: set[tuple[Cell, Cell]]  # each move that some ball makes
    enclosed: set[Cell]


def describe(rows: list[str], balls: bool, area: bool) -> Scene:
    return Scene(rows, _hops(rows) if balls else set(), _enclosure(rows) if area else set())


def as_text(scene: Scene, caption: str) -> str:
    """Boxes by letter; `|` is a blank cell that balls fall through, and `o` an enclosed one."""
    marks = dict.fromkeys(scene.enclosed, "o") | {cell: "|" for _, cell in scene.hops}
    lines = [
        "".join(
            marks.get((row, column), ".") if box == "." else box for column, box in enumerate(text)
        )
        for row, text in enumerate(scene.rows)
    ]
    return "\n".join([*lines, caption, ""])


def as_picture(scene: Scene, caption: str) -> NDArray[np.uint8]:
    size = COLUMNS * _CELL + 2 * _MARGIN, ROWS * _CELL + 2 * _MARGIN + _FOOTER
    image = Image.new("RGB", size, _PAPER)
    for row, text in enumerate(scene.rows):
        for column, box in enumerate(text):
            corner = _MARGIN + column * _CELL, _MARGIN + row * _CELL
            image.paste(_tile("o" if (row, column) in scene.enclosed else box), corner)
    pen = ImageDraw.Draw(image)
    for start, end in scene.hops:
        # A path stops short of a box's centre, to leave its letter legible.
        pen.line([_along(scene, start, end), _along(scene, end, start)], _PATH, 2)
    if scene.hops:
        x, y = _centre((ROWS, SINK_COLUMN))
        pen.arc((x - 7, y - 9, x + 7, y + 5), 0, 180, _INK, 2)
        x, y = _centre((-1, SOURCE_COLUMN))
        pen.ellipse((x - 4, y - 4, x + 5, y + 5), _PATH)
    pen.text((_MARGIN, size[1] - _FOOTER), caption, _INK, _font(12))
    return np.array(image)


def _hops(rows: list[str]) -> set[tuple[Cell, Cell]]:
    hops = {((-1, SOURCE_COLUMN), (0, SOURCE_COLUMN))}
    pending, seen = [(0, SOURCE_COLUMN, _DOWN)], set()
    while pending:
        row, column, heading = ball = pending.pop()
        if row == ROWS or ball in seen:
            continue
        seen.add(ball)
        for leaving in _exits(rows[row][column], heading):
            leaving = leaving if 0 <= column + leaving < COLUMNS else _DOWN
            cell = row + (leaving == _DOWN), column + leaving
            hops.add(((row, column), cell))
            pending.append((*cell, leaving))
    return hops


def _exits(box: str, heading: int) -> tuple[int, ...]:
    if heading == _DOWN:
        return {"S": (EAST, WEST), "L": (EAST,), "R": (WEST,)}.get(box, (_DOWN,))
    return {"S": (heading, _DOWN), "A": (heading,)}.get(box, (_DOWN,))


def _enclosure(rows: list[str]) -> set[Cell]:
    from scipy import ndimage

    labels, _ = ndimage.label(np.array([list(row) for row in rows]) == ".")
    sizes = np.bincount(labels.ravel())
    sizes[[0, *labels[[0, -1]].ravel(), *labels[:, [0, -1]].ravel()]] = 0
    cells = np.argwhere(labels == sizes.argmax()).tolist() if sizes.any() else []
    return {(row, column) for row, column in cells}


def _centre(cell: Cell) -> tuple[int, int]:
    return _MARGIN + cell[1] * _CELL + _CELL // 2 - 1, _MARGIN + cell[0] * _CELL + _CELL // 2 - 1


def _along(scene: Scene, cell: Cell, towards: Cell) -> tuple[int, int]:
    x, y = _centre(cell)
    gap = 6 if 0 <= cell[0] < ROWS and scene.rows[cell[0]][cell[1]] != "." else 0
    return x + gap * (towards[1] - cell[1]), y + gap * (towards[0] - cell[0])


@functools.cache
def _tile(box: str) -> Image.Image:
    tile = Image.new("RGB", (_CELL, _CELL), _GRID)
    pen = ImageDraw.Draw(tile)
    pen.rectangle((0, 0, _CELL - 2, _CELL - 2), _COLOURS.get(box, _AREA if box == "o" else _PAPER))
    if box in _COLOURS:
        pen.text((_CELL / 2, _CELL / 2 - 1), box, _INK, _font(10), anchor="mm")
    return tile


@functools.cache
def _font(size: int) -> ImageFont.FreeTypeFont | ImageFont.ImageFont:
    return ImageFont.load_default(size)
