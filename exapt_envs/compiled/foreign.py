"""Reaching a C library from compiled code. Addresses are plain integers, so the code caches."""

import ctypes
from typing import Any

from llvmlite import ir
from numba import extending, types

# Untyped, because callers leave out an intrinsic's first parameter.
intrinsic: Any = extending.intrinsic


def function_address(library: ctypes.CDLL, name: str) -> int:
    return ctypes.cast(getattr(library, name), ctypes.c_void_p).value or 0


@intrinsic
def call(_context: Any, address: Any, arguments: Any) -> Any:
    """Call a C function that returns nothing, with a tuple of int64 addresses and floats."""

    def generate(context: Any, builder: Any, _signature: Any, values: Any) -> Any:
        given = [builder.extract_value(values[1], index) for index in range(len(arguments))]
        function = ir.FunctionType(ir.VoidType(), [value.type for value in given])
        builder.call(builder.inttoptr(values[0], function.as_pointer()), given)
        return context.get_dummy_value()

    return types.none(types.int64, arguments), generate


@intrinsic
def pointer(_context: Any, address: Any, scalar: Any) -> Any:
    """An address as a pointer to a NumPy scalar type, to be indexed with no bounds."""
    result = types.CPointer(scalar.instance_type)

    def generate(context: Any, builder: Any, _signature: Any, values: Any) -> Any:
        return builder.inttoptr(values[0], context.get_value_type(result))

    return result(types.int64, scalar), generate
