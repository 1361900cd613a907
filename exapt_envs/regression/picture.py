"""The fit against the data."""

import warnings
from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure

from exapt_envs.regression.rules import PREDICTION, TARGET, State
from exapt_envs.spaces import Floats

_GREY, _BLUE, _GREEN, _RED = "#69727f", "#2c6ed6", "#269662", "#da3a34"
_MOST_SHOWN = 2000


def draw(state: State, names: Sequence[str], tolerance: float, caption: str) -> Floats:
    """Against the input, if there is only one, and otherwise predictions against targets."""
    stride = -(-state.samples.shape[1] // _MOST_SHOWN)
    samples = state.samples[:, ::stride].astype(np.float64)
    done = -(-int(state.progress["done"][0]) // stride)
    figure = Figure((6.4, 4.32), dpi=100)
    canvas, axes = FigureCanvasAgg(figure), figure.add_axes((0.125, 0.125, 0.845, 0.73))
    targets, predictions = samples[TARGET], samples[PREDICTION, :done]
    margin = 0.15 * (np.ptp(targets) or abs(targets[0]) or 1)
    limits = targets.min() - margin, targets.max() + margin
    shown, size = np.clip(predictions, *limits), 5.0 if len(targets) <= 200 else 2.0
    if len(names) == 2:
        across, labels = samples[0], names
        axes.plot(across, targets, "o", c=_GREY, mfc="none", ms=size * 1.6, mew=0.9, label="data")
        order = np.argsort(across[:done])
        axes.plot(across[order], shown[order], c=_BLUE, lw=1.2)
    else:
        across, labels = targets, (names[-1], "prediction")
        axes.plot(limits, limits, c=_GREY, lw=1, label="perfect fit")
        axes.set_xlim(*limits)
    hit, outside = np.abs(predictions - targets[:done]) <= tolerance, shown != predictions
    for label, chosen, marker, colour in (
        ("hit", hit & ~outside, "o", _GREEN),
        ("miss", ~hit & ~outside, "o", _BLUE),
        ("off the chart", outside, "x", _RED),
    ):
        if chosen.any():
            points = across[:done][chosen], shown[chosen]
            axes.plot(*points, marker, c=colour, ms=size, label=label, clip_on=False)
    axes.set_ylim(*limits)
    _label(axes, labels, caption)
    with warnings.catch_warnings(action="ignore", category=UserWarning):  # of missing glyphs
        canvas.draw()
    return np.asarray(canvas.buffer_rgba())[..., :3].copy()


def _label(axes: Axes, labels: Sequence[str], caption: str) -> None:
    axes.set_xlabel(labels[0][:60], parse_math=False)
    axes.set_ylabel(labels[1][:45], parse_math=False)
    axes.set_title(caption, loc="left", fontsize=11, pad=28)
    axes.legend(loc="lower right", bbox_to_anchor=(1.02, 0.99), ncols=4, frameon=False)
    axes.grid(color="#e9eaec")
    axes.spines[["top", "right"]].set_visible(False)
