"""A frame of an episode, seen from above."""

import colorsys
import functools

import numpy as np
from PIL import Image

from exapt_envs.drawing.pen import Colour, Pen, new_sheet
from exapt_envs.navigator import arena
from exapt_envs.navigator.arena import DELIVERY_GAP, DEPOT_RADIUS, HEIGHT, TARGET_RADIUS, WIDTH
from exapt_envs.navigator.state import COLLECT, FIRST_TARGET, NAVIGATOR, PUSH, State
from exapt_envs.spaces import Floats

_MARGIN, _CAPTION = 8, 32  # pixels around the arena, and below that
_SIZE = (int(WIDTH) + 2 * _MARGIN, int(HEIGHT) + 2 * _MARGIN + _CAPTION)
_ORIGIN = complex(_MARGIN, _MARGIN + HEIGHT)
_TRAIL_CYCLES, _TRAIL_SHADES = 240, 12

_FLOOR, _GRID, _SOLID, _WHITE = (248, 247, 243), (234, 233, 227), (84, 94, 110), (255, 255, 255)
_INK, _BLUE, _RED = (24, 28, 36), (44, 110, 214), (218, 58, 52)
_ORANGE, _GREEN = (238, 150, 36), (38, 150, 98)


def _mix(colour: Colour, share: float, base: Colour = _FLOOR) -> Colour:
    return tuple(round(b + share * (c - b)) for c, b in zip(colour, base, strict=True))


def _pair_colour(index: int) -> Colour:
    hue = (0.08 + index * 0.381966) % 1  # golden steps keep neighbours in the order unlike
    return tuple(round(255 * value) for value in colorsys.hsv_to_rgb(hue, 0.78, 0.8))


def _points(pairs: Floats) -> Floats:
    return pairs[:, 0] + 1j * pairs[:, 1]


@functools.cache
def _scenery(walled: bool, obstacles: bool) -> Image.Image:
    sheet = new_sheet(_SIZE, _FLOOR)
    pen = Pen(sheet, _ORIGIN)
    for x in np.arange(0, WIDTH + 1, 40):
        pen.line([complex(x, -_MARGIN), complex(x, HEIGHT + _MARGIN)], _GRID)
    for y in np.arange(0, HEIGHT + 1, 40):
        pen.line([complex(-_MARGIN, y), complex(WIDTH + _MARGIN, y)], _GRID)
    for corners in arena.solids(walled, obstacles):
        pen.polygon(_points(corners), _SOLID)
    return sheet


def _draw_trail(pen: Pen, state: State, here: complex) -> None:
    log = state.log[: state.episode["cycles"][0]][-_TRAIL_CYCLES:]
    path = np.append(log["x"] + 1j * log["y"], here)[::-1]
    span = _TRAIL_CYCLES // _TRAIL_SHADES
    for shade in reversed(range(_TRAIL_SHADES)):
        piece = path[shade * span : (shade + 1) * span + 1]
        if len(piece) > 1:
            pen.line(piece, _mix(_BLUE, 0.7 - 0.6 * shade / _TRAIL_SHADES), 1.5)


def _draw_depots(pen: Pen, state: State, places: Floats, depots: Floats) -> None:
    if state.rules["walled"][0]:
        pen.circle(depots[NAVIGATOR], DEPOT_RADIUS, _mix(_GREEN, 0.25), _GREEN, 2)
        pen.text(depots[NAVIGATOR], "depot", _GREEN, 10)
        return
    tracked, pairs = state.episode["tracked"][0], range(FIRST_TARGET, len(places))
    for index in pairs:
        share, width = (0.9, 1.5) if index == tracked else (0.16, 1)
        pen.line([places[index], depots[index]], _mix(_pair_colour(index), share), width)
    for index in pairs:
        colour, filled = _pair_colour(index), abs(places[index] - depots[index]) <= DELIVERY_GAP
        fill = _mix(colour, 0.5 if filled else 0.08)
        pen.circle(depots[index], DEPOT_RADIUS, fill, colour, 3 if index == tracked else 1)
        pen.text(depots[index], str(index), colour, 12)


def _draw_targets(pen: Pen, state: State, places: Floats) -> None:
    episode, walled = state.episode[0], state.rules["walled"][0]
    for index in range(FIRST_TARGET, len(places)):
        if episode["present"] >> index & 1:
            if index == episode["tracked"]:
                pen.circle(places[index], TARGET_RADIUS + 4, None, _INK, 1.5)
            pen.circle(
                places[index], TARGET_RADIUS, _ORANGE if walled else _pair_colour(index), None
            )
            if not walled:
                pen.text(places[index], str(index), _WHITE, 10)


def _draw_navigator(pen: Pen, state: State, here: complex, antennas: Floats) -> None:
    body, carrying = state.bodies[NAVIGATOR], state.episode["carrying"][0]
    heading = complex(body["cos"], body["sin"])
    hull, tips = (here + heading * _points(pairs) for pairs in (arena.HULL, arena.ANTENNA_TIPS))
    if state.rules["walled"][0]:
        for corner, tip, reading in zip(hull, tips, antennas, strict=True):
            pen.circle(
                tip, arena.ANTENNA_RADIUS, None, _mix(_RED, 0.5 + reading / 2), 1 + 2 * reading
            )
            pen.line([corner, tip], _RED)
            pen.circle(tip, 1.5, _RED, None)
    pen.polygon(hull, _INK if carrying else _BLUE)
    if carrying:
        pen.circle(here, TARGET_RADIUS / 2, _ORANGE, None)
    edge = complex(np.clip(here.real, 0, WIDTH), np.clip(here.imag, 0, HEIGHT))
    if abs(here - edge) > 2 * _MARGIN:  # out of sight: point to it
        outward = (here - edge) / abs(here - edge)
        pen.polygon(edge + outward * np.array([4, -10 + 7j, -6, -10 - 7j]), _mix(_BLUE, 0.6))
        pen.text(edge - 26 * outward, f"{abs(here - edge):.0f}", _BLUE, 11)


def _draw_caption(pen: Pen, state: State) -> None:
    rule, episode = state.rules[0], state.episode[0]
    top = -1j * _MARGIN
    pen.polygon(top + np.array([-_MARGIN, 2 * WIDTH, 2 * WIDTH - 99j, -_MARGIN - 99j]), _INK)
    middle = top - 0.5j * _CAPTION
    pen.text(middle, f"cycle {episode['cycles']} of {rule['horizon']}", _WHITE, 14, "lm")
    tally = f"reward so far {episode['paid']:.2f}"
    if rule["goal"] in (COLLECT, PUSH):
        tally = f"{episode['delivered']} of {rule['targets']} delivered"
    pen.text(middle + WIDTH, tally, _WHITE, 14, "rm")


def draw(state: State, antennas: Floats) -> Floats:
    """An RGB frame, shape (528, 656, 3), given the three antennas' readings."""
    rule, bodies = state.rules[0], state.bodies
    places, depots = bodies["x"] + 1j * bodies["y"], bodies["depot_x"] + 1j * bodies["depot_y"]
    pen = Pen(_scenery(bool(rule["walled"]), bool(rule["obstacles"])).copy(), _ORIGIN)
    _draw_depots(pen, state, places, depots)
    _draw_trail(pen, state, places[NAVIGATOR])
    _draw_targets(pen, state, places)
    _draw_navigator(pen, state, places[NAVIGATOR], antennas)
    _draw_caption(pen, state)
    return pen.picture()
