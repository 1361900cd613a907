"""The regression world's compiled rules. Inputs, targets and predictions are float32."""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from exapt_envs.compiled import kernel, routine, uncounted
from exapt_envs.compiled.rng import Rng, between, reseed, uniform
from exapt_envs.regression.scoring import OVERFLOW, count_hits, fill_outcome, total_error
from exapt_envs.spaces import Floats
from exapt_envs.task import RUNNING, TERMINATED

OPTIONS = np.dtype(
    [
        ("key", np.int64),  # equal for tasks that have the same targets
        ("tolerance", np.float64),
        ("lowest", np.float64),  # of a function's inputs
        ("from_table", np.bool_),
        ("derivative", np.bool_),
        ("scaled", np.bool_),
    ],
    align=True,
)
PROGRESS = np.dtype([("key", np.int64), ("done", np.int64), ("error", np.float64)])
CENTRE, RADIUS = range(2)

_LINEAR_UP_TO = 2.0  # the largest mean error, in radii, that scaled actions can make
_SLOPE_STEP = 1e-6


class Rules(NamedTuple):
    options: NDArray[Any]  # one OPTIONS
    # A function's terms, as in `Target`; or a table, with a row for each input and the target.
    source: Floats
    ranges: Floats  # the CENTRE and RADIUS of each input, and last of the targets


class State(NamedTuple):
    progress: NDArray[Any]  # one PROGRESS
    # A column for each sample. The rows are the inputs, then SOURCE_ROW, TARGET and PREDICTION.
    samples: Floats


SOURCE_ROW, TARGET, PREDICTION = -3, -2, -1
EXTRA_ROWS = 3


@uncounted
def _value(terms: Floats, first_input: float, samples: Floats, index: int) -> float:
    """The function at a sample, with its first input replaced."""
    total = 0.0
    for term in range(len(terms)):
        product = terms[term, 0]
        for variable in range(terms.shape[1] - 1):
            base = samples[variable, index] if variable else first_input
            for _ in range(int(terms[term, 1 + variable])):
                product *= base
        total += product
    return total


@kernel
def _next_in_order(rng: Rng, previous: float, left: int) -> float:
    """The least of `left` uniform draws between `previous` and 1."""
    return 1 - (1 - previous) * math.exp(math.log(1 - uniform(rng)) / left)


@uncounted
def _draw_slopes(rng: Rng, rules: Rules, samples: Floats) -> None:
    count = samples.shape[1]
    left = _next_in_order(rng, rules.options[0].lowest, count + 1)
    height = _value(rules.source, left, samples, 0)
    for index in range(count):
        right = _next_in_order(rng, left, count - index)
        new_height = _value(rules.source, right, samples, 0)
        samples[0, index] = (left + right) / 2
        samples[TARGET, index] = (new_height - height) / max(right - left, 1e-16)
        left, height = right, new_height


@uncounted
def _draw_points(rng: Rng, rules: Rules, samples: Floats) -> None:
    inputs, count = len(samples) - EXTRA_ROWS, samples.shape[1]
    lowest = previous = rules.options[0].lowest
    for index in range(count):
        if inputs == 1:
            samples[0, index] = previous = _next_in_order(rng, previous, count - index)
        else:
            for variable in range(inputs):
                samples[variable, index] = between(rng, lowest, 1.0)
        samples[TARGET, index] = _value(rules.source, samples[0, index], samples, index)


@uncounted
def _draw_rows(rng: Rng, table: Floats, samples: Floats) -> None:
    """Any of the table's rows, without repeats and in their order."""
    rows, count, index = table.shape[1], samples.shape[1], 0
    for row in range(rows):
        if uniform(rng) * (rows - row) < count - index:
            for variable in range(len(table) - 1):
                samples[variable, index] = table[variable, row]
            samples[SOURCE_ROW, index], samples[TARGET, index] = row, table[-1, row]
            index += 1


@routine
def reset(rules: Rules, state: State, seed: int) -> None:
    options, progress, rng = rules.options[0], state.progress[0], np.empty(1, np.uint64)
    reseed(rng, seed)
    progress.key, progress.done, progress.error = options.key, 0, 0.0
    if options.from_table:
        _draw_rows(rng, rules.source, state.samples)
    elif options.derivative:
        _draw_slopes(rng, rules, state.samples)
    else:
        _draw_points(rng, rules, state.samples)


@kernel
def return_for(mean_error: float, radius: float) -> float:
    """Minus the mean error in radii, growing only logarithmically where that is absurd."""
    error = mean_error / radius
    if error > _LINEAR_UP_TO:
        error = _LINEAR_UP_TO * (1 + math.log(error / _LINEAR_UP_TO))
    return -error


@uncounted
def step(rules: Rules, state: State, action: Floats) -> tuple[float, int]:
    progress, samples = state.progress[0], state.samples
    index, count, radius = progress.done, samples.shape[1], rules.ranges[-1, RADIUS]
    scaled = rules.ranges[-1, CENTRE] + radius * action[0]
    samples[PREDICTION, index] = scaled if rules.options[0].scaled else action[0]
    before = return_for(progress.error / count, radius)
    progress.done += 1
    if progress.done == count:
        progress.error = total_error(samples[PREDICTION], samples[TARGET], count)
    else:
        error = abs(samples[PREDICTION, index] - samples[TARGET, index])
        progress.error = min(OVERFLOW, progress.error + error)
    reward = return_for(progress.error / count, radius) - before
    return reward, TERMINATED if progress.done == count else RUNNING


@uncounted
def observe(rules: Rules, state: State, observation: Floats) -> None:
    samples, done, scaled = state.samples, state.progress[0].done, rules.options[0].scaled
    inputs, count = len(samples) - EXTRA_ROWS, samples.shape[1]
    for variable in range(inputs):
        value = samples[variable, min(done, count - 1)]
        share = (value - rules.ranges[variable, CENTRE]) / rules.ranges[variable, RADIUS]
        observation[variable] = min(1.0, max(-1.0, share)) if scaled else value
    if scaled:
        observation[inputs] = 1 - done / count


@routine
def _own_targets(rules: Rules, state: State) -> Floats:
    """This task's targets for samples that another task drew."""
    options, source, samples = rules.options[0], rules.source, state.samples
    targets = np.empty(state.progress[0].done, np.float32)
    for index in range(len(targets)):
        x, row = np.float64(samples[0, index]), int(samples[SOURCE_ROW, index])
        if options.from_table:
            if row >= source.shape[1] or np.float32(source[0, row]) != x:
                raise ValueError("a task with data can judge only an episode on the same rows")
            targets[index] = source[-1, row]
        elif source.shape[1] - 1 != len(samples) - EXTRA_ROWS:
            raise ValueError("a function can judge only an episode with as many inputs as it has")
        elif options.derivative:
            rise = _value(source, x + _SLOPE_STEP, samples, index)
            rise -= _value(source, x - _SLOPE_STEP, samples, index)
            targets[index] = rise / (2 * _SLOPE_STEP)
        else:
            targets[index] = _value(source, x, samples, index)
    return targets


@kernel
def judge(rules: Rules, state: State, outcome: Floats) -> None:
    options, progress = rules.options[0], state.progress[0]
    predictions = state.samples[PREDICTION]
    targets = state.samples[TARGET] if progress.key == options.key else _own_targets(rules, state)
    hits = count_hits(predictions, targets, progress.done, options.tolerance)
    fill_outcome(outcome, total_error(predictions, targets, progress.done), hits, progress.done)
