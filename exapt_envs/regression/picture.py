"""The fit against the data. Matplotlib would take ten times as long, so it lends only its font."""

import math
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple, Self

import matplotlib
import numpy as np

from exapt_envs.drawing.pen import Pen, new_sheet
from exapt_envs.regression.rules import PREDICTION, TARGET, State
from exapt_envs.spaces import Floats

_SIZE, _ORIGIN, _WIDTH, _HEIGHT = (640, 432), complex(96, 378), 520, 314  # the last, the chart's
_TYPEFACE = str(Path(matplotlib.get_data_path(), "fonts", "ttf", "DejaVuSans.ttf"))
_PAPER, _GRID, _INK, _GREY = (255, 255, 255), (233, 234, 236), (0, 0, 0), (105, 114, 127)
_BLUE, _GREEN, _RED = (44, 110, 214), (38, 150, 98), (218, 58, 52)
# Each kind of prediction: where its key starts, its fill and its rim.
_MARKS = {
    "miss": (335, _BLUE, None),
    "hit": (270, _GREEN, None),
    "off the chart": (412, _PAPER, _RED),
}
_MOST_SHOWN, _MOST_TICKS = 2000, 8


class _Axis(NamedTuple):
    low: float
    high: float
    pixels: complex  # from one end to the other

    @classmethod
    def around(cls, values: Floats, margin: float, pixels: complex) -> Self:
        room = margin * (np.ptp(values) or abs(values[0]) or 1)
        return cls(values.min() - room, values.max() + room, pixels)

    def place(self, values: Floats) -> Floats:
        return (values - self.low) / (self.high - self.low) * self.pixels

    def ticks(self) -> Iterator[tuple[complex, str]]:
        """At round values, each with enough digits to tell it from the next."""
        least = (self.high - self.low) / _MOST_TICKS
        decade = 10.0 ** math.floor(math.log10(least))
        step = next(decade * n for n in (1, 2, 5, 10, 20) if decade * n >= least)
        values = step * np.arange(math.ceil(self.low / step), math.floor(self.high / step) + 1)
        digits = max(5, math.ceil(math.log10(np.abs(values).max() / decade)) + 1)
        return zip(self.place(values), (f"{value:.{digits}g}" for value in values), strict=True)


def draw(state: State, names: Sequence[str], tolerance: float, caption: str) -> Floats:
    """Against the input, if there is only one, and otherwise predictions against targets."""
    stride = -(-state.samples.shape[1] // _MOST_SHOWN)
    samples = state.samples[:, ::stride].astype(np.float64)
    done = -(-int(state.progress["done"][0]) // stride)
    targets, predictions = samples[TARGET], samples[PREDICTION, :done]
    one_input = len(names) == 2
    across, margin = (samples[0], 0.05) if one_input else (targets, 0.15)
    x, y = _Axis.around(across, margin, _WIDTH), _Axis.around(targets, 0.15, _HEIGHT * 1j)
    pen = Pen(new_sheet(_SIZE, _PAPER), _ORIGIN, _TYPEFACE)
    _draw_axes(pen, x, y, names if one_input else (names[-1], "prediction"))
    pen.text((_HEIGHT + 44) * 1j, caption, _INK, 15, "lm")

    shown, radius = np.clip(predictions, y.low, y.high), 3.5 if len(targets) <= 200 else 1.5
    points = x.place(across[:done]) + y.place(shown)
    if one_input:
        pen.circle(x.place(across) + y.place(targets), 1.7 * radius, None, _GREY)
        pen.line(np.sort(points), _BLUE, 1.5)
    else:
        pen.line([0j, x.pixels + y.pixels], _GREY, 1.5)
    hit, outside = np.abs(predictions - targets[:done]) <= tolerance, shown != predictions
    for kind, chosen in zip(_MARKS, (~hit & ~outside, hit & ~outside, outside), strict=True):
        pen.circle(points[chosen], radius, *_MARKS[kind][1:])
    _draw_legend(pen, one_input)
    return pen.picture()


def _draw_axes(pen: Pen, x: _Axis, y: _Axis, labels: Sequence[str]) -> None:
    for axis, other, outward, anchor in (x, y, -1j, "ma"), (y, x, -1, "rm"):
        for place, text in axis.ticks():
            pen.line([place, place + other.pixels], _GRID)
            pen.line([place, place + 5 * outward], _INK)
            pen.text(place + 8 * outward, text, _INK, 12, anchor)
    pen.line([x.pixels, 0j, y.pixels], _INK)
    below, beside = (" ".join(label.split()) for label in labels)
    pen.text(x.pixels / 2 - 38j, below[:60], _INK, 14)
    pen.upward_text(y.pixels / 2 - 82, beside[:45], _INK, 14)


def _draw_legend(pen: Pen, one_input: bool) -> None:
    level = (_HEIGHT + 18) * 1j
    if one_input:
        pen.circle(level + 150, 6, None, _GREY)
    else:
        pen.line([level + 138, level + 156], _GREY, 1.5)
    pen.text(level + 162, "data" if one_input else "perfect fit", _INK, 14, "lm")
    for kind, (left, fill, rim) in _MARKS.items():
        pen.circle(level + left, 3.5, fill, rim)
        pen.text(level + left + 12, kind, _INK, 14, "lm")
