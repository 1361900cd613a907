"""What a run has to say, held as bytes until its worker sends them to be stored."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from exapt_evolve.storage.files import to_csv


@dataclass
class Update:
    """A worker's message about one run. Only the process that holds the folder writes files."""

    progress: float = 0.0
    history: bytes = b""  # to append
    events: bytes = b""  # to append
    files: dict[str, bytes] = field(default_factory=dict)
    checkpoint: bytes | None = None
    record: dict[str, Any] | None = None  # the run has finished
    error: str | None = None  # the run has failed
    traceback: str = ""
    notice: str | None = None


class Outbox:
    """Collects history rows, events and files, and counts the bytes that have left."""

    def __init__(self) -> None:
        self.rows: list[Iterable[Any]] = []
        self.events: list[bytes] = []
        self.files: dict[str, bytes] = {}
        self.sizes = {"history": 0, "events": 0}

    def take(self, progress: float) -> Update:
        update = Update(progress, to_csv(self.rows), b"".join(self.events), self.files)
        self.rows, self.events, self.files = [], [], {}
        self.sizes["history"] += len(update.history)
        self.sizes["events"] += len(update.events)
        return update
