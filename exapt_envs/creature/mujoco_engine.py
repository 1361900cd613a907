"""The MuJoCo engine: it owns a model and its data, and gives compiled code their addresses."""

import ctypes
import functools
from pathlib import Path
from typing import Any

import mujoco
import numpy as np
from mujoco.introspect import ast_nodes, structs

from exapt_envs.compiled.foreign import function_address
from exapt_envs.creature.body import Body
from exapt_envs.creature.mujoco_link import (
    CONTACT_FIELDS,
    DATA_ARRAYS,
    DATA_FIELDS,
    FUNCTIONS,
    MODEL_ARRAYS,
    MODEL_VARIABLES,
    ROOT,
)
from exapt_envs.creature.mujoco_model import max_rows, model_xml, segment_affinity
from exapt_envs.creature.mujoco_solver import new_joint_rows, new_scratch
from exapt_envs.creature.state import METRES, Physics, State

_SCALARS = {"mjtNum": "f8", "int": "i4", "mjtBool": "?", "mjtSize": "i8", "uint64_t": "u8"}
_SCALARS |= {"size_t": "P", "uintptr_t": "P"}
_LOST_BY_PICKLE = "ntree_awake", "nbody_awake", "nparent_awake", "nv_awake"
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
        self._pristine = {name: getattr(self.model, name).copy() for name in MODEL_VARIABLES}
        # No constraint has a longer lever than the whole body, stretched out.
        reach = max(METRES * np.linalg.norm(body.sizes, axis=1).sum(), 1.0)
        self._link = link = state.link
        link["safe_force"] = state.segments["breaking_load"].min() / (_SAFETY_FACTOR * reach)
        link["substeps"], link["time_step"] = physics.substeps, self.model.opt.timestep
        link["max_rows"], link["ground_geoms"] = max_rows(state), ground
        link["max_turn"] = physics.max_turn
        self._joint_rows = new_joint_rows(self.model.nv)
        link["body_count"], link["freedom_count"] = self.model.nbody, self.model.nv
        link["gravity"] = -self.model.opt.gravity[2]
        link["mass"] = self.model.body_subtreemass[ROOT]
        link["creature_freedoms"] = self.model.tree_dofnum[0]
        self._write_addresses()

    def reset(self, state: State) -> None:
        for name, values in self._pristine.items():
            getattr(self.model, name)[...] = values
        self.model.opt.timestep = self._link["time_step"][0]
        mujoco.mj_resetData(self.model, self.data)
        self._link["momentum"] = self._link["spin"] = self._link["energy"] = 0.0
        self._joint_rows["held"] = 0
        self.data.warning.number[:] = 1  # only the first of each kind is printed
        self.data.qpos[:3] = METRES * state.segments["position"][0]

    def __getstate__(self) -> tuple[dict[str, Any], dict[str, int]]:
        kept = {name: value for name, value in vars(self).items() if name != "_scratch"}
        return kept, {name: getattr(self.data, name) for name in _LOST_BY_PICKLE}

    def __setstate__(self, saved: tuple[dict[str, Any], dict[str, int]]) -> None:
        """A copy, deep or pickled, must not go on using the original's memory."""
        vars(self).update(saved[0])
        for name, count in saved[1].items():
            setattr(self.data, name, count)
        self._write_addresses()

    def _write_addresses(self) -> None:
        link, fields, contact = self._link, _layout("mjData").fields, _layout("mjContact")
        link["model"], link["data"] = self.model._address, self.data._address
        link["contact_size"] = contact.itemsize
        for name, field in CONTACT_FIELDS.items():
            link[name] = contact.fields[field][1]
        self._scratch = new_scratch(self.model.nbody, self.model.nv)
        for name, array in {**self._scratch, "joints": self._joint_rows}.items():
            link[name] = array.ctypes.data
        # Python is given the time step by value, so its place is found from a neighbour's.
        gravity, options = self.model.opt.gravity.ctypes.data, _layout("mjOption").fields
        link["timestep"] = gravity - options["gravity"][1] + options["timestep"][1]
        for name, address in _functions().items():
            link[name] = address
        for owner, names in (self.model, MODEL_ARRAYS), (self.data, DATA_ARRAYS):
            for name in names:
                link[name] = getattr(owner, name).ctypes.data
        for name in DATA_FIELDS:
            link[name] = self.data._address + fields[name][1]

    def close(self) -> None:
        """MuJoCo's memory goes with the state, which holds addresses within it."""


@functools.cache
def library() -> ctypes.CDLL:
    return ctypes.CDLL(str(next(Path(mujoco.__file__).parent.glob("*mujoco.*"))))


@functools.cache
def _functions() -> dict[str, int]:
    return {name: function_address(library(), name) for name in FUNCTIONS}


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
