"""What the dispatcher asks of a set of workers."""

from typing import NamedTuple, Protocol

from threadpoolctl import threadpool_limits

from exapt_evolve.running.job import Job, perform
from exapt_evolve.running.outbox import Update


class Lost(NamedTuple):
    """A job ended without saying so, as when its worker crashes."""

    reason: str


class Pool(Protocol):
    @property
    def capacity(self) -> int:
        """How many jobs can be played at once."""

    def start(self, ticket: int, job: Job) -> None: ...

    def poll(self, seconds: float) -> list[tuple[int, Update | Lost]]:
        """Wait up to `seconds` for news. A job's last is Lost, or has a record or an error."""

    def abandon(self, ticket: int) -> None:
        """Stop a job that has hung, and replace its worker."""

    def close(self) -> None: ...


class InlinePool:
    """Plays each job in this process, where a debugger or a profiler can see it."""

    capacity = 1

    def __init__(self) -> None:
        self._waiting: list[tuple[int, Job]] = []
        self._limits = threadpool_limits(1)  # as in any worker

    def start(self, ticket: int, job: Job) -> None:
        self._waiting.append((ticket, job))

    def poll(self, seconds: float) -> list[tuple[int, Update | Lost]]:
        ticket, job = self._waiting.pop()
        news: list[tuple[int, Update | Lost]] = []
        perform(job, lambda update: news.append((ticket, update)))
        return news

    def abandon(self, ticket: int) -> None: ...

    def close(self) -> None:
        self._limits.restore_original_limits()
