"""Worker processes on this machine.

Each has its own pipe, so one that dies mid-sentence harms no other. The standard library's
executors give up on every job when a single worker crashes, and cannot stop one that hangs.
"""

import gc
import multiprocessing
import os
import pickle
import signal
import threading
from dataclasses import dataclass
from multiprocessing.connection import Connection, wait
from multiprocessing.process import BaseProcess

from numba.core.registry import cpu_target
from threadpoolctl import threadpool_limits

from exapt_evolve.running.job import Job, perform
from exapt_evolve.running.outbox import Update
from exapt_evolve.workers.pool import Lost


@dataclass
class _Worker:
    process: BaseProcess
    pipe: Connection

    def stop(self) -> None:
        self.process.kill()
        self.process.join()
        self.pipe.close()


class LocalPool:
    def __init__(self, workers: int) -> None:
        self.capacity = workers
        self._idle: list[_Worker] = []
        self._busy: dict[int, _Worker] = {}

    def start(self, ticket: int, job: Job) -> None:
        content = job.to_bytes()
        worker = self._busy[ticket] = self._idle.pop() if self._idle else _new_worker()
        try:
            worker.pipe.send_bytes(content)
        except OSError:
            worker.process.kill()  # `poll` then reports the job as lost

    def poll(self, seconds: float) -> list[tuple[int, Update | Lost]]:
        ready = wait([worker.pipe for worker in self._busy.values()], seconds)
        tickets = [ticket for ticket, worker in self._busy.items() if worker.pipe in ready]
        return [(ticket, self._receive(ticket)) for ticket in tickets]

    def abandon(self, ticket: int) -> None:
        self._busy.pop(ticket).stop()

    def close(self) -> None:
        for worker in [*self._idle, *self._busy.values()]:
            worker.stop()
        self._idle, self._busy = [], {}

    def _receive(self, ticket: int) -> Update | Lost:
        worker = self._busy[ticket]
        try:
            update: Update = worker.pipe.recv()
        except (EOFError, OSError):
            worker.process.join(1)
            self.abandon(ticket)
            code = worker.process.exitcode or 0
            cause = signal.strsignal(-code) if code < 0 else f"exit code {code}"
            return Lost(f"its worker died ({cause})")
        if update.record or update.error:
            self._idle.append(self._busy.pop(ticket))
        return update


def _new_worker() -> _Worker:
    if multiprocessing.get_start_method() == "fork":
        cpu_target.target_context.refresh()  # Numba's slow late imports, once for every worker
    ours, theirs = multiprocessing.Pipe()
    process = multiprocessing.Process(target=_serve, args=(theirs,), name="exapt worker")
    process.start()
    theirs.close()
    return _Worker(process, ours)


def _serve(pipe: Connection) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the command to handle
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    gc.freeze()  # what was inherited stays shared with the command
    gc.set_threshold(2000)  # in place of the command's lax one
    threading.Thread(target=_die_with_parent, daemon=True).start()
    # Runs are the parallel unit, and a sum split among threads would depend on their number.
    threadpool_limits(1)
    try:
        while True:
            perform(pickle.loads(pipe.recv_bytes()), pipe.send)
    except (EOFError, ConnectionError):
        pass


def _die_with_parent() -> None:
    parent = multiprocessing.parent_process()
    assert parent is not None
    parent.join()
    os._exit(1)
