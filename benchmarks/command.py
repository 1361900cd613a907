"""Timing the `exapt` command as a user meets it: in a new process."""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

EVENTS = "tensorboard/*/*/events.*"  # a new one marks the first generation of a start or a resume


class Cost(NamedTuple):
    seconds: float
    megabytes: float  # the peak of its largest process


def command(*arguments: object, **environment: str) -> Cost:
    """Time `exapt` with these arguments."""
    start = time.perf_counter()
    process = _start(arguments, environment)
    _, process.returncode, usage = os.wait4(process.pid, 0)
    if process.returncode:
        raise RuntimeError(f"{process.args} failed")
    return Cost(time.perf_counter() - start, usage.ru_maxrss / 1024)


def run_command(*arguments: object, **environment: str) -> Cost:
    """Time `exapt run` into a new folder."""
    with tempfile.TemporaryDirectory() as folder:
        return command("run", *arguments, "--out", folder, **environment)


def run_until(pattern: str, folder: Path, *arguments: object) -> float:
    """Kill `exapt run` when it writes a new file that matches, and give the seconds that took."""
    before, start = set(folder.glob(pattern)), time.perf_counter()
    with _start(("run", *arguments, "--out", folder), {}) as process:
        while before.issuperset(folder.glob(pattern)):
            if process.poll() is not None:
                raise RuntimeError(f"{process.args} ended before it wrote {pattern}")
            time.sleep(0.01)
        process.kill()
        return time.perf_counter() - start


def _start(arguments: tuple[object, ...], environment: dict[str, str]) -> subprocess.Popen:
    return subprocess.Popen(
        [sys.executable, "-m", "exapt_evolve", *map(str, arguments)],
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        env={**os.environ, **environment},
    )
