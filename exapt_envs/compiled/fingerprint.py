"""A hash of all the source and constants that a compiled function depends on."""

import functools
import hashlib
import sys
import types
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np

_CONSTANTS = (int, float, str, tuple, np.generic, np.dtype)
_LIBRARIES = ("numpy", "numba", "math", "llvmlite", "builtins")


def fingerprint(function: types.FunctionType, parts: Mapping[str, Any]) -> str | None:
    """Hash `function` and what it reaches, or give None if some of it has no source file."""
    facts: set[str] = set()
    files: set[str] = set()
    seen: set[int] = set()
    pending: list[tuple[str, Any]] = [("", function), *parts.items()]
    while pending:
        name, value = pending.pop()
        value = getattr(value, "py_func", None) or getattr(value, "_defn", value)
        if isinstance(value, np.ndarray):
            facts.add(
                f"{name}={value.dtype}{value.shape}{hashlib.sha1(value.tobytes()).hexdigest()}"
            )
        elif isinstance(value, _CONSTANTS):
            facts.add(f"{name}={value!r}")
        elif isinstance(value, types.FunctionType) and not _in_library(value.__module__):
            facts.add(f"{name}={value.__module__}.{value.__qualname__}")
            if id(value) not in seen:
                seen.add(id(value))
                files.add(value.__code__.co_filename)
                files.update(_record_files(value.__globals__))
                pending.extend(_referenced(value))
    if not all(_file_hash(file) for file in files):
        return None
    facts.update(_file_hash(file) for file in files)
    return hashlib.sha1("\n".join(sorted(facts)).encode()).hexdigest()[:12]


def _referenced(function: types.FunctionType) -> Iterator[tuple[str, Any]]:
    names = set(_names(function.__code__))
    for name in names & function.__globals__.keys():
        value = function.__globals__[name]
        yield name, value
        if isinstance(value, types.ModuleType) and not _in_library(value.__name__):
            yield from ((inner, vars(value)[inner]) for inner in names & vars(value).keys())
    for name, cell in zip(function.__code__.co_freevars, function.__closure__ or (), strict=True):
        yield name, cell.cell_contents


def _names(code: types.CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, types.CodeType):
            yield from _names(constant)


def _record_files(namespace: Mapping[str, Any]) -> Iterator[str]:
    """Where a module's NamedTuples are defined: reordering fields must recompile too."""
    for value in list(namespace.values()):
        if isinstance(value, type) and hasattr(value, "_fields"):
            yield getattr(sys.modules.get(value.__module__), "__file__", None) or ""


def _in_library(module: str | None) -> bool:
    return (module or "").partition(".")[0] in _LIBRARIES


@functools.cache
def _file_hash(file: str) -> str:
    path = Path(file)
    return hashlib.sha1(path.read_bytes()).hexdigest() if path.is_file() else ""
