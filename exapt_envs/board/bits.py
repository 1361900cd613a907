"""Single-instruction bit operations on 64-bit integers, which Numba does not expose."""

from collections.abc import Callable
from typing import Any

from numba import types
from numba.extending import intrinsic as _intrinsic

# Callers do not pass the typing context.
intrinsic: Callable[[Any], Callable[[Any], int]] = _intrinsic  # type: ignore[assignment]


def _instruction(emit: Callable[[Any, Any, Any], Any]) -> Any:
    """The typing and code of a one-argument intrinsic; `emit` gets a true flag to pass on."""

    def generate(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        return emit(builder, arguments[0], context.get_constant(types.boolean, True))

    return types.int64(types.int64), generate


@intrinsic
def count_bits(_context: Any, _value: Any) -> Any:
    return _instruction(lambda builder, value, _: builder.ctpop(value))


@intrinsic
def lowest_bit(_context: Any, _value: Any) -> Any:
    """The index of the lowest set bit of a value that is not 0."""
    return _instruction(lambda builder, value, nonzero: builder.cttz(value, nonzero))


@intrinsic
def leading_zeros(_context: Any, _value: Any) -> Any:
    """The zeros above the highest set bit of a value that is not 0."""
    return _instruction(lambda builder, value, nonzero: builder.ctlz(value, nonzero))
