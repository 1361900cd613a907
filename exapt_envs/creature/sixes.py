"""Six-vectors and their matrices, in memory. A row is padded to fill a vector register."""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types

from exapt_envs.compiled import kernel
from exapt_envs.compiled.foreign import intrinsic
from exapt_envs.spaces import Floats

LANES = 8
_ROW_BYTES = 8 * LANES


def padded(fields: list[Any]) -> np.dtype[Any]:
    """A record that is a whole number of rows long."""
    spare = -np.dtype(fields).itemsize % _ROW_BYTES
    return np.dtype([*fields, ("padding", "u1", spare)])


def aligned_zeros(count: int, record: np.dtype[Any]) -> Floats:
    """Padded records whose rows straddle no cache lines."""
    memory = np.zeros(count * record.itemsize + _ROW_BYTES, np.uint8)
    return np.ndarray(count, record, memory, -memory.ctypes.data % _ROW_BYTES)


@intrinsic
def add_scaled(_context: Any, target: Any, source: Any, _factor: Any) -> Any:
    """`target += factor * source`, for contiguous rows. Numba would do it a number at a time."""

    def generate(context: Any, builder: Any, _signature: Any, values: Any) -> Any:
        row = ir.VectorType(ir.DoubleType(), LANES)
        into, added = (
            builder.bitcast(
                context.make_array(kind)(context, builder, value).data, row.as_pointer()
            )
            for kind, value in ((target, values[0]), (source, values[1]))
        )
        factor = ir.Constant(row, None)
        for lane in range(LANES):
            factor = builder.insert_element(factor, values[2], ir.IntType(32)(lane))
        product = builder.fmul(factor, builder.load(added, align=8), flags=["contract"])
        total = builder.fadd(builder.load(into, align=8), product, flags=["contract"])
        builder.store(total, into, align=8)
        return context.get_dummy_value()

    return types.none(target, source, types.float64), generate


@kernel
def put(target: Floats, values: Any) -> None:
    for axis in range(len(values)):
        target[axis] = values[axis]


@kernel
def clear(target: Floats) -> None:
    for lane in range(LANES):
        target[lane] = 0.0


@kernel
def dot6(a: Any, b: Any) -> float:
    turning = a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
    return float(turning + (a[3] * b[3] + a[4] * b[4] + a[5] * b[5]))


@kernel
def add_outer(matrix: Floats, left: Floats, right: Floats, factor: float) -> None:
    for row in range(6):
        add_scaled(matrix[row], right, factor * left[row])


@kernel
def weigh_rows(matrix: Floats, weights: Any, result: Floats) -> None:
    clear(result)
    for row in range(6):
        add_scaled(result, matrix[row], weights[row])


@kernel
def add_matrix(target: Floats, source: Floats) -> None:
    for row in range(6):
        add_scaled(target[row], source[row], 1.0)


@kernel
def add_transposed(target: Floats, source: Floats) -> None:
    for row in range(6):
        for column in range(6):
            target[row, column] += source[column, row]
