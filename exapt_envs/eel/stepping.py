"""One control step, for one eel or for many: load the lanes, swim, and settle the accounts."""

import math
from typing import Any

import numpy as np

from exapt_envs.compiled import kernel, routine
from exapt_envs.eel.anatomy import AXES, BLOCKS, CORNERS, LAYERS, POINTS, shoal_type
from exapt_envs.eel.physics import ZERO, lanes_of, swim
from exapt_envs.eel.state import COLLAPSE_PENALTY, TRAIL, earned, strut
from exapt_envs.eel.vectors import at, cross, dot, minus
from exapt_envs.spaces import Floats
from exapt_envs.task import RUNNING, TERMINATED

LANES = 16  # the float32s in the widest vector register; the shoal just fits a first-level cache
_FEW = 4  # so few are quicker one by one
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
def _to_lane(values: Floats, field: Floats, lane: int, lanes: int) -> None:
    own, shared = values.reshape(-1), field.reshape(-1)
    for i in range(values.size):
        shared[np.uint64(i * lanes + lane)] = own[i]


@kernel
def _from_lane(values: Floats, field: Floats, lane: int, lanes: int) -> None:
    own, shared = values.reshape(-1), field.reshape(-1)
    for i in range(values.size):
        own[i] = shared[np.uint64(i * lanes + lane)]


@kernel
def _load(eel: Any, shoal: Any, lane: int) -> None:
    _to_lane(eel.muscle, shoal.muscle, lane, lanes_of(shoal))
    _to_lane(eel.position, shoal.position, lane, lanes_of(shoal))
    _to_lane(eel.velocity, shoal.velocity, lane, lanes_of(shoal))


@kernel
def _unload(eel: Any, shoal: Any, lane: int) -> None:
    _from_lane(eel.previous, eel.position, 0, 1)
    _from_lane(eel.position, shoal.position, lane, lanes_of(shoal))
    _from_lane(eel.velocity, shoal.velocity, lane, lanes_of(shoal))


@kernel
def _is_sound(points: Floats) -> bool:
    """Whether each corner of each block still encloses a positive, finite volume."""
    faults = 0
    for corner in range(CORNERS):
        after, before = (corner + 1) % CORNERS, (corner - 1) % CORNERS
        for end in range(2):
            for block in range(BLOCKS):
                layer = block + end
                here = at(points, corner, layer)
                normal = cross(
                    minus(at(points, after, layer), here), minus(at(points, before, layer), here)
                )
                volume = dot(normal, strut(points, corner, block))
                faults += not ((volume > 0) & (volume < math.inf))
    return faults == 0


@kernel
def _muscle_work(eel: Any) -> float:
    """The work done by the muscles that shortened. Being stretched, or relaxing, is free."""
    work = 0.0
    for corner in range(CORNERS):
        for block in range(BLOCKS):
            before, after = strut(eel.previous, corner, block), strut(eel.position, corner, block)
            work += eel.muscle[corner, block] * max(dot(before, before) - dot(after, after), ZERO)
    return work / 2


@kernel
def _recentre(eel: Any) -> None:
    for axis in range(AXES):
        total = 0.0
        for corner in range(CORNERS):
            for layer in range(LAYERS):
                total += eel.position[axis, corner, layer]
        drift = np.float32(total / POINTS)
        for corner in range(CORNERS):
            for layer in range(LAYERS):
                eel.position[axis, corner, layer] -= drift
        eel.centre[axis] += drift


@routine
def _settle(rule: Any, eel: Any) -> tuple[float, int]:
    """Account for the step just swum. A collapsed eel keeps its last sound shape."""
    before = earned(rule, eel)
    eel.steps += 1
    eel.collapsed = not _is_sound(eel.position)
    if eel.collapsed:
        _from_lane(eel.position, eel.previous, 0, 1)
        eel.velocity.fill(0)
    else:
        eel.energy += _muscle_work(eel)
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
    swim(room[0], rule.substeps, rule.water)
    _unload(eel, room[0], 0)
    return _settle(rule, eel)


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
            _contract(rule, states[row][0], actions[row])
            _load(states[row][0], room[0], lane)
        # Spare lanes swim whatever they hold, and nobody reads them.
        swim(room[0], rule.substeps, rule.water)
        for lane, row in enumerate(batch):
            _unload(states[row][0], room[0], lane)
            rewards[row], statuses[row] = _settle(rule, states[row][0])
