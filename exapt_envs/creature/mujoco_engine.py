"""The MuJoCo engine: it owns a model and its data, and gives compiled code their addresses."""

import ctypes
import functools
from pathlib import Path
from typing import Any, Self

import mujoco
import numpy as np
from mujoco.introspect import ast_nodes, structs

from exapt_envs.compiled import entry
from exapt_envs.compiled.foreign import function_address
from exapt_envs.creature import mujoco_step
from exapt_envs.creature.body import Body
from exapt_envs.creature.mujoco_model import max_rows, model_xml, segment_affinity
from exapt_envs.creature.state import METRES, Arrays, Physics, State

_SCALARS = {"mjtNum": "f8", "int": "i4", "mjtBool": "?", "mjtSize": "i8", "uint64_t": "u8"}
_SCALARS |= {"size_t": "P", "uintptr_t": "P"}
_SAFETY_FACTOR = 4.0
_SOFTEST = 5.0  # times a sphere's softness


class MujocoEngine:
    def __init__(self, body: Body, physics: Physics, state: State) -> None:
        self.model = mujoco.MjModel.from_xml_string(model_xml(body, physics, state))
        self.data = mujoco.MjData(self.model)
        ground = max(len(state.blocks), 1)
        self.model.geom_conaffinity[ground : ground + len(body)] = segment_affinity(physics)
        if len(state.spheres):
            # A contact is as soft as its bodies are light, so a sphere would crush through a
            # small segment. This makes every contact firm enough to bear one.
            softness = self.model.body_invweight0[:, 0]
            np.minimum(softness, _SOFTEST * softness[-1], out=softness)
        arrays = {name: getattr(self.model, name) for name in mujoco_step.MODEL_ARRAYS}
        self._changing = [(array, array.copy()) for array in arrays.values()]
        arrays |= {name: getattr(self.data, name) for name in mujoco_step.DATA_ARRAYS}
        data, contact = _layout("mjData"), _layout("mjContact")
        # No constraint has a longer lever than the whole body, stretched out.
        reach = max(METRES * np.linalg.norm(body.sizes, axis=1).sum(), 1.0)
        values = {
            **_functions(),
            **{name: array.ctypes.data for name, array in arrays.items()},
            **{name: self.data._address + data.fields[name][1] for name in mujoco_step.DATA_FIELDS},
            "model": self.model._address,
            "data": self.data._address,
            "contact_size": contact.itemsize,
            "contact_geoms": contact.fields["geom"][1],
            "substeps": physics.substeps,
            "max_rows": max_rows(state),
            "ground_geoms": ground,
            "time_step": self.model.opt.timestep,
            "safe_force": state.segments["breaking_load"].min() / (_SAFETY_FACTOR * reach),
        }
        state.link[0] = tuple(values[name] for name in state.link.dtype.names or ())

    def reset(self, state: State) -> None:
        for array, original in self._changing:
            array[...] = original
        mujoco.mj_resetData(self.model, self.data)
        self.data.warning.number[:] = 1  # only the first of each kind is printed
        self.data.qpos[:3] = METRES * state.segments["position"][0]

    def advance(self, state: State) -> None:
        _advance(state)

    def take_motion(self, other: Self) -> None:
        for (array, _), (source, _) in zip(self._changing, other._changing, strict=True):
            array[...] = source
        mujoco.mj_copyData(self.data, self.model, other.data)

    def close(self) -> None:
        """MuJoCo's memory goes with the state, which holds addresses within it."""


@entry
def _advance(state: Arrays) -> None:
    mujoco_step.advance(state)


@functools.cache
def library() -> ctypes.CDLL:
    return ctypes.CDLL(str(next(Path(mujoco.__file__).parent.glob("*mujoco.*"))))


@functools.cache
def _functions() -> dict[str, int]:
    return {name: function_address(library(), name) for name in mujoco_step.FUNCTIONS}


@functools.cache
def _layout(struct: str) -> Any:
    """A C struct's dtype, from MuJoCo's own description of its headers."""
    fields = structs.STRUCTS[struct].fields
    return np.dtype([(field.name, _dtype(field.type)) for field in fields], align=True)


def _dtype(kind: Any) -> Any:
    if isinstance(kind, ast_nodes.PointerType):
        return np.uintp
    if isinstance(kind, ast_nodes.ArrayType):
        return _dtype(kind.inner_type), kind.extents
    return _SCALARS.get(kind.name) or _layout(kind.name)
