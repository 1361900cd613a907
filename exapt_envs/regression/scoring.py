"""The measure of a column of predictions, shared by episodes and by shortcuts."""

import numpy as np

from exapt_envs.compiled import routine, uncounted
from exapt_envs.spaces import Floats
from exapt_envs.task import COMPONENTS, FITNESS, STEPS, VIABLE

COMPONENT_NAMES = ("hits", "mean_error")
HITS, MEAN_ERROR = COMPONENTS, COMPONENTS + 1

LARGEST_PREDICTION = float(np.float32(1e38))
OVERFLOW = float(np.float32(1e37))  # a total error of this or more, or NaN, has fitness 0

_LANES = 128


@routine
def _sum_in_lanes(predictions: Floats, targets: Floats, blocks: int) -> float:
    """Add errors in an order that is fixed, and yet suits vector instructions."""
    lanes = np.zeros(_LANES)
    for block in range(blocks):
        for lane in range(_LANES):
            index = np.uint64(block * _LANES + lane)
            lanes[lane] += abs(predictions[index] - targets[index])
    total = 0.0
    for lane in range(_LANES):
        total += lanes[lane]
    return total


@uncounted
def total_error(predictions: Floats, targets: Floats, count: int) -> float:
    """The sum of the first `count` absolute errors, in single precision as published."""
    blocks = count // _LANES
    total = _sum_in_lanes(predictions, targets, blocks) if blocks else 0.0
    for index in range(np.uint64(blocks * _LANES), np.uint64(count)):
        total += abs(predictions[index] - targets[index])
    return np.float64(np.float32(total)) if total < OVERFLOW else OVERFLOW


@uncounted
def count_hits(predictions: Floats, targets: Floats, count: int, tolerance: float) -> int:
    hits, limit = np.int32(0), np.float32(tolerance)
    for index in range(np.uint64(count)):
        hits = np.int32(hits + (abs(predictions[index] - targets[index]) <= limit))
    return int(hits)


@uncounted
def fill_outcome(outcome: Floats, error: float, hits: int, count: int) -> None:
    outcome[FITNESS] = 1 / (1 + error) if error < OVERFLOW else 0.0
    outcome[STEPS], outcome[VIABLE] = count, 1
    outcome[HITS], outcome[MEAN_ERROR] = hits, error / max(1, count)
