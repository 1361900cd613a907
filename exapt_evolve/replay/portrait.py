"""A small picture of a champion, for TensorBoard and reports."""

import math

import numpy as np
from PIL import Image

from exapt_evolve.champions import Champion
from exapt_evolve.replay.film import Film
from exapt_evolve.replay.video import Frame, encode

SECONDS, RATE = 4.0, 12.5
FASTEST = 1.25  # any quicker, and a gait is a blur at this rate
LONGEST_SIDE = 320


def portrait(champion: Champion, moving: str = "gif") -> tuple[bytes, str]:
    """The end of the champion's first episode, and the picture's file extension.

    It is a film in the format `moving`, or a PNG where the last frame tells the whole episode.
    """
    film = Film(champion)
    task, looks = film.ending.task, {}
    if task and not task.animated:
        return encode([film.last_frame()], RATE, ".png"), "png"
    if task and isinstance(size := dict(task).get("picture_size"), tuple):
        # Drawing small frames is much quicker than shrinking large ones.
        scale = min(1.0, LONGEST_SIDE / max(size))
        looks["picture_size"] = [math.ceil(side * scale) for side in size]
    frames = film.frames(RATE, min(max(film.seconds / SECONDS, 1.0), FASTEST), SECONDS, **looks)
    return encode(map(_shrunk, frames), RATE, f".{moving}"), moving


def _shrunk(frame: Frame) -> Frame:
    image = Image.fromarray(frame)
    image.thumbnail((LONGEST_SIDE, LONGEST_SIDE))
    return np.asarray(image)
