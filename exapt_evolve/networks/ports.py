"""How a network's inputs and outputs meet an environment's spaces."""

import contextlib
from collections.abc import Iterator
from typing import Any, Self

import numpy as np
from gymnasium import spaces

from exapt_envs.compiled import kernel, uncounted
from exapt_envs.spaces import Floats, action_limits, space_from_data, space_to_data
from exapt_evolve.agents import CompiledAgent

# Spread over a wider range than this, a squashed output could not hit an ordinary value.
WIDEST_SQUASHED = 200.0
INPUT_LIMIT = 1e6
MAX_PORTS = 100_000
_LARGEST = 1e30  # finite in float32

# How to make one value of the action.
READOUT = np.dtype(
    [
        ("first", np.int64),  # the first output that it reads
        ("choices", np.int64),  # how many outputs compete for it, or 0 if it is continuous
        ("centre", np.float64),
        ("reach", np.float64),  # from the centre, for an output of 1
        ("low", np.float64),
        ("high", np.float64),
        ("squashed", np.bool_),
        ("whole", np.bool_),
    ],
    align=True,
)


class Ports:
    """An input for each value of the flattened observation, and the outputs for an action.

    A value of a Box has one output, whose range from -1 to 1 spans the value's limits; where
    those are infinite or very wide, the output is used unsquashed. A discrete value has an
    output for each choice, and the strongest wins.
    """

    def __init__(self, observation_space: spaces.Space[Any], action_space: spaces.Space[Any]):
        if not observation_space.is_np_flattenable:
            raise ValueError(f"a network needs observations of a fixed size: {observation_space}")
        self.observation_space, self.action_space = observation_space, action_space
        self.inputs = int(spaces.flatdim(observation_space))
        self.readout = _readout(action_space)
        self.outputs = int(np.maximum(self.readout["choices"], 1).sum())
        if max(self.inputs, self.outputs) > MAX_PORTS:
            raise ValueError(
                f"these spaces need {self.inputs} inputs and {self.outputs} outputs, "
                f"and a network has at most {MAX_PORTS} of each"
            )

    def fit(self, other: "Ports") -> bool:
        """Whether a network built for `other` can use these."""
        return (self.inputs, self.action_space) == (other.inputs, other.action_space)

    def to_data(self) -> dict[str, Any]:
        return {
            "observation": _layout_to_data(self.observation_space),
            "action": space_to_data(self.action_space),
        }

    @classmethod
    def from_data(cls, data: dict[str, Any]) -> Self:
        return cls(_layout_from_data(data["observation"]), space_from_data(data["action"]))


class Network(CompiledAgent):
    """An agent behind `Ports`, which also takes observations that are not arrays."""

    ports: Ports

    @property
    def action_space(self) -> spaces.Space[Any]:
        return self.ports.action_space

    @property
    def observation_size(self) -> int:
        return self.ports.inputs

    def act(self, observation: Any) -> Any:
        space = self.ports.observation_space
        flat = observation if isinstance(space, spaces.Box) else spaces.flatten(space, observation)
        return super().act(flat)


@contextlib.contextmanager
def reading(what: str) -> Iterator[None]:
    """Report any fault in stored data as one `ValueError`."""
    try:
        yield
    except (ArithmeticError, AssertionError, LookupError, TypeError, ValueError) as error:
        cause = f"it lacks {error}" if isinstance(error, KeyError) else error
        raise ValueError(f"this is not a sound {what}: {cause}") from error


def checked(name: str, values: Any, shape: tuple[int, ...], dtype: type = np.float64) -> Floats:
    """A fresh array of finite numbers with this shape."""
    with np.errstate(over="ignore"):
        array: Floats = np.array(values, dtype, order="C")
    if array.size == 0 == np.prod(shape):
        return array.reshape(shape)
    if array.shape != shape:
        raise ValueError(f"{name} must have shape {shape}, not {array.shape}")
    if not np.isfinite(array).all():
        raise ValueError(f"{name} must be finite")
    return array


@kernel
def sensed(value: float) -> float:
    """An observed value made safe: NaN reads as 0, and nothing overflows."""
    return max(-INPUT_LIMIT, min(INPUT_LIMIT, value)) if value == value else 0.0


@uncounted
def write_action(readout: Floats, squashed: Floats, raw: Floats, action: Floats) -> None:
    """Fill `action` with legal values, whatever the outputs hold."""
    for index in range(len(readout)):
        port = readout[index]
        if port.choices:
            best = 0
            for choice in range(1, port.choices):
                best = choice if raw[port.first + choice] > raw[port.first + best] else best
            action[index] = port.low + best
        else:
            output = squashed[port.first] if port.squashed else raw[port.first]
            value = port.centre + port.reach * output
            value = value if value == value else port.centre
            action[index] = max(port.low, min(port.high, np.rint(value) if port.whole else value))


def _readout(space: spaces.Space[Any]) -> Floats:
    low, high, whole = np.clip(action_limits(space), -_LARGEST, _LARGEST)
    readout = np.zeros(len(low), READOUT)
    if not isinstance(space, spaces.Box):
        readout["choices"] = high - low + 1
    widths = np.maximum(readout["choices"], 1)
    squashed = high - low <= WIDEST_SQUASHED
    readout["first"] = np.cumsum(widths) - widths
    readout["centre"] = np.where(squashed, (low + high) / 2, np.clip(0, low, high))
    readout["reach"] = np.where(squashed, (high - low) / 2, 1)
    readout["low"], readout["high"] = low, high
    readout["squashed"], readout["whole"] = squashed, whole
    return readout


def _layout_to_data(space: spaces.Space[Any]) -> Any:
    """As much of an observation space as flattening needs."""
    if isinstance(space, spaces.Dict):
        return {"named": [[name, _layout_to_data(part)] for name, part in space.items()]}
    if isinstance(space, spaces.Tuple):
        return {"ordered": [_layout_to_data(part) for part in space]}
    if isinstance(space, spaces.Discrete | spaces.MultiDiscrete):
        return space_to_data(space)
    return {"size": int(spaces.flatdim(space))}


def _layout_from_data(data: dict[str, Any]) -> spaces.Space[Any]:
    if "named" in data:
        return spaces.Dict([(name, _layout_from_data(part)) for name, part in data["named"]])
    if "ordered" in data:
        return spaces.Tuple(map(_layout_from_data, data["ordered"]))
    if "size" not in data:
        return space_from_data(data)
    if not 0 <= data["size"] <= MAX_PORTS:
        raise ValueError(f"a network has 0 to {MAX_PORTS} inputs, not {data['size']}")
    return spaces.Box(-np.inf, np.inf, (data["size"],), np.float64)
