"""The Numba conventions that every world and controller follows."""

from exapt_envs.compiled.jit import entry, join, kernel, routine, uncounted

__all__ = ["entry", "join", "kernel", "routine", "uncounted"]
