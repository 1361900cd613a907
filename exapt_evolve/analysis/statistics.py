"""The statistics that compare arms."""

import math
from typing import Any

import numpy as np

CONFIDENCE = 0.95


def mean_interval(values: Any) -> tuple[float, float]:
    """The mean and the half-width of its t interval, which is NaN for a single value."""
    from scipy.special import stdtrit  # the t quantile, without the slow import of scipy.stats

    mean = float(np.mean(values))
    if len(values) < 2:
        return mean, math.nan
    spread = float(np.std(values, ddof=1)) / math.sqrt(len(values))
    return mean, float(stdtrit(len(values) - 1, (1 + CONFIDENCE) / 2)) * spread


def mann_whitney(arm: Any, control: Any) -> float:
    """The two-sided p value."""
    from scipy import stats

    if len({*arm, *control}) == 1:
        return 1.0
    return float(stats.mannwhitneyu(arm, control, alternative="two-sided").pvalue)
