"""Sharing evaluations among threads. Compiled code releases the GIL."""

import itertools
import os
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def share(work: Callable[[Iterator[int]], None], count: int, threads: int) -> None:
    """Call `work` in each thread with an iterator; together these yield 0 to `count` - 1 once."""
    threads = min(threads, count)
    if threads <= 1:
        work(iter(range(count)))
        return
    tickets = itertools.count()
    with ThreadPoolExecutor(threads) as pool:
        shares = [itertools.takewhile(count.__gt__, tickets) for _ in range(threads)]
        list(pool.map(work, shares))
