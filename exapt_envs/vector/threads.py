"""Splitting a step among threads, when it is long enough to pay for waking them."""

import functools
import math
import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from time import perf_counter
from typing import Any

from numba import config

from exapt_envs.spaces import Floats

_SHORTEST_SHARE = 150e-6  # seconds; handing work to a thread and back takes about half of this


class Splitter:
    """Times the work as it goes, unless told how many threads to use. Results never differ."""

    def __init__(self, threads: int | None, lanes: int) -> None:
        self._threads, self._lanes = threads, lanes
        # The last two timings, because one alone may include compiling or a busy machine.
        self._seconds_per_row = self._before = 0.0

    def run(self, work: Callable[..., None], rows: Floats, *arrays: Any) -> None:
        """Call `work(some_rows, *arrays)` until every row has been given."""
        count = len(rows)
        threads = self._threads or min(
            int(count * min(self._seconds_per_row, self._before) / _SHORTEST_SHARE), _cores()
        )
        if threads <= 1:
            self._timed(work, rows, arrays)
            return
        size = math.ceil(count / threads / self._lanes) * self._lanes
        pool = _pool(os.getpid())
        shares = [pool.submit(work, rows[i : i + size], *arrays) for i in range(size, count, size)]
        try:
            self._timed(work, rows[:size], arrays)
        finally:
            wait(shares)
        for share in shares:
            share.result()

    def _timed(self, work: Callable[..., None], rows: Floats, arrays: tuple[Any, ...]) -> None:
        start = perf_counter()
        work(rows, *arrays)
        self._before = self._seconds_per_row
        self._seconds_per_row = (perf_counter() - start) / len(rows)


def _cores() -> int:
    return int(config.NUMBA_NUM_THREADS)  # type: ignore[attr-defined]


@functools.cache
def _pool(process: int) -> ThreadPoolExecutor:
    """One for each process, since a fork inherits a pool but not its threads."""
    return ThreadPoolExecutor(_cores(), "exapt")
