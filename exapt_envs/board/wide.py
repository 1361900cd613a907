"""128-bit integers as (high, low) halves, in two's complement.

A row turns a ball into at most 15, each worth at most 435 points either way, so no tally
passes 435 * 15**30, which is under 2**127.
"""

import math
from typing import TypeAlias

import numpy as np

from exapt_envs.board.bits import leading_zeros
from exapt_envs.compiled import kernel

Wide: TypeAlias = tuple[np.uint64, np.uint64]

_NOTHING, _ONE, _WORD = np.uint64(0), np.uint64(1), np.uint64(64)
ZERO = (_NOTHING, _NOTHING)


def from_int(value: int) -> Wide:
    return np.uint64(value >> 64), np.uint64(value & (2**64 - 1))


def to_int(high: np.uint64, low: np.uint64) -> int:
    """The value of a Wide that is not negative."""
    return int(high) << 64 | int(low)


@kernel
def add(first: Wide, second: Wide) -> Wide:
    low = first[1] + second[1]
    return first[0] + second[0] + np.uint64(low < first[1]), low


@kernel
def subtract(first: Wide, second: Wide) -> Wide:
    return first[0] - second[0] - np.uint64(first[1] < second[1]), first[1] - second[1]


@kernel
def multiply(value: Wide, factor: int) -> Wide:
    product = ZERO
    while factor:
        if factor & 1:
            product = add(product, value)
        value, factor = add(value, value), factor >> 1
    return product


@kernel
def at_least_zero(value: Wide) -> Wide:
    return ZERO if np.int64(value[0]) < 0 else value


@kernel
def to_float(value: Wide) -> float:
    """The nearest float to a Wide that is not negative."""
    high, low = value
    if high == 0:
        return float(low)
    spare = np.uint64(leading_zeros(np.int64(high)))
    top = high << spare | low >> (_WORD - spare)
    # Dropped bits must still break a tie, or the value would be rounded twice.
    return math.ldexp(float(top | np.uint64(low << spare != 0)), int(64 - np.int64(spare)))
