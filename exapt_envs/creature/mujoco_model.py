"""A creature and its scenery as MJCF, MuJoCo's model format."""

from collections.abc import Iterator

import numpy as np

from exapt_envs.creature.body import DENSITY, JOINT_RANGE, Body
from exapt_envs.creature.layout import CYCLE_SECONDS
from exapt_envs.creature.mujoco_scenery import PARKING_DEPTH, PLANE_BIT, SEGMENT_BIT, SPHERE_BIT
from exapt_envs.creature.mujoco_step import SERVO_IMPEDANCE
from exapt_envs.creature.state import (
    BLOCK_DEPTH,
    FRICTION,
    KILOGRAMS,
    METRES,
    SPHERE_DENSITY,
    SPHERE_RADIUS,
    VISCOSITY,
    Arrays,
    Physics,
    joint_frames,
)
from exapt_envs.creature.terrain import BLOCK_WIDTH
from exapt_envs.spaces import Floats

ALL_BITS = 2**31 - 1
_DENSITY_UNIT = KILOGRAMS / METRES**3
_ROWS_PER_BODY = 200
# Contacts and joint stops: critically damped in 10 ms, and firmer than MuJoCo's default.
_SPRING, _FIRM = "0.01 1", "0.99 0.99 0.001"


def max_rows(state: Arrays) -> int:
    """More constraint rows than this mean that the body has collapsed into itself."""
    return _ROWS_PER_BODY * (len(state.segments) + len(state.spheres)) + 16 * len(state.blocks)


def model_xml(body: Body, physics: Physics, state: Arrays) -> str:
    step, spheres = CYCLE_SECONDS / physics.substeps, len(state.spheres)
    water = f'density="{DENSITY * _DENSITY_UNIT}" viscosity="{VISCOSITY * KILOGRAMS / METRES}"'
    # Parked spheres sleep. A falling one is so fast that its contacts must be foreseen.
    extra = "enable" if spheres else "disable"
    # Running out of memory is fatal, and memory that is never touched costs nothing.
    memory = max_rows(state) * (4096 + 128 * len(body))
    return f"""<mujoco>
<compiler angle="radian"/><size memory="{memory}"/>
<option timestep="{step}" gravity="0 0 {-physics.gravity * METRES}" {water * physics.water}>
<flag midphase="disable" island="{extra}" sleep="{extra}" speculative="{extra}"/></option>
<default>
<geom type="box" density="{DENSITY * _DENSITY_UNIT}" friction="{FRICTION} 0 0"
 solref="{_SPRING}" solimp="{_FIRM}"/>
<joint range="{-JOINT_RANGE} {JOINT_RANGE}" solreflimit="{_SPRING}" solimplimit="{_FIRM}"
 frictionloss="1" solreffriction="{2 * step} 1"
 solimpfriction="{SERVO_IMPEDANCE} {SERVO_IMPEDANCE} 0.001"/>
</default>
<worldbody>{_ground(body, state)}{"".join(_segments(body, state))}{_sphere() * spheres}</worldbody>
</mujoco>"""


def segment_affinity(physics: Physics) -> int:
    """What a segment collides with, apart from blocks."""
    return PLANE_BIT | SPHERE_BIT | (0 if physics.interpenetration else SEGMENT_BIT)


def _ground(body: Body, state: Arrays) -> str:
    if not len(state.blocks):
        return f'<geom type="plane" size="0 0 1" contype="{PLANE_BIT}" conaffinity="0"/>'
    half = METRES * BLOCK_WIDTH * body.size / 2
    # Away from the origin, or MuJoCo would take a block's place to be the world's for good.
    return (
        f'<geom size="{half} {half} {METRES * BLOCK_DEPTH / 2}" pos="0 0 {PARKING_DEPTH}" '
        f'contype="{ALL_BITS - SEGMENT_BIT}" conaffinity="0"/>'
    ) * len(state.blocks)


def _segments(body: Body, state: Arrays) -> Iterator[str]:
    frames = joint_frames(body, state)
    turns = _texts(frames.rotations.transpose(0, 2, 1)[:, :2].reshape(-1, 6))
    places, anchors = _texts(frames.centres), _texts(frames.anchors)
    halves = _texts(METRES * body.sizes / 2)
    handedness = state.segments["handedness"].tolist()
    path: list[int] = []
    for index, parent in enumerate(body.parents.tolist()):
        while path and path[-1] != parent:
            path.pop()
            yield "</body>"
        path.append(index)
        yield f'<body pos="{places[index]}" xyaxes="{turns[index]}"'
        if index == 0:
            yield ' sleep="never"><freejoint/>'
        else:
            yield f'><joint pos="{anchors[index]}" axis="1 0 0"/>'
            yield f'<joint pos="{anchors[index]}" axis="0 {handedness[index]} 0"/>'
        yield f'<geom size="{halves[index]}" contype="{SEGMENT_BIT}" conaffinity="{ALL_BITS}"/>'
    yield "</body>" * len(path)


def _sphere() -> str:
    return (
        f'<body pos="0 0 {PARKING_DEPTH}" gravcomp="1" sleep="init"><freejoint/>'
        f'<geom type="sphere" size="{METRES * SPHERE_RADIUS}" '
        f'density="{SPHERE_DENSITY * _DENSITY_UNIT}" contype="0" conaffinity="0"/></body>'
    )


def _texts(rows: Floats) -> list[str]:
    return [" ".join(map(repr, row)) for row in np.asarray(rows).tolist()]
