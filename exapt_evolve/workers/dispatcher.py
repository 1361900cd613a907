"""Handing runs to workers, storing what they send back, and retrying what is lost."""

import itertools
import time
from collections import deque
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Any

from exapt_evolve.running.job import Job
from exapt_evolve.running.outbox import Update
from exapt_evolve.storage.folder import RunFolder
from exapt_evolve.storage.run_writer import RunWriter
from exapt_evolve.workers.pool import Lost, Pool

ATTEMPTS = 3  # in a row without a new checkpoint
_POLL_SECONDS = 0.1


@dataclass
class _Attempt:
    writer: RunWriter
    number: int
    patience: float
    progress: float = 0.0
    heard: float = field(default_factory=time.monotonic)


class Dispatcher:
    """Plays runs on a pool, a `step` at a time, until it is no longer `busy`."""

    def __init__(
        self,
        pool: Pool,
        runs: Iterable[RunFolder],
        make_job: Callable[[RunFolder], Job],
        notify: Callable[[str], None],
        patience: float,
    ) -> None:
        self._pool, self._make_job, self._notify = pool, make_job, notify
        self._waiting = deque((run, 1, patience) for run in runs)
        self._active: dict[int, _Attempt] = {}
        self._tickets = itertools.count()
        self.rows: dict[RunFolder, dict[str, Any]] = {}  # of the runs that have finished
        self.failures: dict[RunFolder, str] = {}

    @property
    def busy(self) -> bool:
        return bool(self._waiting or self._active)

    @property
    def progress(self) -> float:
        """In runs, counting the fractions of those under way."""
        under_way = sum(attempt.progress for attempt in self._active.values())
        return len(self.rows) + len(self.failures) + under_way

    def step(self) -> None:
        self._fill()
        for ticket, news in self._pool.poll(_POLL_SECONDS):
            if ticket not in self._active:
                continue
            if isinstance(news, Lost):
                self._retry(ticket, news.reason)
            else:
                self._store(ticket, news)
        for ticket, attempt in list(self._active.items()):
            if time.monotonic() - attempt.heard > (limit := attempt.patience):
                self._pool.abandon(ticket)
                attempt.patience *= 2  # in case the generation is only slow
                self._retry(ticket, f"a generation took over {limit:g} s (see --patience)")

    def _fill(self) -> None:
        while self._waiting and len(self._active) < self._pool.capacity:
            threads = self._pool.capacity // (len(self._waiting) + len(self._active))
            run, number, patience = self._waiting.popleft()
            writer = RunWriter(run)
            if writer.notice:
                self._notify(f"{_name(run)}: {writer.notice}.")
            job = self._make_job(run)
            job.checkpoint, job.threads = writer.checkpoint, max(1, threads)
            ticket = next(self._tickets)
            self._active[ticket] = _Attempt(writer, number, patience)
            self._pool.start(ticket, job)

    def _store(self, ticket: int, update: Update) -> None:
        attempt = self._active[ticket]
        attempt.heard, run = time.monotonic(), attempt.writer.folder
        if update.notice:
            self._notify(update.notice)
            return
        if update.record or update.error:
            del self._active[ticket]
            self._fill()  # before writing, so that the worker does not wait for the disk
        attempt.writer.write(update)
        attempt.progress = update.progress
        if update.checkpoint:
            attempt.number = 0
        if update.record:
            self.rows[run] = update.record["row"]
        if update.error:
            self.failures[run] = f"{_name(run)}, {update.error}"

    def _retry(self, ticket: int, reason: str) -> None:
        attempt = self._active[ticket]
        run = attempt.writer.folder
        if attempt.number >= ATTEMPTS:
            self._store(ticket, Update(error=f"given up after {ATTEMPTS} attempts: {reason}"))
            return
        del self._active[ticket]
        self._notify(f"{_name(run)}: {reason}; trying again.")
        self._waiting.appendleft((run, attempt.number + 1, attempt.patience))


def _name(run: RunFolder) -> str:
    return f"arm {run.arm}, seed {run.seed}"
