"""Timing and reporting. Each target is a ratio to a peer that is timed in the same run."""

import time
from collections.abc import Callable, Iterable
from typing import NamedTuple


class Row(NamedTuple):
    """Seconds for the same work, ours and a peer's."""

    what: str
    ours: float
    peer: str
    theirs: float
    at_least: float | None = None  # how many times faster than the peer we must be
    at_most: float | None = None  # or how many times its cost we may take

    @property
    def met(self) -> bool:
        fast_enough = self.at_least is None or self.theirs / self.ours >= self.at_least
        return fast_enough and (self.at_most is None or self.ours / self.theirs <= self.at_most)


def seconds(work: Callable[[], object], repeats: int = 3, warm_up: bool = True) -> float:
    """The shortest wall time of `repeats` calls."""
    if warm_up:
        work()
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


def duration(value: float) -> str:
    unit, scale = (
        ("s", 1) if value >= 0.9995 else ("ms", 1e3) if value >= 0.9995e-3 else ("µs", 1e6)
    )
    return f"{value * scale:.3g} {unit}"


def report(rows: Iterable[Row]) -> None:
    """Print a Markdown table as the rows arrive."""
    print("| What | Exapt | Peer | Peer's time | Ratio | Target |\n|---|---|---|---|---|---|")
    for row in rows:
        if row.at_most is None and (row.at_least is not None or row.ours <= row.theirs):
            ratio = f"{row.theirs / row.ours:.3g} times as fast"
            target = f"at least {row.at_least:g}" if row.at_least else ""
        else:
            ratio = f"{row.ours / row.theirs:.3g} times the cost"
            target = f"at most {row.at_most:g}" if row.at_most else ""
        target += "" if row.met else " (missed)"
        cells = row.what, duration(row.ours), row.peer, duration(row.theirs), ratio, target
        print(f"| {' | '.join(cells)} |", flush=True)
