"""Writing one run's files, so that whatever stops it, it can go on from its checkpoint."""

import os
import time
from pathlib import Path
from typing import TYPE_CHECKING, Any

from exapt_evolve.storage import checkpoint
from exapt_evolve.storage.files import NewerFormatError, to_json, write_atomically
from exapt_evolve.storage.folder import CHECKPOINT, HISTORY, RESULT, RunFolder

if TYPE_CHECKING:
    from exapt_evolve.running.outbox import Update

EARLIER_CHECKPOINT, ERROR = "checkpoint-earlier.zip", "error.txt"


class RunWriter:
    """Stores one attempt at a run, having first cut its files back to the last good checkpoint."""

    def __init__(self, folder: RunFolder) -> None:
        self.folder = folder
        self.checkpoint: bytes | None = None  # where this attempt starts
        self.notice: str | None = None
        self._history = folder.path / HISTORY
        # TensorBoard reads a run's files in the order of their names.
        self._events = folder.events_path / f"events.out.tfevents.{time.time_ns()}.exapt"
        self._made = False
        if folder.path.exists():
            self._rewind()

    def write(self, update: "Update") -> None:
        if not self._made:
            self.folder.path.mkdir(parents=True, exist_ok=True)
            self.folder.events_path.mkdir(parents=True, exist_ok=True)
            self._made = True
        path, durable = self.folder.path, update.checkpoint is not None
        for file, content in ((self._history, update.history), (self._events, update.events)):
            _append(file, content, durable)
        for name, content in update.files.items():
            write_atomically(path / Path(name).name, content)
        if update.checkpoint:
            if (path / CHECKPOINT).exists():
                (path / CHECKPOINT).replace(path / EARLIER_CHECKPOINT)
            write_atomically(path / CHECKPOINT, update.checkpoint, durable=True)
        if update.error:
            write_atomically(path / ERROR, f"{update.error}\n\n{update.traceback}".encode())
        if update.record:
            self._finish(update.record)

    def _finish(self, record: dict[str, Any]) -> None:
        path = self.folder.path
        # The size lets a reader notice a history that a power cut left short.
        sizes = {HISTORY: self._history.stat().st_size}
        write_atomically(path / RESULT, to_json({**record, "files": sizes}))
        for name in (CHECKPOINT, EARLIER_CHECKPOINT, ERROR):
            (path / name).unlink(missing_ok=True)

    def _rewind(self) -> None:
        path, sizes = self.folder.path, {"history": 0, "events": 0}
        problem = "its result is damaged" if (path / RESULT).exists() else None
        for file in (path / CHECKPOINT, path / EARLIER_CHECKPOINT):
            if file.exists():
                try:
                    self.checkpoint, sizes = self._usable(file)
                    break
                except NewerFormatError:
                    raise
                except ValueError as error:
                    problem = problem or str(error)
                    file.unlink()
        if problem or not self.checkpoint:
            action = "goes on from the one before" if self.checkpoint else "starts again"
            self.notice = f"{problem or 'it has no checkpoint'}, so it {action}"
        (path / RESULT).unlink(missing_ok=True)
        _keep_first([self._history], sizes["history"])
        _keep_first(sorted(self.folder.events_path.glob("events.out.*.exapt")), sizes["events"])

    def _usable(self, file: Path) -> tuple[bytes, dict[str, int]]:
        content = file.read_bytes()
        sizes = checkpoint.unpack(content)["sizes"]
        if not self._history.exists() or self._history.stat().st_size < sizes["history"]:
            raise ValueError("its history is shorter than its checkpoint says")
        return content, sizes


def _append(path: Path, content: bytes, durable: bool) -> None:
    if content or durable:
        with path.open("ab") as file:
            file.write(content)
            if durable:
                file.flush()
                os.fsync(file.fileno())


def _keep_first(files: list[Path], size: int) -> None:
    """Cut a series of files down to their first `size` bytes in all."""
    for file in files:
        if size == 0:
            file.unlink(missing_ok=True)
        else:
            kept = min(size, file.stat().st_size)
            os.truncate(file, kept)
            size -= kept
