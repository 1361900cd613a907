"""Actions as compiled code sees them: one flat float array, whatever the space."""

from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from exapt_envs.compiled import kernel

Floats: TypeAlias = NDArray[Any]

LOW, HIGH, WHOLE = range(3)


def action_buffer(space: spaces.Space[Any]) -> Floats:
    """Zeros for one action: float64 for a float64 Box, and otherwise float32."""
    size = int(np.prod(space.shape or ()))
    return np.zeros(size, np.float64 if space.dtype == np.float64 else np.float32)


def action_from_buffer(space: spaces.Space[Any], buffer: Floats) -> Any:
    """The member of `space` that a buffer holds."""
    if isinstance(space, spaces.Discrete):
        return int(buffer[0])
    return buffer.astype(space.dtype).reshape(space.shape or ())


def action_limits(space: spaces.Space[Any]) -> Floats:
    """Shape (3, size): each value's LOW and HIGH limits, and whether it must be WHOLE."""
    if isinstance(space, spaces.Box):
        low, high = space.low, space.high
    elif isinstance(space, spaces.Discrete):
        low, high = np.array(space.start), np.array(space.start + space.n - 1)
    elif isinstance(space, spaces.MultiDiscrete):
        low, high = space.start, space.start + space.nvec - 1
    else:
        raise ValueError(f"actions must be Box, Discrete or MultiDiscrete, not {space}")
    whole = np.full(low.size, np.issubdtype(low.dtype, np.integer))
    return np.array([low.ravel(), high.ravel(), whole], np.float64)


@kernel
def first_illegal(limits: Floats, action: Floats) -> int:
    """The index of the first value outside the limits (NaN is), or -1."""
    for index in range(action.size):
        value = action[index]
        inside = limits[LOW, index] <= value <= limits[HIGH, index]
        if not inside or (limits[WHOLE, index] != 0 and value != np.floor(value)):
            return index
    return -1


def explain_illegal(space: spaces.Space[Any], action: Any) -> str:
    """Why `action` is not in `space`."""
    values = np.asarray(action, np.float64)
    if values.shape != space.shape:
        return f"the action has shape {values.shape}, but {space} needs shape {space.shape}"
    limits = action_limits(space)
    index = first_illegal.py_func(limits, values.ravel())  # type: ignore[attr-defined]
    kind = "a whole number" if limits[WHOLE, index] else "a number"
    return (
        f"the action is outside {space}: value {index} is {values.flat[index]:g}, and must be "
        f"{kind} from {limits[LOW, index]:g} to {limits[HIGH, index]:g}"
    )


def space_to_data(space: spaces.Space[Any]) -> dict[str, Any]:
    """An action space as JSON values, for agents that can control any environment."""
    low, high, _ = action_limits(space)
    return {
        "type": type(space).__name__,
        "shape": list(space.shape or ()),
        "dtype": str(space.dtype),
        # Text, because JSON has no infinity.
        "low": [repr(value) for value in low.tolist()],
        "high": [repr(value) for value in high.tolist()],
    }


def space_from_data(data: dict[str, Any]) -> spaces.Space[Any]:
    low, high = (
        np.array(data[end], np.float64).astype(data["dtype"]).reshape(data["shape"])
        for end in ("low", "high")
    )
    if data["type"] == "Discrete":
        return spaces.Discrete(int(high - low + 1), start=int(low))
    if data["type"] == "MultiDiscrete":
        return spaces.MultiDiscrete(high - low + 1, dtype=low.dtype.type, start=low)
    return spaces.Box(low, high, dtype=low.dtype.type)


def require_equal_spaces(
    names: tuple[str, str], first: Sequence[Any], second: Sequence[Any]
) -> None:
    """Refuse two tasks, each given as (observation space, action space), that no agent fits."""
    for what, one, other in zip(("observation", "action"), first, second, strict=True):
        if one != other:
            raise ValueError(
                f"an agent cannot move from {names[0]} to {names[1]}: their {what} spaces "
                f"differ.\n  {names[0]}: {one}\n  {names[1]}: {other}"
            )
