"""Chipmunk, the engine inside pymunk, as compiled code calls it.

Everything private to pymunk is in this file, and the tests compare whole episodes with its
public API. Bodies live in a NumPy array that Chipmunk updates in place, so reading one is free,
and no call passes a struct by value, which each platform does differently.
"""

import weakref
from collections.abc import Sequence
from typing import Any

import numpy as np
import pymunk
from llvmlite import binding
from numba import types
from pymunk._chipmunk_cffi import ffi, lib

from exapt_envs.compiled import uncounted
from exapt_envs.compiled.foreign import pointer
from exapt_envs.spaces import Floats

if not pymunk.version.startswith("7.4."):
    raise ImportError(f"the navigator needs pymunk 7.4, and {pymunk.version} is installed")

# Byte offsets in Chipmunk's `struct cpBody`. `cos` and `sin` are those of the angle.
_OFFSETS = {"x": 64, "y": 72, "vx": 80, "vy": 88, "angle": 112, "spin": 120, "cos": 136, "sin": 144}
_FIRST_CONTACT, _SLEEPING_GROUP = 232, 248
_BODY_BYTES = 320  # it takes 272

_BODY_A, _BODY_B = (ffi.offsetof("cpArbiter", body) for body in ("body_a", "body_b"))
_NEXT_A, _NEXT_B = (ffi.offsetof("cpArbiter", side, "next") for side in ("thread_a", "thread_b"))


def body_dtype(*extras: str) -> np.dtype[np.void]:
    """A Chipmunk body, followed by some floats of our own."""
    offsets = _OFFSETS | {name: _BODY_BYTES + 8 * index for index, name in enumerate(extras)}
    return np.dtype(
        {
            "names": list(offsets),
            "formats": [np.float64] * len(offsets),
            "offsets": list(offsets.values()),
            "itemsize": _BODY_BYTES + 8 * len(extras),
        },
        align=True,
    )


def _function(name: str, result: Any, *arguments: Any) -> Any:
    """A C function, linked by name, so that cached machine code holds no address."""
    binding.add_symbol(f"exapt_{name}", _address(ffi.addressof(lib, name)))
    return types.ExternalFunction(f"exapt_{name}", result(*arguments))


def _address(pointer: Any) -> int:
    return int(ffi.cast("intptr_t", pointer))


_POINTER, _FLOAT, _VOID = types.intp, types.float64, types.void
_new_space = _function("cpSpaceNew", _POINTER)
_free_space = _function("cpSpaceFree", _VOID, _POINTER)
_set_damping = _function("cpSpaceSetDamping", _VOID, _POINTER, _FLOAT)
_set_idle_speed = _function("cpSpaceSetIdleSpeedThreshold", _VOID, _POINTER, _FLOAT)
_set_sleep_time = _function("cpSpaceSetSleepTimeThreshold", _VOID, _POINTER, _FLOAT)
_static_body = _function("cpSpaceGetStaticBody", _POINTER, _POINTER)
_add_body = _function("cpSpaceAddBody", _POINTER, _POINTER, _POINTER)
_add_shape = _function("cpSpaceAddShape", _POINTER, _POINTER, _POINTER)
_remove_body = _function("cpSpaceRemoveBody", _VOID, _POINTER, _POINTER)
_remove_shape = _function("cpSpaceRemoveShape", _VOID, _POINTER, _POINTER)
_step = _function("cpSpaceStep", _VOID, _POINTER, _FLOAT)
_init_body = _function("cpBodyInit", _POINTER, _POINTER, _FLOAT, _FLOAT)
_set_angle = _function("cpBodySetAngle", _VOID, _POINTER, _FLOAT)
_activate = _function("cpBodyActivate", _VOID, _POINTER)
_set_body = _function("cpShapeSetBody", _VOID, _POINTER, _POINTER)
_space_of = _function("cpShapeGetSpace", _POINTER, _POINTER)

# `handles` holds the address of the space, of a shape for each body, then of the fixed shapes.
_SPACE, _SHAPES = 0, 1


def new_handles(bodies: Floats, outlines: Sequence[Floats | float]) -> Floats:
    """An empty space, and a shape for each outline: anticlockwise corners, or a circle's radius.

    They are freed when the result is garbage, and keep `bodies` alive until then.
    """
    shapes = [_address(_new_shape(outline)) for outline in outlines]
    owned = np.array([_address(lib.cpSpaceNew()), *shapes], np.intp)
    handles = owned[:]
    weakref.finalize(handles, _free, owned, bodies).atexit = False
    return handles


def _new_shape(outline: Floats | float) -> Any:
    if isinstance(outline, float):
        return lib.cpCircleShapeNew(ffi.NULL, outline, (0, 0))
    return lib.cpPolyShapeNew(ffi.NULL, len(outline), outline.tolist(), (1, 0, 0, 1, 0, 0), 0)


def _free(handles: Floats, _bodies: Floats) -> None:
    space, *shapes = handles.tolist()
    lib.cpSpaceFree(ffi.cast("cpSpace *", space))
    for shape in shapes:
        lib.cpShapeFree(ffi.cast("cpShape *", shape))


@uncounted
def _pointer_at(address: int) -> Any:
    return pointer(address, np.intp)[0]  # type: ignore[call-arg]


@uncounted
def _body(bodies: Floats, index: int) -> int:
    return np.intp(bodies.ctypes.data) + index * bodies.itemsize  # type: ignore[return-value]


@uncounted
def renew_space(handles: Floats, damping: float, idle_speed: float, sleep_time: float) -> None:
    """Replace the space with an empty one. Only a new space is sure to remember nothing."""
    for index in range(_SHAPES, len(handles)):
        if _space_of(handles[index]) != 0:
            _remove_shape(handles[_SPACE], handles[index])
    _free_space(handles[_SPACE])
    space = handles[_SPACE] = _new_space()
    _set_damping(space, damping)
    _set_idle_speed(space, idle_speed)
    _set_sleep_time(space, sleep_time)


@uncounted
def add_fixed_shapes(handles: Floats, bodies: Floats) -> None:
    for index in range(_SHAPES + len(bodies), len(handles)):
        _set_body(handles[index], _static_body(handles[_SPACE]))
        _add_shape(handles[_SPACE], handles[index])


@uncounted
def add_body(
    handles: Floats, bodies: Floats, index: int, mass: float, moment: float, angle: float
) -> None:
    """Add a body at rest, where its `x` and `y` say."""
    address, body = _body(bodies, index), bodies[index]
    x, y = body.x, body.y
    _init_body(address, mass, moment)
    body.x, body.y = x, y
    _set_angle(address, angle)
    _add_body(handles[_SPACE], address)
    _set_body(handles[_SHAPES + index], address)
    _add_shape(handles[_SPACE], handles[_SHAPES + index])


@uncounted
def remove_body(handles: Floats, bodies: Floats, index: int) -> None:
    _remove_shape(handles[_SPACE], handles[_SHAPES + index])
    _remove_body(handles[_SPACE], _body(bodies, index))


@uncounted
def wake(bodies: Floats, index: int) -> None:
    _activate(_body(bodies, index))


@uncounted
def is_awake(bodies: Floats, index: int) -> bool:
    return bool(_pointer_at(_body(bodies, index) + _SLEEPING_GROUP) == 0)


@uncounted
def advance(handles: Floats, seconds: float) -> None:
    _step(handles[_SPACE], seconds)


@uncounted
def touching(bodies: Floats, index: int) -> tuple[bool, int]:
    """Whether a body touches a fixed shape, and a bit for each other body that it touches."""
    own, fixed, others = _body(bodies, index), False, 0
    contact = _pointer_at(own + _FIRST_CONTACT)
    while contact != 0:
        is_first = _pointer_at(contact + _BODY_A) == own
        offset = _pointer_at(contact + (_BODY_B if is_first else _BODY_A)) - _body(bodies, 0)
        if 0 <= offset < bodies.nbytes:
            others |= 1 << (offset // bodies.itemsize)
        else:
            fixed = True
        contact = _pointer_at(contact + (_NEXT_A if is_first else _NEXT_B))
    return fixed, others
