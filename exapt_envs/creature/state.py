"""An episode as compiled code sees it, in the thesis's units. It is also the engines' seam.

Before a cycle, an engine reads each segment's servo commands, and the blocks and spheres in play.
Afterwards it writes each segment's pose, angles, touch and load, and each sphere's position.
"""

from typing import NamedTuple, Protocol

import numpy as np

from exapt_envs.creature.body import Body, check_order
from exapt_envs.spaces import Floats

GRAVITY = 120.0
FRICTION = 1.0
SPHERE_RADIUS = 1.0
SPHERE_DENSITY = 0.5
BLOCK_DEPTH = 100.0
TRAIL_LENGTH = 64
VISCOSITY = 1e-4  # with the creatures' own density, this is water

# Engines are tuned for metres and kilograms. These scales leave times and torques unchanged.
METRES, KILOGRAMS = 0.1, 100.0

COMPONENT_NAMES = (
    "distance",
    "max_height",
    "mean_height",
    "time_on_ground",
    "spheres",
    "transport",
)

RULES = np.dtype(
    [
        ("horizon", "i8"),
        ("settling", "i8"),
        ("frame_skip", "i8"),
        ("weights", "f8", len(COMPONENT_NAMES)),
        ("scaled", "u1", len(COMPONENT_NAMES)),
        ("reward_scale", "f8"),
        ("max_speed", "f8"),
    ],
    align=True,
)

WORLD = np.dtype(
    [
        # Fixed by the task and the body.
        ("size", "f8"),
        ("mass", "f8"),
        ("radius", "f8"),
        ("forward", "f8", 3),  # the world's x at the start, in the root's axes
        ("clearance", "f8"),  # between the body and the ground at the start
        ("rough", "?"),
        ("bumpiness", "f8"),
        ("steepness", "f8"),
        # The episode so far.
        ("seed", "u8"),
        ("cycle", "i8"),
        ("steps", "i8"),
        ("exploded", "?"),
        ("block_count", "i8"),
        ("sphere_count", "i8"),
        ("newest_sphere", "i8"),
        ("centre", "f8", 3),  # of mass
        ("velocity", "f8", 3),
        ("root_rotation", "f8", (3, 3)),  # a cycle ago
        ("origin", "f8", 2),  # where the creature settled
        ("distance", "f8"),
        ("best_distance", "f8"),
        ("lowest", "f8"),
        ("best_rise", "f8"),
        ("height_sum", "f8"),
        ("touching_cycles", "i8"),
        ("sphere_cycles", "i8"),
        ("transport", "f8"),
        ("paid", "f8"),  # the rewards so far
        ("focus", "f8", 3),  # of the camera
        ("trail", "f8", (TRAIL_LENGTH, 3)),  # a ring of past centres
    ],
    align=True,
)

SEGMENT = np.dtype(
    [
        # Fixed by the body.
        ("parent", "i8"),
        ("half", "f8", 3),
        ("mass", "f8"),
        ("joint_mass", "f8"),  # its own and its parent's
        ("breaking_load", "f8"),
        ("handedness", "f8"),  # -1 if mirrored: its x axis is then the reverse of `rotation`'s
        ("rest_position", "f8", 3),
        ("rest_rotation", "f8", (3, 3)),
        # For the engine: each servo seeks the speed gain * (target - angle), up to a torque.
        ("target", "f8", 2),
        ("gain", "f8", 2),
        ("torque", "f8", 2),
        ("near_blocks", "i8"),  # the `block_bit`s of the blocks that it might touch
        # From the engine.
        ("position", "f8", 3),
        ("rotation", "f8", (3, 3)),  # right-handed
        ("angle", "f8", 2),
        ("touching", "?"),
        ("load", "f8"),  # the torque through its joint
        # Derived.
        ("contact", "f8"),
        ("last_position", "f8", 3),
        ("last_angle", "f8", 2),
        ("low", "f8", 3),  # the corners of its bounding box
        ("high", "f8", 3),
    ],
    align=True,
)

BLOCK = np.dtype([("column", "i8"), ("row", "i8"), ("top", "f8")])

# A sphere is ARRIVING or LEAVING until the engine has heard of it.
ABSENT, LEAVING, ARRIVING, PRESENT = range(4)
SPHERE = np.dtype([("status", "i8"), ("position", "f8", 3)])


class Arrays(NamedTuple):
    world: Floats  # one WORLD
    segments: Floats
    blocks: Floats  # the first `block_count` are in play
    spheres: Floats
    link: Floats  # how compiled code reaches MuJoCo


class Physics(NamedTuple):
    """What an engine needs to know about a task, apart from the body."""

    substeps: int  # in a control cycle
    gravity: float
    water: bool
    interpenetration: bool
    max_turn: float  # radians in a step, above which MuJoCo splits it


class Engine(Protocol):
    """Built as `Engine(body, physics, state)`.

    One that compiled code cannot drive also has `advance(state)`, which simulates a cycle.
    """

    def reset(self, state: "State") -> None:
        """Put the body at rest at its segments' positions, with no blocks and no spheres."""

    def close(self) -> None: ...


class State(Arrays):
    """The arrays, and the engine that moves them, which only Python sees."""

    engine: Engine


class Frames(NamedTuple):
    """A body at rest, link by link, in metres."""

    centres: Floats  # in the parent's frame; the root's in the world's
    rotations: Floats  # likewise
    anchors: Floats  # in the segment's own frame


def joint_frames(body: Body, state: Arrays) -> Frames:
    own = state.segments["rest_rotation"]
    parents = np.concatenate([own, np.eye(3)[None]])[body.parents]
    offsets = body.centres - body.centres[np.maximum(body.parents, 0)]
    return Frames(
        METRES * np.einsum("sji,sj->si", parents, offsets),
        np.einsum("sji,sjk->sik", parents, own),
        METRES * np.einsum("sji,sj->si", own, body.anchors - body.centres),
    )


def describe_segments(body: Body, joint_strength: float) -> Floats:
    """The SEGMENT records of a body, with what is fixed filled in."""
    check_order(body.parents.tolist())  # compiled code trusts it
    segments = np.zeros(len(body), SEGMENT)
    segments["parent"] = body.parents
    segments["half"] = body.sizes / 2
    segments["mass"] = body.masses
    segments["joint_mass"] = body.masses + body.masses[body.parents]
    segments["breaking_load"] = joint_strength * segments["joint_mass"]
    segments["breaking_load"][0] = np.inf
    segments["handedness"] = np.sign(np.linalg.det(body.rotations))
    segments["rest_position"] = body.centres - body.centres[0]
    segments["rest_rotation"] = body.rotations
    segments["rest_rotation"][:, :, 0] *= segments["handedness"][:, None]
    return segments
