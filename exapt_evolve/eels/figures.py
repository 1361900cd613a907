"""Pictures after figures 6 to 9 of Jones et al. (2008), each as a PNG."""

import io
from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.offsetbox import AnnotationBbox, DrawingArea
from matplotlib.patches import Circle, Rectangle

from exapt_envs.eel.anatomy import BLOCK_LENGTH, BLOCKS, CORNERS, FACES, WIDTH, X, Y, Z
from exapt_envs.eel.picture import SIDES
from exapt_evolve.eels.gait import Gait
from exapt_evolve.networks.spatial import MOTOR_PLACES, SpatialCTRNN

INK, EXCITES, INHIBITS = "#222222", "#d55e00", "#0072b2"
FACE_COLOURS = ("#d55e00", "#009e73", "#0072b2", "#cc79a7")
SNAPSHOTS, MOST_MARKS = 9, 12
_HEAD_ON = MOTOR_PLACES[:, Y:] / (WIDTH / 2)  # facing the eel, its left is on the right


def path(gait: Gait) -> bytes:
    """The body at even intervals, from above and from the side."""
    figure = Figure((8, 4.2), layout="compressed")
    steps = np.linspace(0, len(gait.shapes) - 1, SNAPSHOTS).round().astype(int)
    centres = gait.shapes.mean(axis=1)
    views = figure.subplots(2, sharex=True, sharey=True)
    for axes, up, label in zip(views, (Y, Z), ("y, from above", "z, from the side"), strict=True):
        quads = gait.shapes[steps][:, SIDES][..., [X, up]].reshape(-1, 4, 2)
        bodies = PolyCollection(list(quads), cmap=colormaps["viridis"], alpha=0.35, linewidths=0.4)
        bodies.set_array(steps.repeat(len(SIDES)))
        axes.add_collection(bodies)
        axes.plot(centres[:, X], centres[:, up], color=INK, linewidth=1)
        axes.set_aspect("equal")
        axes.set_ylabel(label)
    low, high = gait.shapes[..., Y:].min(), gait.shapes[..., Y:].max()
    views[0].set_ylim(low - WIDTH, high + WIDTH)
    views[0].set_title("The body, and the path of its centre")
    views[1].set_xlabel("x (the head starts at the right)")
    figure.colorbar(bodies, ax=views, label="step")
    return _png(figure)


def innovations(curve: Sequence[Sequence[float]], improvements: Sequence[Sequence[Any]]) -> bytes:
    """The best fitness, marked wherever an improvement changed the motor configuration."""
    figure = Figure((8, 4.2), layout="constrained")
    axes = figure.subplots()
    axes.step(*np.transpose(curve), where="post", color=INHIBITS)
    before = [None, *((stage, faces) for stage, _, _, faces in improvements)]
    changes = [
        now for now, old in zip(improvements, before, strict=False) if (now[0], now[3]) != old
    ]
    for index, (_, generation, fitness, faces) in enumerate(changes[-MOST_MARKS:]):
        mark = AnnotationBbox(
            _configuration(faces),
            (generation, fitness),
            xybox=(0.05 + 0.08 * index, 0.91),
            boxcoords="axes fraction",
            frameon=False,
            arrowprops={"arrowstyle": "->", "color": "grey", "linewidth": 0.7},
        )
        axes.add_artist(mark)
    low, high = axes.get_ylim()
    axes.set(xlabel="generation", ylabel="best fitness", ylim=(low, high + (high - low) / 4))
    axes.set_title("Innovations, seen head on; filled circles are active motors")
    return _png(figure)


def network(agent: SpatialCTRNN) -> bytes:
    """The whole network from the side, and one block's from the side and head on."""
    figure = Figure((8, 4.6), layout="constrained")
    views = figure.subplot_mosaic("AA;BC", height_ratios=[1, 3], width_ratios=[2, 1])
    _neurons(
        views["A"], agent, X, BLOCKS, "All eight blocks from the side; the head is at the right"
    )
    _neurons(views["B"], agent, X, 1, "One block from the side")
    _neurons(views["C"], agent, Y, 1, "Head on")
    keys = [
        ("excitatory", "o", EXCITES, EXCITES),
        ("inhibitory", "o", INHIBITS, INHIBITS),
        ("active motor", "s", INK, INK),
        ("inactive motor", "s", INK, "white"),
    ]
    handles = [Line2D([], [], ls="", label=n, marker=m, color=c, mfc=f) for n, m, c, f in keys]
    figure.legend(handles=handles, loc="outside lower center", ncols=len(keys), frameon=False)
    return _png(figure)


def motors(gait: Gait, faces: Sequence[bool]) -> bytes:
    """Each block's active motors through the episode. A muscle pulls above the line."""
    figure = Figure((8, 6), layout="constrained")
    grid = figure.subplots(BLOCKS // 2, 2, sharex=True, sharey=True)
    for block, axes in enumerate(grid.T.flat):
        axes.axhline(0, color="grey", linewidth=0.5)
        for face in np.flatnonzero(faces):
            trace = gait.actions[:, block, face]
            axes.plot(trace, color=FACE_COLOURS[face], linewidth=0.9, label=FACES[face])
        beating = ", ".join(FACES[face] for face in np.flatnonzero(gait.oscillating[block]))
        axes.set_title(f"Block {block + 1}; oscillating: {beating or 'none'}", fontsize=9)
    if any(faces):
        figure.legend(*axes.get_legend_handles_labels(), loc="outside upper center", ncols=CORNERS)
    figure.supxlabel("step", fontsize=10)
    figure.supylabel("motor output", fontsize=10)
    return _png(figure)


def _configuration(faces: Sequence[bool]) -> DrawingArea:
    area = DrawingArea(28, 28)
    area.add_artist(Rectangle((4, 4), 20, 20, facecolor="white", edgecolor=INK))
    for place, active in zip(14 + 10 * _HEAD_ON, faces, strict=True):
        area.add_artist(Circle(place, 3.5, facecolor=INK if active else "white", edgecolor=INK))
    return area


def _neurons(axes: Axes, agent: SpatialCTRNN, across: int, blocks: int, title: str) -> None:
    shifts = np.outer(np.arange(blocks), [-BLOCK_LENGTH, 0, 0])
    places = (agent.places + shifts[:, None]).reshape(-1, 3)[:, [across, Z]]
    colours = np.tile(np.where(agent["inhibitory"], INHIBITS, EXCITES), blocks)
    weights = agent.wiring.weights[: len(places), : len(places)]
    width, size = BLOCK_LENGTH if across == X else WIDTH, 70 if blocks == 1 else 10
    for shift in shifts:
        corner = shift[across] - width / 2, -WIDTH / 2
        axes.add_patch(Rectangle(corner, width, WIDTH, fill=False, edgecolor="silver"))
    for sender, receiver in np.argwhere(weights):
        # Each link is drawn for the half that leaves its sender.
        half = np.array([places[sender], (places[sender] + places[receiver]) / 2])
        line = places[[sender, receiver]] if not weights[receiver, sender] else half
        thickness = 0.3 + abs(weights[sender, receiver]) * size / 700
        axes.plot(*line.T, color=colours[sender], linewidth=thickness, alpha=0.55)
    is_motor = np.tile(np.arange(len(agent.places)) >= agent.interneurons, blocks)
    fills = np.where(np.tile(agent.enabled, blocks), colours[is_motor], "white")
    x, y = places[~is_motor].T
    axes.scatter(x, y, size, colours[~is_motor], zorder=3)
    x, y = places[is_motor].T
    axes.scatter(x, y, size, fills, marker="s", edgecolors=list(colours[is_motor]), zorder=3)
    axes.margins(0.08 if blocks == 1 else 0.01, 0.2)
    axes.set_aspect("equal")
    axes.set_axis_off()
    axes.set_title(title, fontsize=10)


def _png(figure: Figure) -> bytes:
    buffer = io.BytesIO()
    figure.savefig(buffer, format="png", dpi=100)
    return buffer.getvalue()
