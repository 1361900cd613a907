"""Joining the results of two vectors, copy by copy."""

from typing import Any

import numpy as np

from exapt_envs.spaces import Floats


def merged(first: Any, second: Any, take_second: Floats) -> Any:
    """Batched values of any space, with some rows from `second`."""
    if isinstance(first, dict):
        return {key: merged(first[key], second[key], take_second) for key in first}
    if isinstance(first, tuple):
        return tuple(merged(*pair, take_second) for pair in zip(first, second, strict=True))
    if np.ndim(first) == 0:
        return second
    return np.where(take_second.reshape(-1, *[1] * (np.ndim(first) - 1)), second, first)


def merged_info(first: dict[str, Any], second: dict[str, Any], take_second: Floats) -> Any:
    """Vector infos, in which `_key` tells which copies have `key`."""
    info = {}
    for key in {**first, **second}:
        if key.startswith("_"):
            continue
        present = np.where(take_second, *(at.get(f"_{key}", key in at) for at in (second, first)))
        if not present.any():
            continue
        either = first.get(key, second.get(key))
        if isinstance(either, dict):
            info[key] = merged_info(first.get(key, {}), second.get(key, {}), take_second)
        else:
            value = merged(either, second.get(key, either), take_second)
            if np.ndim(value):
                value[~present] = None if value.dtype == object else 0
            info[key] = value
        info[f"_{key}"] = present
    return info
