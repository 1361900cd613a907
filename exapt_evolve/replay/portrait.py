"""A small picture of a champion, for TensorBoard and reports."""

import numpy as np
from PIL import Image

from exapt_evolve.champions import Champion
from exapt_evolve.replay.film import Film
from exapt_evolve.replay.video import Frame, encode

RATE = 12.5
FASTEST = 1.25  # any quicker, and a gait is a blur at this rate
LARGEST = (320, 320)


def portrait(champion: Champion, seconds: float = 4.0, moving: str = "gif") -> tuple[bytes, str]:
    """The end of the champion's first episode, and the picture's file extension.

    It is a film in the format `moving`, or a PNG where the last frame tells the whole episode.
    """
    film = Film(champion)
    if not film.ending.animated:
        return encode([film.last_frame()], RATE, ".png"), "png"
    speed = min(max(film.seconds / seconds, 1.0), FASTEST)
    return encode(map(_shrunk, film.frames(RATE, speed, seconds)), RATE, f".{moving}"), moving


def _shrunk(frame: Frame) -> Frame:
    image = Image.fromarray(frame)
    image.thumbnail(LARGEST)
    return np.asarray(image)
