"""Python's and NumPy's global generators, from which a user's method or environment may draw."""
# ruff: noqa: NPY002

import contextlib
import random
from collections.abc import Iterator
from typing import Any

import numpy as np


def get_state() -> list[Any]:
    return [*random.getstate(), np.random.get_state(legacy=False)]


def set_state(state: list[Any]) -> None:
    version, words, gaussian, numpys = state
    random.setstate((version, tuple(words), gaussian))
    np.random.set_state(numpys)


@contextlib.contextmanager
def seeded(seed: int) -> Iterator[None]:
    """Lend them to one run, and then put them back as they were."""
    before = get_state()
    random.seed(seed)
    np.random.seed(seed % 2**32)
    try:
        yield
    finally:
        set_state(before)
