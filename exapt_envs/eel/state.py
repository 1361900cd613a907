"""An eel's episode and a task's rules, as records, and what can be measured from them."""

from typing import Any

import numpy as np

from exapt_envs.compiled import kernel
from exapt_envs.compiled.vectors import Vector, minus, norm
from exapt_envs.eel.anatomy import AXES, BLOCKS, BODY_LENGTH, CORNERS, LAYERS, X, Y, Z, at
from exapt_envs.spaces import Floats
from exapt_envs.task import COMPONENTS, FITNESS, STEPS, VIABLE

COLLAPSE_FITNESS = -10_000.0
COLLAPSE_PENALTY = 10.0  # its counterpart in the rewards
TRAIL = 256  # how many past positions are kept for drawing

MEASURED = ("body_lengths", "x", "y", "z", "energy", "collapsed")
BODY_LENGTHS, TRAVEL_X, TRAVEL_Y, TRAVEL_Z, ENERGY, COLLAPSED = range(
    COMPONENTS, COMPONENTS + len(MEASURED)
)

_POINTS = (np.float32, (AXES, CORNERS, LAYERS))
EEL = np.dtype(
    [
        # Measured from the centre of mass, so that float32 stays precise on a long swim.
        ("position", *_POINTS),
        ("velocity", *_POINTS),
        ("motors", np.float32, (BLOCKS, CORNERS)),  # each face's activation, from 0 to 1
        ("muscle", np.float32, (CORNERS, BLOCKS)),  # each strut's tension per unit length
        ("centre", np.float64, (AXES,)),
        ("energy", np.float64),
        ("side", np.float64),  # 1 or -1: where the goal is, if the task leaves that to chance
        ("steps", np.int64),
        ("collapsed", np.bool_),
        ("trail", np.float32, (TRAIL, AXES)),
    ],
    align=True,
)

RULES = np.dtype(
    [
        ("horizon", np.int64),
        ("substeps", np.int64),
        ("water", np.float64),
        ("muscle", np.float32),
        ("summed", np.bool_),  # whether a strut adds its two motors, or takes the greater
        ("energy_weight", np.float64),
        ("seeking", np.bool_),
        ("either_side", np.bool_),
        ("goal", np.float64, (AXES,)),
    ],
    align=True,
)


@kernel
def goal_of(rule: Any, eel: Any) -> Vector:
    return rule.goal[X], rule.goal[Y] * (eel.side if rule.either_side else 1.0), rule.goal[Z]


@kernel
def to_goal(rule: Any, eel: Any) -> Vector:
    return minus(goal_of(rule, eel), (eel.centre[X], eel.centre[Y], eel.centre[Z]))


@kernel
def progress(rule: Any, eel: Any) -> float:
    """How far the eel has come along +x, or how much nearer it is to the goal."""
    if rule.seeking:
        return float(norm(goal_of(rule, eel)) - norm(to_goal(rule, eel)))
    return float(eel.centre[X])


@kernel
def earned(rule: Any, eel: Any) -> float:
    return float(progress(rule, eel) - rule.energy_weight * eel.energy)


@kernel
def strut(points: Floats, corner: int, block: int) -> Vector:
    """The difference between a strut's front end and its back end."""
    return minus(at(points, corner, block), at(points, corner, block + 1))


@kernel
def judge(rules: Any, state: Any, outcome: Floats) -> None:
    rule, eel = rules[0], state[0]
    outcome[FITNESS] = COLLAPSE_FITNESS if eel.collapsed else earned(rule, eel)
    outcome[STEPS], outcome[VIABLE] = eel.steps, 1
    outcome[BODY_LENGTHS] = progress(rule, eel) / BODY_LENGTH
    for axis in range(AXES):
        outcome[TRAVEL_X + axis] = eel.centre[axis]
    outcome[ENERGY], outcome[COLLAPSED] = eel.energy, eel.collapsed
