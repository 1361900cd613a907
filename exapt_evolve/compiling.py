"""Explaining the wait while Numba compiles."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import Any

from numba.core import event

COMPILING = "Compiling. This is done once, and later runs start at once."


def announced(say: Callable[[str], object]) -> AbstractContextManager[Any]:
    """Within it, `say` is called once if anything is compiled."""
    listening: AbstractContextManager[Any] = event.install_listener("numba:compile", _Notice(say))
    return listening


class _Notice(event.Listener):
    def __init__(self, say: Callable[[str], object]) -> None:
        self._say: Callable[[str], object] | None = say

    def on_start(self, _event: event.Event) -> None:
        say, self._say = self._say, None
        if say:
            say(COMPILING)

    def on_end(self, _event: event.Event) -> None: ...
