"""A private, silent connection to pybullet."""

import functools
import importlib
import os
import weakref
from pathlib import Path
from typing import Any

_STDERR = 2


def _import_quietly(name: str) -> Any:
    """pybullet prints its build time from C, past `sys.stderr`."""
    saved = os.dup(_STDERR)
    try:
        with Path(os.devnull).open("wb") as nowhere:
            os.dup2(nowhere.fileno(), _STDERR)
        return importlib.import_module(name)
    finally:
        os.dup2(saved, _STDERR)
        os.close(saved)


pybullet = _import_quietly("pybullet")


class Client:
    """Has pybullet's functions as methods, and disconnects when closed or forgotten."""

    def __init__(self) -> None:
        self._id = pybullet.connect(pybullet.DIRECT)
        if self._id < 0:
            raise RuntimeError("pybullet has no connections left: close some environments")
        self.close = weakref.finalize(self, pybullet.disconnect, self._id)

    def __getattr__(self, name: str) -> Any:
        method = functools.partial(getattr(pybullet, name), physicsClientId=self._id)
        setattr(self, name, method)
        return method
