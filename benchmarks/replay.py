"""Filming champions, against drawing and encoding the same frames and doing nothing else."""

import os
import tempfile
import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from benchmarks.command import command
from benchmarks.harness import Row, report, seconds
from exapt_evolve import Champion
from exapt_evolve.replay import video
from exapt_evolve.replay.casting import find_champions
from exapt_evolve.replay.film import HOLD_SECONDS, MAX_RATE, Film
from exapt_evolve.replay.screening import screen

CHAMPIONS = ("roller", "eel-swimmer", "navigator-pusher")
FRAMES = 100  # each episode is sped up to fit


def drawn(champion: Champion, stride: int) -> tuple[list[video.Frame], float]:
    """Every `stride`-th frame of its episode, and the seconds that drawing them took."""
    env, frames, drawing = champion.make_env(render_mode="rgb_array"), [], 0.0
    observation, _ = env.reset(seed=champion.seed)
    champion.reset()
    for step in range(stride * FRAMES):
        if step % stride == 0:
            start = time.perf_counter()
            frames.append(env.render())
            drawing += time.perf_counter() - start
        observation, *_ = env.step(champion.act(observation))
    env.close()
    return frames + frames[-1:] * round(HOLD_SECONDS * MAX_RATE), drawing


def film_rows(name: str, folder: Path) -> Iterator[Row]:
    (champion,) = find_champions(name)
    film = Film(champion)
    film.last_frame()  # loads the compiled code
    speed = film.seconds * MAX_RATE / FRAMES
    frames, drawing = drawn(champion, film.ending.steps // FRAMES)
    for suffix in (".gif", ".mp4"):
        out = folder / f"film{suffix}"
        ours = seconds(partial(screen, [Film(champion)], out, speed), 1, warm_up=False)
        floor = drawing + seconds(partial(video.save, frames, MAX_RATE, out), 1, warm_up=False)
        what = f"{FRAMES} frames of {name} as {suffix}"
        yield Row(what, ours, "drawing and encoding", floor, at_most=1.5)


def rows() -> Iterator[Row]:
    os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
    with tempfile.TemporaryDirectory() as folder:
        for name in CHAMPIONS:
            yield from film_rows(name, Path(folder))
        still = command("replay", CHAMPIONS[0], "--out", Path(folder, "last.png"))
    what = "`exapt replay` to a creature's last frame, start-up included"
    yield Row(what, still.seconds, "the limit", 2, at_most=1)


if __name__ == "__main__":
    report(rows())
