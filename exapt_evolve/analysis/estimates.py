"""Typical values with 95% intervals, for single samples and for whole curves."""

import warnings
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
import scipy  # which loads `scipy.stats`, slowly, only when it is used

from exapt_envs.spaces import Floats

CONFIDENCE = 0.95
RESAMPLES = 4999
MAGNITUDES = 1000.0  # values this many times apart need a logarithmic axis, and medians
_BATCH_VALUES = 2_000_000


class Estimate(NamedTuple):
    """Numbers, or arrays along a curve. What cannot be estimated is NaN."""

    value: Any
    low: Any = np.nan
    high: Any = np.nan


def finite(values: Any) -> Floats:
    values = np.asarray(values, np.float64)
    return values[np.isfinite(values)]


def spans_magnitudes(values: Any) -> bool:
    """Whether a few of these would swamp a mean."""
    values = finite(values)
    positive = values[values > 0]
    if len(positive) < 2 or values.min() < 0:
        return False
    low, high = np.quantile(positive, [0.02, 0.98], method="nearest")
    return bool(high > MAGNITUDES * low)


def typical(samples: Any, robust: bool = False) -> Estimate:
    """Down the first axis, skipping NaN: the mean with its t interval, or the median.

    A median's interval is the distribution-free one between two order statistics, which needs
    six values.
    """
    samples = np.asarray(samples, np.float64)
    count, tail = np.isfinite(samples).sum(0), (1 - CONFIDENCE) / 2
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):
        if not (robust and len(samples)):
            mean = np.nanmean(samples, 0)
            error = np.nanstd(samples, 0, ddof=1) / np.sqrt(count)
            margin = scipy.special.stdtrit(count - 1, 1 - tail) * error
            return Estimate(mean, mean - margin, mean + margin)
        ordered = np.sort(samples, 0)
        rank = scipy.stats.binom.ppf(tail, count, 0.5).astype(np.int64)
        ends = np.take_along_axis(ordered, np.array([rank - 1, count - rank]) % len(ordered), 0)
        return Estimate(np.nanmedian(samples, 0), *np.where(rank > 0, ends, np.nan))


def difference(first: Estimate, second: Estimate) -> Estimate:
    """Of two independent estimates, adding their margins in quadrature."""
    gap = first.value - second.value
    below = np.hypot(first.value - first.low, second.high - second.value)
    above = np.hypot(first.high - first.value, second.value - second.low)
    return Estimate(gap, gap - below, gap + above)


def bootstrapped(first: Floats, second: Floats, statistic: Callable[..., Any]) -> Estimate:
    """A two-sample statistic with its percentile interval, the same every time it is asked."""
    if min(len(first), len(second)) == 0:
        return Estimate(np.nan)
    value = float(statistic(first, second, axis=-1))
    if min(len(first), len(second)) == 1:
        return Estimate(value)
    with np.errstate(over="ignore"):
        result = scipy.stats.bootstrap(
            (first, second),
            statistic,
            n_resamples=RESAMPLES,
            batch=max(1, _BATCH_VALUES // (len(first) + len(second))),
            confidence_level=CONFIDENCE,
            method="percentile",
            rng=0,
        )
    return Estimate(value, *map(float, result.confidence_interval))


def gain(arm: Any, control: Any, maximise: bool, robust: bool = False) -> Estimate:
    """How much better the arm's mean, or median, is than the control's."""
    centre, sign = np.median if robust else np.mean, 1 if maximise else -1

    def statistic(first: Floats, second: Floats, axis: int) -> Any:
        return sign * (centre(first, axis) - centre(second, axis)) + 0.0  # never -0

    return bootstrapped(finite(arm), finite(control), statistic)
