import re

import gymnasium as gym
import numpy as np
import pytest

from exapt_envs.regression.picture import _Axis
from exapt_envs.regression.rules import TARGET
from exapt_envs.regression.tasks import Regression
from exapt_envs.task import FITNESS

ID = "Exapt/Regression-v0"
PUBLISHED = {
    "f1": lambda x: 28 * x**2 * (x - 0.8) * (x - 0.9) - 0.4,
    "f2": lambda x: (x - 0.05) * (x - 0.7) * (x - 0.8) * (x - 0.9),
    "f3": lambda x: 600 * (x - 0.05) * (x - 0.1) * (x - 0.3) * (x - 0.5) * (x - 0.99),
    "f4": lambda x: 10 * x**2 - 11 * x + 1.8,
    "f5": lambda x: (
        1e5
        * (x * (x + 0.3) * (x - 0.05) * (x - 0.1) * (x - 0.2))
        * ((x - 0.5) * (x - 0.8) * (x - 0.9) * (x - 0.95) * (x - 1.3))
    ),
    "two-terms": lambda x, y, z: 2.4 * x**2 * z + 1.1 * x * y,
    "three-terms": lambda x, y, z: 2.4 * x**2 * z + 1.1 * x * y + 0.7 * y * z,
    "four-terms": lambda x, y, z: 2.4 * x**2 * z + 1.1 * x * y + 0.7 * y * z - x * y * z,
}
LINE = {"x": [0, 1, 2, 3], "y": [10, 12, 14, 16]}


def samples(seed=0, **options):
    """The inputs and the targets of an episode."""
    task = Regression.parse(options)
    state = task.new_state()
    task.reset(state, seed)
    return state.samples[: len(task.input_names)].astype(float), state.samples[TARGET]


def play(policy, seed=0, **options):
    env = gym.make(ID, **options)
    (observation, info), rewards = env.reset(seed=seed), []
    while not info:
        assert env.observation_space.contains(observation)
        observation, reward, terminated, _, info = env.step([policy(*observation.tolist())])
        rewards.append(reward)
    assert terminated
    return env.unwrapped, rewards, info


@pytest.mark.parametrize("target", PUBLISHED)
def test_the_published_formula_is_a_perfect_fit(target):
    _, rewards, info = play(PUBLISHED[target], target=target, units="raw")
    assert info["hits"] == len(rewards) == (100 if "terms" in target else 40)
    assert info["fitness"] == pytest.approx(1, abs=1e-5)


def test_points_are_uniform_sorted_and_new_for_each_seed():
    draws = np.array([samples(seed)[0][0] for seed in range(300)])
    assert (np.diff(draws) >= 0).all() and len(np.unique(draws)) > 11_900
    assert draws.mean(axis=0) == pytest.approx(np.arange(1, 41) / 41, abs=0.015)
    triples = samples(target="two-terms", horizon=5000)[0]
    assert np.quantile(triples, [0, 0.25, 1]) == pytest.approx([-1, -0.5, 1], abs=0.03)


def test_the_derivative_is_the_slopes_between_the_same_points():
    (x,), _ = samples(7, target="f1")
    (midpoints,), slopes = samples(7, target="f1", derivative=True)
    assert midpoints == pytest.approx((x[1:] + x[:-1]) / 2, abs=1e-6)
    assert slopes == pytest.approx(np.diff(PUBLISHED["f1"](x)) / np.diff(x), abs=1e-4)


def test_the_derivative_of_data_sorts_it_and_averages_repeats():
    (midpoints,), slopes = samples(data=([3, 0, 1, 1], [0, 1, 3, 5]), derivative=True)
    assert (midpoints.tolist(), slopes.tolist()) == ([0.5, 2], [3, -2])


def test_a_worked_episode():
    _, rewards, info = play(lambda x: 12.005, data=LINE, units="raw")
    assert info == pytest.approx({"fitness": 1 / 9, "hits": 1, "mean_error": 2})
    assert rewards == pytest.approx(-np.array([2.005, 0.005, 1.995, 3.995]) / 4 / 3.3, abs=1e-6)


def test_scaled_units_span_the_data():
    seen = []
    _, _, info = play(lambda x, left: seen.append((x, left)) or x / 1.1, data=LINE)
    assert np.allclose(seen, [(-1, 1), (-1 / 3, 0.75), (1 / 3, 0.5), (1, 0.25)])
    assert info["hits"] == 4


@pytest.mark.parametrize("count", [40, 1000])
def test_rewards_add_up_and_fall_with_the_fitness_even_to_overflow(count):
    returns, targets = [], samples(horizon=count)[1].astype(float)
    for prediction in (0, 3, 1e6, 1e30, 1e38):
        env, rewards, info = play(lambda x, p=prediction: p, units="raw", horizon=count)
        assert sum(rewards) == pytest.approx(env.task.episode_return(env.task.judge(env.state)))
        expected = 1 / (1 + np.abs(targets - prediction).sum()) if prediction < 1e38 else 0
        assert info["fitness"] == pytest.approx(expected, rel=1e-6, abs=0)
        returns.append(sum(rewards))
    assert returns == sorted(returns, reverse=True) and returns[-1] > -200


def test_another_task_judges_by_its_own_targets():
    env, _, info = play(PUBLISHED["four-terms"], target="two-terms", units="raw")
    assert info["fitness"] < 0.1
    assert Regression(target="four-terms").judge(env.state)[FITNESS] > 0.9999
    env, _, _ = play(lambda x: 20 * x - 11, target="f1", units="raw")
    assert Regression(target="f4", derivative=True).judge(env.state)[FITNESS] > 0.9999


def test_data_judges_only_its_own_rows():
    x = np.arange(20.0)
    options = {"data": {"x": x, "double": 2 * x, "triple": 3 * x}, "inputs": ["x"], "holdout": 0.5}
    env, _, _ = play(lambda x: 2 * x, units="raw", **options)
    assert Regression(**options, target="double").judge(env.state)[FITNESS] == 1
    for other in {"rows": "testing"}, {"derivative": True}:
        with pytest.raises(ValueError, match="on the same rows"):
            Regression(**options, **other).judge(env.state)


def test_held_out_rows_are_never_trained_on():
    options = {"data": (np.arange(50), np.arange(50)), "holdout": 0.2}
    held = set(samples(**options, **Regression(**options).held_out_options)[1])
    batches = [samples(seed, **options, horizon=8)[1].tolist() for seed in range(100)]
    assert len(held) == 10 and set().union(*batches) == set(range(50)) - held
    assert all(len(set(batch)) == 8 for batch in batches)
    assert Regression(data=LINE).held_out_options is None


@pytest.mark.parametrize(
    "options",
    [
        {"data": (np.array([[1, 2], [3, 4], [5, 6]]), [7, 8, 9])},
        {"data": [[[1, 2], [3, 4], [5, 6]], [[7], [8], [9]]]},
        {"data": np.array([[1, 2, 7], [3, 4, 8], [5, 6, 9]])},
        {"data": np.genfromtxt(["a,b,c", "1,2,7", "3,4,8", "5,6,9"], delimiter=",", names=True)},
        {"data": {"c": [7, 8, 9], "a": [1, 3, 5], "b": [2, 4, 6]}, "target": "C"},
        {
            "data": {"c": [7, 8, 9], "id": list("pqr"), "b": [2, 4, 6], "a": [1, 3, 5]},
            "inputs": ["a", "b"],
            "target": "c",
        },
    ],
)
def test_forms_of_data(options):
    inputs, targets = samples(**Regression(**options).given_options())
    assert (inputs.tolist(), targets.tolist()) == ([[1, 3, 5], [2, 4, 6]], [7, 8, 9])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"target": "f6"}, "unknown target 'f6'"),
        ({"target": "two-terms", "derivative": True}, "needs one input, not 3"),
        ({"holdout": 0.2}, "only to your own data"),
        ({"data": LINE, "rows": "testing"}, "leaves none"),
        ({"data": LINE, "target": "z"}, "unknown column 'z'"),
        ({"data": LINE, "target": "x", "inputs": ["x"]}, "appears twice"),
        ({"data": ([1, 2, 3], [1, 2])}, "'y' has 2 values, but 'x' has 3"),
        ({"data": ([1, 2], [1, np.nan])}, "row 1 (from 0), column 'y': the value is missing"),
        ({"data": {"a": [1, "b"], "c": [1, 2]}}, "row 1 (from 0), column 'a': 'b' is not a number"),
        ({"data": np.ma.masked_equal([[1, 2], [3, -99]], -99)}, "'y': the value is missing"),
        ({"data": ([1, 1e31], [1, 2])}, "too large"),
        ({"data": ([], [])}, "no rows"),
        ({"data": {"y": [1]}}, "at least two columns"),
        ({"data": [[1, 2], [3], [4, 5]]}, "different lengths"),
        ({"data": np.broadcast_to(0.0, (10**7, 2))}, "1,000,000 rows"),
        ({"data": 3}, "give a file's path"),
        ({"data": "absent.csv"}, "cannot read absent.csv"),
    ],
)
def test_mistakes_are_named(options, message):
    with pytest.raises(ValueError, match=re.escape(message)):
        Regression.parse(options)


def test_a_data_frames_missing_value_is_named():
    pandas = pytest.importorskip("pandas")
    frame = pandas.DataFrame({"flag": pandas.array([True, None]), "y": [1, 2]})
    with pytest.raises(ValueError, match="column 'flag': the value is missing"):
        Regression.parse({"data": frame})


@pytest.mark.parametrize(
    ("low", "high", "labels"),
    [
        (-0.5, 0.7, "-0.4 -0.2 0 0.2 0.4 0.6"),
        (999_999.9, 1_000_000.7, "1000000 1000000.2 1000000.4 1000000.6"),
        (-1e30, 2.1e30, "-1e+30 -5e+29 0 5e+29 1e+30 1.5e+30 2e+30"),
    ],
)
def test_ticks_are_round_and_distinct(low, high, labels):
    places, texts = zip(*_Axis(low, high * (1 + 1e-8), 100).ticks(), strict=True)
    assert " ".join(texts) == labels
    assert places[1] == pytest.approx(100 * (float(texts[1]) - low) / (high - low), rel=0.02)


def test_a_picture_puts_a_hit_where_it_belongs():
    env, _, _ = play(
        lambda x: 16 if x == 3 else 13, data=LINE, units="raw", render_mode="rgb_array"
    )
    rows, columns = np.nonzero((env.render()[60:] == (38, 150, 98)).all(axis=2))
    # The chart is 520 by 314 from (96, 378), with margins of 5% across and 15% up.
    assert columns.mean() == pytest.approx(96 + 520 * 1.05 / 1.1, abs=1)
    assert 60 + rows.mean() == pytest.approx(378 - 314 * 1.15 / 1.3, abs=1)


@pytest.mark.parametrize(
    "options", [{"target": "two-terms"}, {"data": {"$\\x": [1], "温度$": [2]}}]
)
def test_pictures_show_the_predictions(options):
    env, _, _ = play(lambda *_: 0.0, render_mode="rgb_array", **options)
    finished = env.render()
    env.reset(seed=0)
    assert finished.shape == (432, 640, 3) and (finished != env.render())[80:].any()
