"""Timing the `exapt` command as a user meets it: a new process, into a new folder."""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

EXAPT = [sys.executable, "-m", "exapt_evolve"]


class Cost(NamedTuple):
    seconds: float  # the whole command's
    first_generation: float  # until a history appears
    megabytes: float  # the peak of its largest process


def run_command(*arguments: object, **environment: str) -> Cost:
    """Time `exapt run` with these arguments."""
    with tempfile.TemporaryDirectory() as folder:
        command = [*EXAPT, "run", *map(str, arguments), "--out", folder]
        start = time.perf_counter()
        process = subprocess.Popen(
            command,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            env={**os.environ, **environment},
        )
        while not any(Path(folder).glob("runs/*/*/history.csv")):
            if process.poll() is not None:
                raise RuntimeError(f"{command} failed")
            time.sleep(0.01)
        first = time.perf_counter() - start
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = status
        if status:
            raise RuntimeError(f"{command} failed")
        return Cost(time.perf_counter() - start, first, usage.ru_maxrss / 1024)
