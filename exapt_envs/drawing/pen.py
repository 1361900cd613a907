"""Flat pictures with smooth edges."""

import functools
from typing import Any, TypeAlias

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from exapt_envs.spaces import Floats

Colour: TypeAlias = tuple[int, ...]

_FINE = 2  # drawn this many times too large, then shrunk


def new_sheet(size: tuple[int, int], colour: Colour) -> Image.Image:
    return Image.new("RGB", (size[0] * _FINE, size[1] * _FINE), colour)


class Pen:
    """Draws on a sheet, in pixels. A point is a complex number, and y points up.

    `origin` is measured right and down from the sheet's corner. `typeface` is a font file's path.
    """

    def __init__(self, sheet: Image.Image, origin: complex, typeface: str | None = None) -> None:
        self._sheet, self._draw = sheet, ImageDraw.Draw(sheet)
        self._origin, self._typeface = origin, typeface

    def line(self, points: Any, colour: Colour, width: float = 1) -> None:
        self._draw.line(self._pixels(points), colour, round(width * _FINE))

    def polygon(self, points: Any, colour: Colour) -> None:
        self._draw.polygon(self._pixels(points), colour)

    def circle(
        self, at: Any, radius: float, fill: Colour | None, rim: Colour | None, width: float = 1
    ) -> None:
        """One at a point, or at each of many."""
        pixels = self._pixels(at)
        for centre in zip(pixels[::2], pixels[1::2], strict=True):
            self._draw.circle(centre, radius * _FINE, fill, rim, round(width * _FINE))

    def text(self, at: complex, text: str, colour: Colour, size: int, anchor: str = "mm") -> None:
        x, y = self._pixels(at)
        self._draw.text((x, y), text, colour, _font(self._typeface, size), anchor)

    def upward_text(self, at: complex, text: str, colour: Colour, size: int) -> None:
        """One line, centred on a point."""
        font, (x, y) = _font(self._typeface, size), self._pixels(at)
        length, height = round(font.getlength(text)) + 2, 2 * size * _FINE
        level = Image.new("L", (length, height))
        ImageDraw.Draw(level).text((length / 2, height / 2), text, 255, font, "mm")
        corner = round(x - height / 2), round(y - length / 2)
        self._draw.bitmap(corner, level.rotate(90, expand=True), colour)

    def picture(self) -> Floats:
        return np.array(self._sheet.reduce(_FINE))

    def _pixels(self, points: Any) -> list[float]:
        flipped = (np.conj(np.atleast_1d(points)) + self._origin) * _FINE
        return flipped.view(np.float64).tolist()  # type: ignore[no-any-return]


@functools.cache
def _font(typeface: str | None, size: int) -> Any:
    if typeface is None:
        return ImageFont.load_default(size * _FINE)
    return ImageFont.truetype(typeface, size * _FINE)
