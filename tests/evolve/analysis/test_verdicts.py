"""The statistics, against SciPy, worked values and simulations with a known truth."""

import numpy as np
import pytest
from scipy import stats

from exapt_evolve.analysis.curves import Arrivals, band, sampled
from exapt_evolve.analysis.estimates import Estimate, difference, gain, spans_magnitudes, typical
from exapt_evolve.analysis.verdicts import Contest, decide, holm, seeds_needed, superiority

NAN = np.nan


def test_holm_against_a_worked_example():
    corrected = holm(np.array([0.04, NAN, 0.01, 0.03, 0.005, 0.9]))
    np.testing.assert_allclose(corrected, [0.09, NAN, 0.04, 0.09, 0.025, 0.9])


@pytest.mark.parametrize(
    ("shift", "maximise", "word"),
    [(2, True, "helped"), (2, False, "hurt"), (-2, True, "hurt"), (-2, False, "helped")],
)
def test_the_verdict_follows_the_measures_direction(shift, maximise, word):
    arm, control = np.random.default_rng(0).normal([[shift], [0]], 1, (2, 20))
    assert decide([Contest(arm, control, maximise)])[0].word == word
    advantage = gain(arm, control, maximise)
    assert advantage.low < (2 if word == "helped" else -2) < advantage.high


def test_the_chance_of_winning_counts_ties_as_half():
    assert superiority(Contest([1, 2, 3], [2, 2, 0, 9])).value == pytest.approx((1 + 2 + 3) / 12)


@pytest.mark.parametrize(("arms", "draw"), [(1, "normal"), (4, "normal"), (4, "poisson")])
def test_identical_arms_are_told_apart_no_more_often_than_the_level(arms, draw):
    trials, claims = 600, 0
    for control, *others in getattr(np.random.default_rng(1), draw)(size=(trials, arms + 1, 12)):
        verdicts = decide([Contest(arm, control) for arm in others])
        claims += any(verdict.word != "undecided" for verdict in verdicts)
    assert claims > 0
    assert stats.binomtest(claims, trials, 0.05, alternative="greater").pvalue > 0.05


def test_the_seeds_asked_for_settle_it_four_times_in_five():
    ideal = stats.norm.ppf((np.arange(15) + 0.5) / 15)
    seeds = int(seeds_needed(ideal + 0.5, ideal))
    arm, control = np.random.default_rng(2).normal(size=(2, 2000, seeds))
    power = (stats.mannwhitneyu(arm + 0.5, control, axis=1).pvalue < 0.05).mean()
    assert 0.72 < power < 0.88


def test_too_little_data_is_undecided():
    one, none, same = decide([Contest([2], [1]), Contest([NAN], [1, 2]), Contest([1, 1], [1, 1])])
    assert {one.word, none.word, same.word} == {"undecided"}
    assert np.isnan([one.seeds, none.p]).all()
    assert (same.p, same.seeds) == (1, np.inf)


@pytest.mark.parametrize("count", [6, 7, 20, 51])
def test_intervals_equal_scipys(count):
    values = np.random.default_rng(count).exponential(size=count)
    padded = np.append(values, NAN)
    assert typical(padded)[1:] == pytest.approx(stats.ttest_1samp(values, 0).confidence_interval())
    expected = stats.quantile_test(values).confidence_interval()
    assert typical(padded, robust=True) == pytest.approx((np.median(values), *expected))


def test_five_values_give_a_median_no_interval():
    np.testing.assert_array_equal(typical([1, 2, 3, 4, 9], robust=True), [3, NAN, NAN])


def test_a_difference_adds_margins_in_quadrature():
    first, second = Estimate(10, 7, 13), Estimate(2, -2, 6)
    assert difference(first, second) == (8, 3, 13)


def test_only_widely_spread_sizes_call_for_medians():
    assert spans_magnitudes([0, 1, 50, 1e6])
    assert not spans_magnitudes([0, 1, 50, 300])
    assert not spans_magnitudes([-5, 1, 50, 1e6])


def test_a_run_that_ends_early_keeps_its_last_value():
    short = {"generation": np.array([0.0, 2]), "outcome": np.array([0.0, 4])}
    late = {"generation": np.array([0.0, 1, 2, 4]), "outcome": np.array([NAN, NAN, 1, 3])}
    samples = sampled([short, late, late], "outcome", np.arange(6.0))
    np.testing.assert_array_equal(samples[:2], [[0, 2, 4, 4, 4, NAN], [NAN, NAN, 1, 2, 3, NAN]])
    np.testing.assert_allclose(band(samples, False).value, [NAN, NAN, 2, 8 / 3, 10 / 3, NAN])


def test_runs_that_never_arrive_count():
    times = np.array([10.0, 20, 30, 100, 100])
    assert Arrivals(times, times < 100).median == 30
    assert np.isnan(Arrivals(times, times < 30).median)
    assert Arrivals(times, times < 100).share_by_time()[1] == pytest.approx([0, 0.2, 0.4, 0.6, 0.6])
