"""Learning curves across runs: their bands, leads, and times to a threshold."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import stats

from exapt_envs.spaces import Floats
from exapt_evolve.analysis.arms import Arm, History
from exapt_evolve.analysis.estimates import Estimate, difference, spans_magnitudes, typical

POINTS = 300  # along a curve


class Curve(NamedTuple):
    places: Floats
    band: Estimate


def grid(histories: Sequence[History], axis: str = "generation") -> Floats:
    """The places that were logged, or evenly spaced ones if those are too many."""
    places = np.unique(np.concatenate([history[axis] for history in histories]))
    return places if len(places) <= 2 * POINTS else np.linspace(places[0], places[-1], POINTS)


def sampled(
    histories: Sequence[History], column: str, places: Floats, axis: str = "generation"
) -> Floats:
    """Shape (runs, places): straight between logged values. A run that ends early keeps its last.

    NaN before a run starts, while the column is empty, and after every run has ended.
    """
    samples = np.full((len(histories), len(places)), np.nan)
    for row, history in zip(samples, histories, strict=True):
        if column in history:
            # Held-out tests are sparse, while any other gap means that there was no value.
            tests = column.startswith("test_")
            known = np.isfinite(history[column]) if tests else slice(None)
            logged = history[axis][known]
            if len(logged):
                row[:] = np.interp(places, logged, history[column][known], left=np.nan)
    samples[:, places > max(history[axis][-1] for history in histories)] = np.nan
    return samples


def band(samples: Floats, robust: bool) -> Estimate:
    """Only where half the runs have a value: the first few to arrive are not typical."""
    enough = 2 * np.isfinite(samples).sum(0) >= len(samples)
    return Estimate(*(np.where(enough, part, np.nan) for part in typical(samples, robust)))


def curve(
    histories: Sequence[History], column: str, robust: bool, axis: str = "generation"
) -> Curve:
    if column.startswith("test_"):
        histories = [_tests_only(history, column) for history in histories]
    places = grid(histories, axis)
    samples = sampled(histories, column, places, axis)
    value, low, high = band(samples, robust)
    return Curve(places, Estimate(value, low if (samples < 0).any() else low.clip(0), high))


def needs_medians(histories: Sequence[History], column: str) -> bool:
    return spans_magnitudes(np.concatenate([history[column] for history in histories]))


def _tests_only(history: History, column: str) -> History:
    rows = np.isfinite(history[column])
    rows[-1] = True
    return {name: values[rows] for name, values in history.items()}


def lead(arm: Arm, control: Arm, robust: bool) -> Curve:
    """How much better than the control the arm is in each generation, on the outcome's measure."""
    places = grid(arm.histories())
    mine, theirs = (band(sampled(a.histories(), "outcome", places), robust) for a in (arm, control))
    return Curve(places, difference(mine, theirs) if arm.maximise else difference(theirs, mine))


def peak(curve: Curve) -> tuple[float, Estimate] | None:
    """Where a curve is highest, and its value there."""
    if np.isnan(curve.band.value).all():
        return None
    index = np.nanargmax(curve.band.value)
    return float(curve.places[index]), Estimate(*(float(part[index]) for part in curve.band))


class Arrivals(NamedTuple):
    """When each run first reached a threshold, or ended without doing so."""

    times: Floats
    reached: Floats

    def share_by_time(self) -> tuple[Floats, Floats]:
        """The Kaplan-Meier estimate, as the corners of a staircase."""
        cdf = stats.ecdf(self._censored()).cdf
        return np.append(0, cdf.quantiles), np.append(0, cdf.probabilities)

    @property
    def median(self) -> float:
        """NaN if fewer than half of the runs arrive."""
        times, shares = self.share_by_time()
        return float(times[shares >= 0.5 - 1e-9][0]) if shares[-1] >= 0.5 - 1e-9 else np.nan

    def p_against(self, other: "Arrivals") -> float:
        """The log-rank test's."""
        if not (self.reached.any() or other.reached.any()):
            return np.nan
        with np.errstate(all="ignore"):
            return float(stats.logrank(self._censored(), other._censored()).pvalue)

    def _censored(self) -> stats.CensoredData:
        return stats.CensoredData.right_censored(self.times, ~self.reached)


def arrivals(arm: Arm, threshold: float, axis: str = "generation") -> Arrivals:
    times, reached = [], []
    for history in arm.histories():
        there = history["outcome"] >= threshold if arm.maximise else history["outcome"] <= threshold
        times.append(history[axis][there.argmax() if there.any() else -1])
        reached.append(there.any())
    return Arrivals(np.array(times), np.array(reached))
