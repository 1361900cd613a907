"""One control step, for one eel or for many: load the lanes, swim, and settle the accounts."""

import math
from typing import Any

import numpy as np

from exapt_envs.compiled import kernel, routine
from exapt_envs.compiled.vectors import Vector, cross, dot, minus, plus
from exapt_envs.eel.anatomy import AXES, BLOCKS, CORNERS, LAYERS, POINTS, at, shoal_type
from exapt_envs.eel.physics import ZERO, lanes_of, swim
from exapt_envs.eel.state import COLLAPSE_PENALTY, TRAIL, earned
from exapt_envs.spaces import Floats
from exapt_envs.task import RUNNING, TERMINATED

LANES = 16  # the float32s in the widest vector register; the shoal fits a 48 KB cache
_FEW = 5  # so few are quicker one by one
ALONE, SHOAL = shoal_type(1), shoal_type(LANES)
_SHOAL_BYTES, _CACHE_LINE = SHOAL.itemsize, 64


@routine
def _contract(rule: Any, eel: Any, action: Floats) -> None:
    """Set the muscles. The strut at a corner is shared by the faces on either side of it."""
    for block in range(BLOCKS):
        for face in range(CORNERS):
            eel.motors[block, face] = max(action[block * CORNERS + face], ZERO)
    for corner in range(CORNERS):
        for block in range(BLOCKS):
            own, other = eel.motors[block, corner], eel.motors[block, (corner - 1) % CORNERS]
            activation = own + other if rule.summed else max(own, other)
            eel.muscle[corner, block] = rule.muscle * activation


@kernel
def _slot(shoal: Any, layer: int, lane: int) -> np.uint64:
    """Unsigned, so that indexing need not test for a count from the end."""
    return np.uint64(layer * lanes_of(shoal) + lane)


@kernel
def _load(eel: Any, shoal: Any, lane: int) -> None:
    for corner in range(CORNERS):
        for block in range(BLOCKS):
            shoal.muscle[corner, _slot(shoal, block, lane)] = eel.muscle[corner, block]
        for axis in range(AXES):
            for layer in range(LAYERS):
                slot = _slot(shoal, layer, lane)
                shoal.position[axis, corner, slot] = eel.position[axis, corner, layer]
                shoal.velocity[axis, corner, slot] = eel.velocity[axis, corner, layer]


@kernel
def _unload(eel: Any, shoal: Any, lane: int) -> None:
    for corner in range(CORNERS):
        for axis in range(AXES):
            for layer in range(LAYERS):
                slot = _slot(shoal, layer, lane)
                eel.position[axis, corner, layer] = shoal.position[axis, corner, slot]
                eel.velocity[axis, corner, layer] = shoal.velocity[axis, corner, slot]


@kernel
def _strut(shoal: Any, corner: int, front: int) -> Vector:
    back = front + lanes_of(shoal)
    return minus(at(shoal.position, corner, front), at(shoal.position, corner, back))


@kernel
def _is_faulty(points: Floats, corner: int, index: int, strut: Vector) -> bool:
    """Whether a block's corner no longer encloses a positive, finite volume."""
    here = at(points, corner, index)
    after = minus(at(points, (corner + 1) % CORNERS, index), here)
    before = minus(at(points, (corner - 1) % CORNERS, index), here)
    volume = dot(cross(after, before), strut)
    return not ((volume > 0) & (volume < math.inf))


@routine
def _advance(rule: Any, shoal: Any) -> None:
    """Swim, and find each muscle's effort and each block's faults."""
    lanes = lanes_of(shoal)
    for corner in range(CORNERS):
        for i in range(BLOCKS * lanes):
            strut = _strut(shoal, corner, i)
            shoal.squares[corner, i] = dot(strut, strut)
    swim(shoal, rule.substeps, rule.water)
    shoal.faults[:] = 0
    for corner in range(CORNERS):
        for i in range(BLOCKS * lanes):
            strut = _strut(shoal, corner, i)
            # Being stretched, or relaxing, is free.
            shortening = max(shoal.squares[corner, i] - dot(strut, strut), ZERO)
            shoal.effort[corner, i] = shoal.muscle[corner, i] * shortening
            shoal.faults[i] += _is_faulty(shoal.position, corner, i, strut)
            shoal.faults[i] += _is_faulty(shoal.position, corner, i + lanes, strut)


@kernel
def _has_collapsed(shoal: Any, lane: int) -> bool:
    faults = 0
    for block in range(BLOCKS):
        faults += shoal.faults[_slot(shoal, block, lane)]
    return faults > 0


@kernel
def _muscle_work(shoal: Any, lane: int) -> float:
    effort = 0.0
    for corner in range(CORNERS):
        for block in range(BLOCKS):
            effort += shoal.effort[corner, _slot(shoal, block, lane)]
    return effort / 2


@kernel
def _recentre(eel: Any) -> None:
    total = (0.0, 0.0, 0.0)
    for corner in range(CORNERS):
        for layer in range(LAYERS):
            total = plus(total, at(eel.position, corner, layer))
    for axis in range(AXES):
        drift = np.float32(total[axis] / POINTS)
        for corner in range(CORNERS):
            for layer in range(LAYERS):
                eel.position[axis, corner, layer] -= drift
        eel.centre[axis] += drift


@routine
def _settle(rule: Any, eel: Any, shoal: Any, lane: int) -> tuple[float, int]:
    """Account for the step just swum. A collapsed eel keeps its last sound shape."""
    before = earned(rule, eel)
    eel.steps += 1
    eel.collapsed = _has_collapsed(shoal, lane)
    if eel.collapsed:
        eel.velocity.fill(0)
    else:
        eel.energy += _muscle_work(shoal, lane)
        _unload(eel, shoal, lane)
        _recentre(eel)
    for axis in range(AXES):
        eel.trail[eel.steps % TRAIL, axis] = eel.centre[axis]
    if eel.collapsed:
        return -max(before, 0.0) - COLLAPSE_PENALTY, TERMINATED
    return earned(rule, eel) - before, TERMINATED if eel.steps >= rule.horizon else RUNNING


@routine
def step(rules: Any, state: Any, action: Floats) -> tuple[float, int]:
    rule, eel, room = rules[0], state[0], np.zeros(1, ALONE)
    _contract(rule, eel, action)
    _load(eel, room[0], 0)
    _advance(rule, room[0])
    return _settle(rule, eel, room[0], 0)


@kernel
def _aligned_shoal() -> Any:
    """A vector that straddles two cache lines costs two loads."""
    raw = np.zeros(_SHOAL_BYTES + _CACHE_LINE, np.uint8)
    start = -np.int64(raw.ctypes.data) % _CACHE_LINE
    return raw[start : start + _SHOAL_BYTES].view(SHOAL)


@routine
def step_many(
    rules: Any, states: Any, rows: Floats, actions: Floats, rewards: Floats, statuses: Floats
) -> None:
    """Step the eels in `rows`, `LANES` at a time."""
    rule, room = rules[0], _aligned_shoal()
    for start in range(0, len(rows), LANES):
        batch = rows[start : start + LANES]
        if len(batch) <= _FEW:
            for row in batch:
                rewards[row], statuses[row] = step(rules, states[row], actions[row])
            break
        for lane, row in enumerate(batch):
            state = states[row]
            _contract(rule, state[0], actions[row])
            _load(state[0], room[0], lane)
        # Spare lanes swim whatever they hold, and nobody reads them.
        _advance(rule, room[0])
        for lane, row in enumerate(batch):
            rewards[row], statuses[row] = _settle(rule, states[row][0], room[0], lane)
