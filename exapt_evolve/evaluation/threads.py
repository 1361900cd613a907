"""Sharing one run's evaluations among threads. Compiled code releases the GIL."""

import itertools
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor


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
