"""What an eel observes."""

from typing import Any

import numpy as np

from exapt_envs.compiled import kernel, routine
from exapt_envs.compiled.vectors import Vector, cross, dot, minus, norm, plus, times
from exapt_envs.eel.anatomy import (
    AXES,
    BLOCK_LENGTH,
    BLOCKS,
    BODY_LENGTH,
    BOTTOM_LEFT,
    BOTTOM_RIGHT,
    CORNERS,
    LAYERS,
    POINTS,
    STRUTS,
    TOP_LEFT,
    TOP_RIGHT,
    at,
)
from exapt_envs.eel.state import strut, to_goal
from exapt_envs.spaces import Floats

# Where each part of the observation starts. Struts run corner by corner, each from the head.
STRAIN, STRAIN_RATE, VELOCITY = 0, STRUTS, 2 * STRUTS
HEADING, GOAL, NEARNESS = VELOCITY + AXES, VELOCITY + 2 * AXES, VELOCITY + 3 * AXES
TIME_LEFT = NEARNESS + 1
SIZE = TIME_LEFT + 1

LIMIT = np.float32(5)
# Gains that bring a brisk swimmer's senses to about 1.
STRAIN_GAIN, RATE_GAIN, VELOCITY_GAIN = np.array([10, 10, 20], np.float32)
_REST = np.float32(BLOCK_LENGTH)


@kernel
def _unit(vector: Vector) -> Vector:
    return times(vector, 1 / max(norm(vector), 1e-12))


@kernel
def _corner_sum(field: Floats, corner: int) -> Vector:
    total = at(field, corner, 0)
    for layer in range(1, LAYERS):
        total = plus(total, at(field, corner, layer))
    return total


@kernel
def _layer_sum(field: Floats, layer: int) -> Vector:
    total = at(field, 0, layer)
    for corner in range(1, CORNERS):
        total = plus(total, at(field, corner, layer))
    return total


@kernel
def _frame(points: Floats) -> tuple[Vector, Vector, Vector]:
    """The body's forward, left and up."""
    forward = _unit(minus(_layer_sum(points, 0), _layer_sum(points, BLOCKS)))
    leftward = minus(
        plus(_corner_sum(points, TOP_LEFT), _corner_sum(points, BOTTOM_LEFT)),
        plus(_corner_sum(points, TOP_RIGHT), _corner_sum(points, BOTTOM_RIGHT)),
    )
    up = _unit(cross(forward, leftward))
    return forward, cross(up, forward), up


@kernel
def _mean(field: Floats) -> Vector:
    total = _corner_sum(field, 0)
    for corner in range(1, CORNERS):
        total = plus(total, _corner_sum(field, corner))
    return times(total, 1 / POINTS)


@routine
def observe(rules: Any, state: Any, observation: Floats) -> None:
    rule, eel = rules[0], state[0]
    for corner in range(CORNERS):
        for block in range(BLOCKS):
            span = strut(eel.position, corner, block)
            length = norm(span)
            rate = dot(strut(eel.velocity, corner, block), span) / length
            observation[STRAIN + corner * BLOCKS + block] = (length - _REST) * (STRAIN_GAIN / _REST)
            observation[STRAIN_RATE + corner * BLOCKS + block] = rate * (RATE_GAIN / _REST)
    frame, velocity = _frame(eel.position), _mean(eel.velocity)
    goal = to_goal(rule, eel) if rule.seeking else (1.0, 0.0, 0.0)
    for axis in range(AXES):
        observation[VELOCITY + axis] = dot(velocity, frame[axis]) * VELOCITY_GAIN
        observation[HEADING + axis] = frame[0][axis]
        observation[GOAL + axis] = dot(_unit(goal), frame[axis])
    observation[NEARNESS] = BODY_LENGTH / (BODY_LENGTH + norm(goal)) if rule.seeking else 0.0
    observation[TIME_LEFT] = 1 - eel.steps / rule.horizon
    for i in range(SIZE):
        value = observation[i]
        observation[i] = min(value, LIMIT) if value > -LIMIT else -LIMIT
