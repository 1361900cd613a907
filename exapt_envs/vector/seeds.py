"""The seeds of each copy's episodes: the same ones that a single environment would draw."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from exapt_envs.compiled import entry
from exapt_envs.env import SEED_LIMIT
from exapt_envs.spaces import Floats

_DRAWN_AHEAD = 256  # one call of a generator costs more than a whole step of a maze


def seed_for_each(seed: int | Sequence[int | None] | None, count: int) -> list[int | None]:
    """Gymnasium's rule: one seed stands for that seed and those after it."""
    if seed is None:
        return [None] * count
    if np.ndim(seed) == 0:  # type: ignore[arg-type]
        first = _checked(seed)
        return list(range(first, first + count))
    seeds = [None if each is None else _checked(each) for each in seed]  # type: ignore[union-attr]
    if len(seeds) != count:
        raise ValueError(f"{len(seeds)} seeds came for {count} environments")
    return seeds


def _checked(seed: Any) -> int:
    if not isinstance(seed, int | np.integer) or seed < 0:
        raise ValueError(f"a seed is a whole number, 0 or more, not {seed!r:.80}")
    return int(seed)


class EpisodeSeeds:
    def __init__(self, count: int) -> None:
        # A seed stands for its generator until that is needed: making one costs more than a reset.
        self._generators: list[np.random.Generator | int | None] = [None] * count
        self._ahead = np.empty((count, _DRAWN_AHEAD), np.int64)
        self._left = np.zeros(count, np.int64)  # taken from the end
        self._taken = np.zeros(count, np.int64)

    def reseed(self, row: int, seed: int) -> None:
        """The row's next episode has this seed, which also fixes all those after it."""
        self._generators[row] = seed
        self._ahead[row, 0], self._left[row] = seed % SEED_LIMIT, 1

    def take(self, rows: Floats) -> Floats:
        """An array that holds the next seed of each of `rows`, in that row."""
        if not _take(self._ahead, self._left, rows, self._taken):
            for row in rows[self._left[rows] == 0].tolist():
                generator = self._generators[row] = np.random.default_rng(self._generators[row])
                self._ahead[row, ::-1] = generator.integers(SEED_LIMIT, size=_DRAWN_AHEAD)
                self._left[row] = _DRAWN_AHEAD
            _take(self._ahead, self._left, rows, self._taken)
        return self._taken


@entry
def _take(ahead: Floats, left: Floats, rows: Floats, taken: Floats) -> bool:
    """Take a seed for every row, or none if one of them has run out."""
    for row in rows:
        if left[row] == 0:
            return False
    for row in rows:
        left[row] -= 1
        taken[row] = ahead[row, left[row]]
    return True
