"""The look that all charts share. Colours suit colour-blind readers, and dashes differ too."""

import io
import math
import textwrap
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any, Literal, NamedTuple

import matplotlib as mpl
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.layout_engine import ConstrainedLayoutEngine
from matplotlib.lines import Line2D
from matplotlib.ticker import FuncFormatter, NullFormatter

from exapt_evolve.analysis.curves import Curve
from exapt_evolve.analysis.estimates import finite
from exapt_evolve.report.blocks import Chart, number

INK, FAINT = "#1f2430", "#8a909c"
# Okabe and Ito's palette, without its yellow, which is too pale for a line.
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9")
DASHES = ("-", (0, (5, 1.5)), (0, (4, 1.2, 1, 1.2)), (0, (1, 1)))
WIDTH = 10.0  # inches
MOST_PANELS = 12

_SETTINGS: Any = {
    "svg.fonttype": "none",
    "svg.hashsalt": "exapt",
    "text.parse_math": False,  # names are text, even with dollar signs
    "font.size": 9.5,
    "font.sans-serif": ["DejaVu Sans", "Helvetica", "Arial"],
    "axes.titlesize": 10.5,
    "axes.titleweight": "bold",
    "axes.titlelocation": "left",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": FAINT,
    "axes.grid": True,
    "axes.axisbelow": True,
    "grid.color": "#eceef2",
    "legend.frameon": False,
    "legend.fontsize": 8.5,
    "lines.linewidth": 1.7,
}


class Pen(NamedTuple):
    colour: Any
    dashes: Any = "-"


def pens(count: int, control: bool = False) -> list[Pen]:
    """Black for a control, which comes first. Many arms are mostly a sweep, and so get a ramp."""
    others = count - control
    if others <= len(COLOURS):
        found = [Pen(COLOURS[n], DASHES[n // 2]) for n in range(others)]
    else:
        ramp = mpl.colormaps["viridis"](np.linspace(0.1, 0.88, others))
        found = [Pen(tuple(colour), DASHES[(n + 1) % 3]) for n, colour in enumerate(ramp)]
    return [Pen(INK)] * control + found


@contextmanager
def styled() -> Iterator[None]:
    """Draw every chart inside this, so that the user's own Matplotlib settings do not matter."""
    with mpl.rc_context(), warnings.catch_warnings():
        mpl.rcdefaults()
        mpl.rcParams.update(_SETTINGS)
        warnings.filterwarnings("ignore", "Glyph")  # the browser draws the text, in its own fonts
        yield


class Sheet:
    """A figure with a panel for each of some things, up to MOST_PANELS."""

    def __init__(self, titles: Sequence[str], height: float = 3.3, across: int = 2) -> None:
        count = min(len(titles), MOST_PANELS)
        self._left_out, across = len(titles) - count, min(across, count)
        down = math.ceil(count / across)
        size = WIDTH, down * height * (1.15 if count == 1 else 1)
        self.figure = Figure(size)
        self.axes = [self.figure.add_subplot(down, across, n + 1) for n in range(count)]
        for axes, title in zip(self.axes, titles, strict=False):
            axes.set_title(short(title, 90 // across))
            axes.locator_params(nbins=6)
            for axis in (axes.xaxis, axes.yaxis):
                axis.set_major_formatter(FuncFormatter(_tick))

    def chart(self, name: str, caption: str) -> Chart:
        # Laid out here, since a figure that has its own layout engine is drawn twice when saved.
        ConstrainedLayoutEngine(h_pad=0.08).execute(self.figure)
        buffer = io.BytesIO()
        self.figure.savefig(buffer, format="svg", metadata=dict.fromkeys(("Date", "Creator")))
        if self._left_out:
            caption += (
                f" The first {MOST_PANELS} panels are shown, of {MOST_PANELS + self._left_out}."
            )
        return Chart(name, caption, buffer.getvalue())


def _tick(value: float, _position: int) -> str:
    for size, suffix in ((1e9, "G"), (1e6, "M"), (1e3, "k")):
        if 1e4 <= abs(value) < 1e12 and abs(value) >= size:
            return f"{value / size:.6g}{suffix}".replace("-", "\N{MINUS SIGN}")
    exact = f"{round(value, 12) + 0.0:.6g}".replace("-", "\N{MINUS SIGN}")
    return exact if 1e-4 <= abs(value) < 1e4 or abs(value) < 1e-300 else number(value)


def short(text: str, length: int = 30) -> str:
    """Names that differ tend to do so at an end."""
    half = length // 2
    return text if len(text) <= length else f"{text[: half - 1]}…{text[-half:]}"


def label(axes: Axes, x: str = "", y: str = "") -> None:
    axes.set(xlabel=textwrap.fill(x, 55), ylabel=textwrap.fill(y, 36))


def use_logarithms(axes: Axes, values: Any, which: Literal["x", "y"] = "y") -> None:
    """Make an axis logarithmic. If some of the values drawn are 0, it keeps 0 in view."""
    values = finite(values)
    positive = values[values > 0]
    if not len(positive):
        return
    axis, set_scale = (
        (axes.yaxis, axes.set_yscale) if which == "y" else (axes.xaxis, axes.set_xscale)
    )
    if len(positive) == len(values):
        set_scale("log")
    else:
        least = 10 ** math.floor(math.log10(positive.min()))
        set_scale("symlog", linthresh=least)
        axes.locator_params(which, numticks=8)
        axes.set(**{f"{which}lim": (-0.2 * least, 2 * positive.max())})
    axis.set_major_formatter(FuncFormatter(_tick))
    narrow = positive.max() < 10 * positive.min()
    axis.set_minor_formatter(FuncFormatter(_tick) if narrow else NullFormatter())


def _draw_curve(axes: Axes, curve: Curve, pen: Pen, among: int) -> None:
    """The more curves it is `among`, the paler its band."""
    places, (value, low, high) = curve
    axes.fill_between(places, low, high, color=pen.colour, alpha=min(0.16, 0.7 / among), lw=0)
    marker = "o" if np.isfinite(value).sum() == 1 else ""
    axes.plot(places, value, color=pen.colour, linestyle=pen.dashes, marker=marker)


def draw_curves(axes: Axes, curves: Sequence[Curve], chosen: Sequence[Pen], robust: bool) -> None:
    """Medians get a logarithmic axis."""
    for curve, pen in zip(curves, chosen, strict=True):
        _draw_curve(axes, curve, pen, len(curves))
    if robust:
        use_logarithms(axes, np.concatenate([curve.band.value for curve in curves]))


def mark(axes: Axes, x: Any, y: Any, pen: Pen, marker: str = "o") -> None:
    axes.plot(x, y, marker, color=pen.colour, markeredgecolor="white", markersize=7, zorder=5)


def mark_switch(axes: Axes, x: float, pen: Pen) -> None:
    axes.axvline(x, linewidth=0.6, alpha=0.35, color=pen.colour)
    axes.plot(x, 0, "^", color=pen.colour, clip_on=False, transform=axes.get_xaxis_transform())


def legend(axes: Axes, names: Sequence[str], chosen: Sequence[Pen]) -> None:
    lines = [Line2D([], [], color=pen.colour, linestyle=pen.dashes) for pen in chosen]
    width = 30 if len(axes.figure.axes) == 1 else 19
    wrapped = [textwrap.fill(short(name, 44), width) for name in names]
    axes.legend(lines, wrapped, loc="upper left", bbox_to_anchor=(1, 1), handlelength=2.4)
