"""Finding how much harder a task must become."""

import math
from collections.abc import Callable

_LARGEST_INCREASE = 10**30


def smallest_increase(excess: Callable[[int], float], at_zero: float, option: str) -> int:
    """The least whole number at which `excess`, which falls from `at_zero`, is 0 or less."""
    at_one = excess(1)
    if at_one <= 0:
        return 1
    # Penalties are usually linear, and then this guess is right or very nearly.
    slope = at_zero - at_one
    low, high = 1, max(2, math.ceil(at_zero / slope)) if slope > 0 else 2
    stride = 1
    while excess(high) > 0:
        if high > _LARGEST_INCREASE:
            raise ValueError(f"raising {option!r} does not bring the best fitness to its ceiling")
        low, high, stride = high, high + stride, stride * 2
    stride = 1
    while high - low > 1:
        trial = max(high - stride, (low + high) // 2)
        low, high = (trial, high) if excess(trial) > 0 else (low, trial)
        stride *= 2
    return high
