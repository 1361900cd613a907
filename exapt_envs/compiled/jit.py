"""Decorators for compiled code.

Python calls only *entry points*, and only those are cached on disk. Each is cached under a
name that hashes everything it reaches, so editing a callee never leaves stale machine code,
and a user's own world never shares a cache index with ours. Call an entry point with one
set of argument types: two processes adding different signatures to one index can race.
"""

import functools
import types
from collections.abc import Callable
from typing import Any, TypeVar, cast

from numba import jit
from numba.core.registry import CPUDispatcher

from exapt_envs.compiled.fingerprint import fingerprint

Function = TypeVar("Function", bound=Callable[..., Any])

# Numba copies an unset option from whichever caller compiles a function first, so set them all.
_OPTIONS: dict[str, Any] = {
    "nopython": True,
    "nogil": True,
    "error_model": "numpy",
    "no_cfunc_wrapper": True,
    "no_cpython_wrapper": False,
    "fastmath": False,
    "forceinline": False,
    "_nrt": True,
}


def _compile(function: Function, **options: Any) -> Function:
    return cast(Function, jit(**{**_OPTIONS, **options})(function))


class _Inner(CPUDispatcher):
    """A function built with no door for Python, which saves a quarter of the compile time."""

    @functools.cached_property
    def _twin(self) -> Any:
        return _compile(self.py_func, **{**self.targetoptions, "no_cpython_wrapper": False})

    def __call__(self, *arguments: Any, **keywords: Any) -> Any:
        return self._twin(*arguments, **keywords)


def _inner(function: Function, **options: Any) -> Function:
    compiled = _compile(function, no_cpython_wrapper=True, **options)
    if isinstance(compiled, CPUDispatcher):  # NUMBA_DISABLE_JIT leaves it as Python
        compiled.__class__ = _Inner  # type: ignore[assignment]
    return compiled


def kernel(function: Function) -> Function:
    """Compile a small function, inlined into its callers so that passing state is free."""
    return _inner(function, forceinline=True)


def uncounted(function: Function) -> Function:
    """A `kernel` that keeps no reference counts, which can dominate code with many branches.

    It may neither make an array nor return one.
    """
    return _inner(function, forceinline=True, _nrt=False)


def routine(function: Function) -> Function:
    """Compile a large or recursive function, which is quicker to build when not inlined."""
    return _inner(function)


def entry(function: Function) -> Function:
    """Compile a function that Python calls. Define it below the kernels that it uses."""
    return cast(Function, join(function))


@functools.cache
def join(template: Callable[..., Any], **parts: Any) -> Callable[..., Any]:
    """Make an entry point from `template`, with some of its globals replaced by `parts`.

    This is how one loop serves every world and controller: the template calls placeholder
    globals such as `step` and `act`, and each combination is compiled and cached apart.
    A part that the template does not use, such as a dtype, just keeps signatures apart.
    """
    bound = types.FunctionType(
        template.__code__,
        {**template.__globals__, **parts},
        argdefs=template.__defaults__,
        closure=template.__closure__,
    )
    digest = fingerprint(bound, {**parts, "options": _compile})
    bound.__module__, bound.__doc__ = template.__module__, template.__doc__
    bound.__qualname__ = f"{template.__qualname__}_{digest or 'uncached'}"
    return _compile(bound, cache=digest is not None)
