"""Handing compiled code a list of states or brains."""

from collections.abc import Sequence
from typing import Any

from numba.typed import List

from exapt_envs.compiled.jit import join


def typed_list(items: Sequence[Any], reader: Any) -> Any:
    """The items, which share a type that the kernel `reader` takes, as a Numba list.

    A typed list that is filled from Python compiles its methods anew in every process.
    """
    listed, append = join(_start, reader=reader)(items[0]), join(_append, reader=reader)
    for item in items[1:]:
        append(listed, item)
    return listed


def _start(item: Any) -> Any:
    listed = List()
    listed.append(item)
    return listed


def _append(listed: Any, item: Any) -> None:
    listed.append(item)
