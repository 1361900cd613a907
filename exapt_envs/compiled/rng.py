"""Random numbers for compiled code (SplitMix64).

The state is a one-element array: far cheaper to pass than a NumPy generator, and trivial to save.
"""

import math
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from exapt_envs.compiled.jit import kernel

Rng: TypeAlias = NDArray[np.uint64]

_INCREMENT = np.uint64(0x9E3779B97F4A7C15)
_FIRST_MIXER = np.uint64(0xBF58476D1CE4E5B9)
_SECOND_MIXER = np.uint64(0x94D049BB133111EB)


def new_rng(seed: int) -> Rng:
    """A generator made from Python. Compiled code restarts one with `reseed`."""
    return np.random.SeedSequence(seed).generate_state(1, np.uint64).astype(np.uint64)


@kernel
def scramble(value: np.uint64) -> np.uint64:
    """Hash 64 bits to 64 bits."""
    value = (value ^ (value >> np.uint64(30))) * _FIRST_MIXER
    value = (value ^ (value >> np.uint64(27))) * _SECOND_MIXER
    return value ^ (value >> np.uint64(31))


@kernel
def reseed(rng: Rng, seed: int) -> None:
    rng[0] = scramble(np.uint64(seed) + _INCREMENT)


@kernel
def bits(rng: Rng) -> np.uint64:
    rng[0] += _INCREMENT
    return scramble(rng[0])


@kernel
def uniform(rng: Rng) -> float:
    """A float in [0, 1)."""
    return float(np.int64(bits(rng) >> np.uint64(11)) * 2.0**-53)


@kernel
def between(rng: Rng, low: float, high: float) -> float:
    return low + (high - low) * uniform(rng)


@kernel
def below(rng: Rng, count: int) -> int:
    """An integer in [0, count), for counts far below 2**32."""
    return int(np.int64(((bits(rng) >> np.uint64(32)) * np.uint64(count)) >> np.uint64(32)))


@kernel
def normal(rng: Rng) -> float:
    return math.sqrt(-2.0 * math.log(1.0 - uniform(rng))) * math.cos(2.0 * math.pi * uniform(rng))
