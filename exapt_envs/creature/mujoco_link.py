"""The record through which compiled code reaches MuJoCo's functions and memory.

The model's bodies are the world, the segments and the spheres, in that order. Its geoms are the
ground (a plane, or the blocks), the segments and the spheres.
"""

from typing import Any

import numpy as np
from numba import carray, types

from exapt_envs.compiled import kernel
from exapt_envs.compiled.foreign import intrinsic, pointer
from exapt_envs.creature.layout import AXES

# A link holds the addresses of these functions, arrays and fields of mjData.
FUNCTIONS = (
    *("mj_kinematics", "mj_fwdKinematics", "mj_makeM", "mj_collision", "mj_makeConstraint"),
    *("mj_island", "mj_fwdVelocity", "mj_factorM", "mj_fwdAcceleration", "mj_fwdConstraint"),
    *("mj_Euler", "mj_rnePostConstraint", "mj_mulM", "mj_mulJacTVec"),
)
MODEL_VARIABLES = (
    *("dof_frictionloss", "geom_pos", "geom_contype", "geom_conaffinity", "body_geomnum"),
    *("body_gravcomp", "body_contype", "body_conaffinity", "tree_sleep_policy", "dof_solref"),
)
MODEL_ARRAYS = (
    *MODEL_VARIABLES,
    *("body_parentid", "body_rootid", "body_dofadr", "body_dofnum", "body_subtreemass"),
    *("geom_bodyid", "dof_bodyid", "jnt_dofadr", "jnt_qposadr"),
)
DATA_ARRAYS = (
    *("qpos", "qvel", "qacc", "xpos", "xmat", "xanchor", "subtree_com", "body_awake"),
    *("cinert", "crb", "cdof", "cfrc_int"),
    *("qfrc_bias", "qfrc_passive", "qfrc_constraint", "qfrc_inverse"),
)
DATA_FIELDS = ("ncon", "nefc", "nf", "nl", "contact", "efc_id", "efc_aref", "efc_D", "efc_force")
# And the offsets of these, within a contact.
CONTACT_FIELDS = {f"contact_{name}": name for name in ("geom", "pos", "frame", "friction")}

_INTEGERS = (
    *(*FUNCTIONS, *MODEL_ARRAYS, *DATA_ARRAYS, *DATA_FIELDS, *CONTACT_FIELDS),
    *("model", "data", "timestep", "contact_size", "substeps", "max_rows", "ground_geoms"),
    *("body_count", "freedom_count", "creature_freedoms"),
    *("bodies", "freedoms", "couplings", "couplings_used", "joints", "contacts"),  # the solver's
)
LINK = np.dtype(
    [(name, "i8") for name in _INTEGERS]
    + [(name, "f8") for name in ("time_step", "max_turn", "safe_force", "mass", "gravity")]
    + [("momentum", "f8", 3), ("spin", "f8", 3), ("energy", "f8")]  # as they ought to be
)

ROOT = 1  # among the bodies
FREE_POSITIONS, FREE_SPEEDS = 7, 6  # of a free joint, which come before the hinges'
SLIDES = 3  # a free joint's first speeds; the rest are turns


@kernel
def doubles(address: int) -> Any:
    return pointer(address, np.float64)


@kernel
def ints(address: int) -> Any:
    return pointer(address, np.int32)


@intrinsic
def _untyped(_context: Any, address: Any) -> Any:
    def generate(context: Any, builder: Any, _signature: Any, values: Any) -> Any:
        return builder.inttoptr(values[0], context.get_value_type(types.voidptr))

    return types.voidptr(types.int64), generate


@kernel
def records(address: int, count: int, dtype: Any) -> Any:
    return carray(_untyped(address), count, dtype)


@kernel
def follow(address: int) -> Any:
    """The address that a field of mjData holds now."""
    return pointer(address, np.int64)[0]


@kernel
def hinge(segment: int, axis: int) -> int:
    return AXES * (segment - 1) + axis
