"""One episode of a champion, as frames."""

import math
import re
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import gymnasium as gym
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from exapt_envs.env import TaskEnv
from exapt_envs.task import Task
from exapt_evolve.champions import Champion
from exapt_evolve.replay.video import Frame

MAX_STEPS = 200_000  # a film stops here, since some environments never end an episode
MAX_RATE = 25.0  # frames a second: the most that a GIF's hundredths divide into smoothly
HOLD_SECONDS = 0.8  # on the last frame
_LINE_HEIGHT, _MOST_LINES, _GAP, _ACROSS = 18, 4, 4, 4


@dataclass(frozen=True)
class Ending:
    steps: int
    fitness: float | None  # None if the episode was cut off at MAX_STEPS
    steps_per_second: float
    drawable: bool
    task: Task | None  # None for someone else's environment


@dataclass(frozen=True)
class Film:
    """One of the episodes that a champion was judged on, or that case with another `seed`."""

    champion: Champion
    episode: int = 0
    seed: int | None = None

    @cached_property
    def ending(self) -> Ending:
        """From a rehearsal with no drawing, so that the film can be paced."""
        with self._make_env() as env:
            steps, fitness = deque(enumerate(self._play(env)), maxlen=1)[0]
            rate = env.metadata.get("render_fps") or MAX_RATE
            drawable = "rgb_array" in env.metadata.get("render_modes", ())
            task = env.unwrapped.task if isinstance(env.unwrapped, TaskEnv) else None
            return Ending(steps, fitness, rate, drawable, task)

    @property
    def seconds(self) -> float:
        return self.ending.steps / self.ending.steps_per_second

    def frames(
        self, rate: float, speed: float = 1.0, last: float = math.inf, **looks: Any
    ) -> Iterator[Frame]:
        """`rate` frames a second, at `speed` times real time, for the `last` seconds of film.

        `looks` are options of the task that change only its picture.
        """
        steps, stride = self.ending.steps, self.ending.steps_per_second * speed / rate
        first = max(0.0, steps - last * rate * stride)
        due = np.round(np.arange(first, steps, stride)).astype(np.int64)
        repeats = np.bincount(due, minlength=steps + 1)
        repeats[steps] += round(HOLD_SECONDS * rate)
        with self._make_env(render_mode="rgb_array", **looks) as env:
            for count, _ in zip(repeats.tolist(), self._play(env), strict=False):
                if count:
                    yield from [_drawn(env)] * count

    def last_frame(self) -> Frame:
        with self._make_env(render_mode="rgb_array") as env:
            for _ in self._play(env):
                pass
            return _drawn(env)

    def _make_env(self, **options: Any) -> closing[gym.Env[Any, Any]]:
        count = len(self.champion.episodes)
        if not 0 <= self.episode < count:
            raise ValueError(f"this champion's episodes are 0 to {count - 1}, not {self.episode}")
        if options and not self.ending.drawable:
            raise ValueError(f"{self.champion.task.id} cannot be drawn: it has no rgb_array mode")
        return closing(self.champion.make_env(self.episode, disable_env_checker=True, **options))

    def _play(self, env: gym.Env[Any, Any]) -> Iterator[float | None]:
        """Pause after the reset and after each step. The last value is the fitness."""
        champion = self.champion
        seed = champion.episodes[self.episode][0] if self.seed is None else self.seed
        observation, _ = env.reset(seed=seed)
        champion.reset()
        total = 0.0
        for _ in range(MAX_STEPS):
            yield None
            observation, reward, terminated, truncated, info = env.step(champion.act(observation))
            total += float(reward)
            if terminated or truncated:
                yield info["fitness"] if isinstance(env.unwrapped, TaskEnv) else total
                return
        yield None


def _drawn(env: gym.Env[Any, Any]) -> Frame:
    return np.array(np.asarray(env.render())[..., :3], np.uint8)


def _lines(caption: str, font: Any, width: int) -> list[str]:
    """Broken between phrases, since the last one is often all that tells two champions apart."""
    first, *phrases = re.split(r"(?<=[,:]) ", caption)
    lines = [first]
    for phrase in phrases:
        if font.getlength(longer := f"{lines[-1]} {phrase}") <= width:
            lines[-1] = longer
        else:
            lines.append(phrase)
    return lines[:_MOST_LINES]


def side_by_side(reels: Sequence[Iterator[Frame]], captions: Sequence[str]) -> Iterator[Frame]:
    """A captioned grid. A reel that ends early holds its last frame."""
    frames = [next(reel) for reel in reels]
    height, width = np.max([frame.shape[:2] for frame in frames], 0).tolist()
    across = len(reels) if len(reels) <= _ACROSS else math.ceil(math.sqrt(len(reels)))
    font = ImageFont.load_default(15)
    wrapped = [_lines(caption, font, width - _GAP) for caption in captions]
    top = max(map(len, wrapped)) * _LINE_HEIGHT + 2 * _GAP
    cell = width + _GAP, height + top
    corners = [(n % across * cell[0], n // across * cell[1]) for n in range(len(reels))]
    sheet = Image.new("RGB", (across * cell[0] - _GAP, corners[-1][1] + cell[1]), "white")
    pen = ImageDraw.Draw(sheet)
    for (x, y), lines in zip(corners, wrapped, strict=True):
        pen.rectangle((x - _GAP, y, x + cell[0], y + cell[1]), "white")  # cuts a long neighbour
        for row, line in enumerate(lines):
            pen.text((x + _GAP, y + _GAP + (row + 0.5) * _LINE_HEIGHT), line, "black", font, "lm")
    canvas = np.array(sheet)
    fresh: list[Frame | None] = list(frames)
    while any(frame is not None for frame in fresh):
        for (x, y), frame in zip(corners, fresh, strict=True):
            if frame is not None:
                canvas[y + top :, x:][: frame.shape[0], : frame.shape[1]] = frame
        yield canvas.copy()
        fresh = [next(reel, None) for reel in reels]
