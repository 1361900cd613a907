"""A kernel that keeps no reference counts, which would otherwise take most of a frame's time."""

from typing import cast

from numba import njit

from exapt_envs.compiled.jit import Function


def kernel(function: Function) -> Function:
    """Like `compiled.kernel`, for a function that neither makes nor returns an array."""
    options = {"error_model": "numpy", "no_cfunc_wrapper": True, "no_cpython_wrapper": True}
    return cast(Function, njit(forceinline=True, _nrt=False, **options)(function))
