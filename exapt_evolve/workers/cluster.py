"""Workers on a Dask cluster. Jobs and their updates travel through the scheduler."""

import contextlib
import functools
import pickle
import queue
import threading
import uuid
from typing import Any

from threadpoolctl import threadpool_limits

from exapt_evolve.running.job import Job, perform
from exapt_evolve.running.outbox import Update
from exapt_evolve.workers.pool import Lost

try:
    import distributed
except ImportError:
    raise ValueError('--scheduler needs Dask: pip install "dask[distributed]"') from None

# A worker whose updates nobody has taken for this long concludes that the command is dead.
_ORPHAN_SECONDS = 60


class _Abandoned(BaseException):
    """Ends a job on its worker. Not an Exception, which would be reported as the run's failure."""


def _serve(name: str, ticket: int, content: bytes) -> None:
    started, closed = distributed.Event(f"{name}-{ticket}"), distributed.Event(f"{name}-closed")
    if started.is_set():
        # Dask would repeat the job from its start; the dispatcher has a later checkpoint.
        raise RuntimeError("its worker died")
    started.set()
    updates = distributed.Queue(name)

    def send(update: Update) -> None:
        if closed.is_set():
            raise _Abandoned
        try:
            updates.put([ticket, pickle.dumps(update)], timeout=_ORPHAN_SECONDS)
        except TimeoutError:
            raise _Abandoned from None

    _limit_threads()
    with contextlib.suppress(_Abandoned):
        perform(pickle.loads(content), send)


_limit_threads = functools.cache(lambda: threadpool_limits(1))


class ClusterPool:
    """Plays a job on each of the cluster's worker threads."""

    def __init__(self, address: str) -> None:
        try:
            self._client = distributed.Client(address, set_as_default=False, timeout=10)
        except OSError as error:
            raise ValueError(f"no Dask scheduler answers at {address}: {error}") from None
        self._name = f"exapt-{uuid.uuid4().hex}"
        self._updates = distributed.Queue(self._name, self._client, maxsize=64)
        self._futures: dict[int, Any] = {}
        self._news: queue.SimpleQueue[tuple[int, Update | Lost]] = queue.SimpleQueue()
        self.capacity = 0
        self._count_threads()
        threading.Thread(target=self._listen, daemon=True).start()

    def start(self, ticket: int, job: Job) -> None:
        job.threads = 1
        key = f"{self._name}-{ticket}"
        future = self._client.submit(_serve, self._name, ticket, job.to_bytes(), key=key)
        future.add_done_callback(functools.partial(self._ended, ticket))
        self._futures[ticket] = future

    def poll(self, seconds: float) -> list[tuple[int, Update | Lost]]:
        try:
            ticket, news = self._news.get(timeout=seconds)
        except queue.Empty:
            if self._client.status != "running":
                raise ConnectionError("the connection to the Dask scheduler was lost") from None
            self._count_threads()
            return []
        if isinstance(news, Lost) or news.record or news.error:
            self._futures.pop(ticket, None)
            self._event(ticket).clear()
            self._count_threads()
        return [(ticket, news)]

    def abandon(self, ticket: int) -> None:
        future = self._futures.pop(ticket)
        hung = [worker for worker, keys in self._client.processing().items() if future.key in keys]
        future.cancel()
        self._client.restart_workers(hung, raise_for_error=False)

    def close(self) -> None:
        if self._client.status == "running":
            self._event("closed").set()
            self._client.cancel(list(self._futures.values()))
        self._client.close()

    def _event(self, label: object) -> Any:
        return distributed.Event(f"{self._name}-{label}", self._client)

    def _count_threads(self) -> None:
        # Workers come and go, above all under a batch system.
        self.capacity = self._client.scheduler_info().get("total_threads", 0)

    def _ended(self, ticket: int, future: Any) -> None:
        if future.status == "error":
            self._news.put((ticket, Lost(str(future.exception()))))

    def _listen(self) -> None:
        with contextlib.suppress(Exception):  # it ends when the client closes
            while True:
                ticket, content = self._updates.get()
                self._news.put((ticket, pickle.loads(content)))
