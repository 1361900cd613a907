"""The progress bar, and the notices printed above it."""

import time
from typing import Self

from rich import progress
from rich.console import Console

_REFRESH_SECONDS = 0.1
_LOG_SECONDS = 60.0  # between lines, where the output is a file and cannot be redrawn


class Progress:
    def __init__(self, name: str, total: int, done_before: int, quiet: bool) -> None:
        self._console = Console(stderr=True, quiet=quiet, highlight=False, markup=False)
        self._bar = progress.Progress(
            progress.TextColumn("{task.description}", markup=False),
            progress.BarColumn(),
            progress.TaskProgressColumn(),
            progress.MofNCompleteColumn(),
            progress.TextColumn("runs"),
            progress.TimeElapsedColumn(),
            progress.TimeRemainingColumn(),
            console=self._console,
            auto_refresh=False,  # its thread would be running when workers are forked
            redirect_stdout=False,
            redirect_stderr=False,
            speed_estimate_period=600,
        )
        self._task = self._bar.add_task(name, total=total, completed=done_before)
        self._done_before, self._total = done_before, total
        self._shown = self._logged = time.monotonic()
        self._said: set[str] = set()

    def __enter__(self) -> Self:
        if self._done_before:
            self.notify(f"Resuming: {self._done_before} of {self._total} runs are finished.")
        self._bar.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._bar.stop()

    def show(self, runs: float) -> None:
        now, completed = time.monotonic(), self._done_before + runs
        if now - self._shown >= _REFRESH_SECONDS or completed >= self._total:
            self._shown = now
            self._bar.update(self._task, completed=completed, refresh=True)
        if not self._console.is_terminal and now - self._logged >= _LOG_SECONDS:
            self._logged = now
            self._console.print(self._bar.get_renderable())

    def notify(self, message: str) -> None:
        if message not in self._said:
            self._said.add(message)
            self._console.print(message, soft_wrap=True)
