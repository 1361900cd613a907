"""Pacing films, and showing them in a file or a window."""

import math
from collections.abc import Iterator, Sequence
from itertools import chain
from pathlib import Path

from exapt_evolve.champions import Champion
from exapt_evolve.replay import video, window
from exapt_evolve.replay.film import MAX_RATE, Film, side_by_side

USUAL_SECONDS = 30.0  # a longer episode is sped up to this, unless a speed is given
MAX_SECONDS = 600.0
MAX_FILMS = 16
MAX_PIXELS = 1e9  # in all the frames of a film that is held in memory, as any but an MP4 is


def screen(films: Sequence[Film], out: str | Path | None, speed: float | None = None) -> float:
    """Write the films side by side to `out`, or play them in a window. Gives the speed used."""
    if not 0 < len(films) <= MAX_FILMS:
        raise ValueError(f"1 to {MAX_FILMS} champions fit side by side, not {len(films)}")
    suffix = None if out is None else video.check_format(Path(out))
    still = suffix == ".png"
    longest = max(film.seconds for film in films)
    speed = max(1.0, longest / USUAL_SECONDS) if speed is None else speed
    if not (0 < speed <= 1e6 and longest / speed <= MAX_SECONDS):
        least = longest / MAX_SECONDS
        raise ValueError(f"a film lasts at most {MAX_SECONDS:g} s: give a speed above {least:.2g}")
    rate = min(MAX_RATE, max(1.0, speed * max(film.ending.steps_per_second for film in films)))
    reels: list[Iterator[video.Frame]] = [
        iter([film.last_frame()]) if still else film.frames(rate, speed) for film in films
    ]
    captions = [describe(film.champion) for film in films]
    frames = side_by_side(reels, captions) if len(films) > 1 else reels[0]
    first = next(frames)
    pixels = math.prod(first.shape[:2]) * rate * longest / speed
    if pixels > MAX_PIXELS and suffix not in (".mp4", ".png"):
        raise ValueError(
            f"this film would take about {4 * pixels / 1e9:.0f} GB of memory: write an .mp4, or "
            f"give a speed above {math.ceil(speed * pixels / MAX_PIXELS)}"
        )
    frames = chain([first], frames)
    if out is None:
        window.show(frames, rate, captions[0])
    else:
        video.save(frames, rate, out)
    return 1.0 if still else speed


def describe(champion: Champion) -> str:
    """Its task and where it came from, in a few words."""
    origin = champion.origin
    words = [str(origin["arm"])] if "arm" in origin else []
    words += [f"{key} {origin[key]}" for key in ("seed", "generation") if key in origin]
    task = champion.task.id.rpartition("/")[2].removesuffix("-v0")
    return f"{task}: {', '.join(words)}" if words else task
