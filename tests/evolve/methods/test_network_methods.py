"""What every method that proposes networks must do."""

import json
import random

import cmaes
import gymnasium as gym
import numpy as np
import pytest

from exapt_envs.registry import WORLDS, task_ids
from exapt_evolve import Results, run_study
from exapt_evolve.champions import agent_from_data
from exapt_evolve.storage.checkpoint import pack, unpack
from tests.evolve.methods.drive import build, data, play

SHORT = {"horizon": 20}
VARIANTS = {
    "ctrnn": {"name": "ctrnn"},
    "spatial": {"name": "spatial-ctrnn", "task": "Exapt/EelSwim-v0"},
    "neat": {"name": "neat", "node_add_prob": 0.5, "compatibility_threshold": 1.2},
    "neat-ctrnn": {"name": "neat", "network": "ctrnn"},
    "cma-full": {"name": "cma-es", "hidden": 0},
    "cma-diagonal": {"name": "cma-es", "at_switch": "restart"},
    "ppo": {"name": "ppo", "copies": 2, "n_steps": 16, "batch_size": 16, "n_epochs": 2},
}


@pytest.fixture(params=VARIANTS.values(), ids=VARIANTS)
def make(request):
    if request.param["name"] == "ppo":
        pytest.importorskip("stable_baselines3")
    return lambda **changes: build(**request.param, options=SHORT, **changes)


@pytest.mark.parametrize("switch", [False, True])
def test_a_restored_search_goes_on_identically_and_saving_changes_nothing(make, switch):
    (unsaved, evaluator), (saved, _), (restored, _) = make(), make(), make()
    for method in unsaved, saved:
        play(method, evaluator, 4)
        if switch:
            method.task_switched()
    restored.set_state(unpack(pack(saved.get_state())))
    ends = [data(play(method, evaluator, 3)[0]) for method in (unsaved, saved, restored)]
    assert ends[0] == ends[1] == ends[2]
    assert np.array_equal(unsaved.parents, restored.parents)


def test_the_seed_alone_fixes_the_search_and_global_state_is_untouched(make):
    def outside():
        return random.getstate(), np.random.get_state()[1].tolist(), np.random.get_state()[2]  # noqa: NPY002

    ends = []
    for seed in 0, 0, 1:
        random.random(), np.random.random()  # noqa: NPY002
        before = outside()
        ends.append(data(play(*make(seed=seed), 2)[0]))
        assert outside() == before
    assert ends[0] == ends[1] != ends[2]


def test_after_a_switch_the_same_agents_are_judged_again(make):
    method, evaluator = make()
    before, _ = play(method, evaluator, 2)
    method.task_switched()
    assert data(play(method, evaluator)[0]) == data(before)
    assert method.parents.tolist() == [[index, -1] for index in range(len(before))]
    assert data(play(method, evaluator)[0]) != data(before)


def test_adopted_agents_come_first_and_others_are_refused(make):
    founders, results = play(*make(seed=5), 3)
    method, evaluator = make()
    method.adopt(founders)
    assert evaluator.evaluate(method.ask()).fitness.tolist() == results.fitness.tolist()
    assert data(play(method, evaluator, 3)[0]) != data(founders)
    with pytest.raises(ValueError, match=r"function|Perceptron"):
        make()[0].adopt([lambda observation: 0])


@pytest.mark.parametrize("name", ["ctrnn", "neat", "cma-es"])
def test_telling_out_of_turn_is_refused_and_hopeless_scores_are_survived(name):
    method, evaluator = build(name, options=SHORT)
    _, results = play(method, evaluator)
    with pytest.raises(RuntimeError, match="before ask"):
        method.tell(results)
    method.ask()
    with pytest.raises(ValueError, match="3 results came for 12"):
        method.tell(Results(results.measure, results.outcomes[:3]))
    for fitnesses in [np.nan], [np.nan, 1.7e308, -1.7e308, 0]:
        method.ask()
        results.outcomes[:, 0] = np.resize(fitnesses, 12)
        method.tell(Results(results.measure, results.outcomes))
    assert np.isfinite(play(method, evaluator)[1].fitness).all()


@pytest.mark.parametrize("world", WORLDS)
@pytest.mark.parametrize("name", ["ctrnn", "neat", "cma-es"])
def test_every_world_takes_it_and_a_stored_agent_replays(name, world):
    task = task_ids(world)[0]
    agents, results = play(*build(name, task, SHORT, size=4), 2)
    best = agents[results.best()]
    agent = agent_from_data(best.kind, json.loads(json.dumps(best.to_data(), allow_nan=False)))
    env, over = gym.make(task, **SHORT), False
    observation, _ = env.reset(seed=0)
    while not over:
        observation, _, terminated, truncated, info = env.step(agent.act(observation))
        over = terminated or truncated
    assert info["fitness"] == results.fitness[results.best()]


@pytest.mark.parametrize("name", ["ctrnn", "neat", "cma-es"])
def test_it_learns(name):
    method, evaluator = build(name, size=24)
    first = play(method, evaluator)[1].score
    assert np.median(play(method, evaluator, 15)[1].score) > np.quantile(first, 0.75)


def test_the_direct_ctrnn_solves_cartpole_from_a_study_file(tmp_path):
    folder = run_study("examples/studies/cartpole.toml", tmp_path, runs=1, workers=0, quiet=True)
    assert folder.results()[0]["test_fitness"] >= gym.spec("CartPole-v1").reward_threshold


def test_cma_es_finds_the_bottom_of_a_bowl():
    method, evaluator = build("cma-es", "CartPole-v1", hidden=0)
    _, results = play(method, evaluator)
    for _ in range(150):
        results.outcomes[:, 0] = [-((agent.genes - 3) ** 2).sum() for agent in method.ask()]
        method.tell(Results(results.measure, results.outcomes))
    np.testing.assert_allclose(method.optimiser.mean, 3, atol=1e-3)


def test_a_migrant_is_judged_after_a_switch_and_a_restored_search_goes_on_alike(make):
    migrant = play(*make(seed=5), 2)[0][0]
    (method, evaluator), (restored, _) = make(), make()
    play(method, evaluator)
    results = evaluator.evaluate(method.ask())
    method.take_migrant(0, migrant)
    method.tell(results)
    assert method.parents[0].tolist() == [-1, -1]
    method.task_switched()
    restored.set_state(unpack(pack(method.get_state())))
    for one in method, restored:
        fitness = play(one, evaluator)[1].fitness
        assert fitness[0] == evaluator.evaluate([migrant]).fitness[0]
    assert data(play(method, evaluator, 2)[0]) == data(play(restored, evaluator, 2)[0])


@pytest.mark.parametrize("covariance", ["full", "diagonal"])
def test_a_far_migrant_draws_cma_es_towards_it_without_blowing_up_its_steps(covariance):
    method, evaluator = build("cma-es", "CartPole-v1", hidden=0, covariance=covariance)
    results = evaluator.evaluate(method.ask())
    method.take_migrant(3, method.encoding.network(np.full(method.encoding.size, 1000)))
    results.outcomes[:, 0] = np.arange(12) == 3
    method.tell(Results(results.measure, results.outcomes))
    genes = np.array([agent.genes for agent in method.ask()])
    assert 0.2 < method.optimiser.mean.mean() < 1 and np.abs(genes).max() < 8


def test_cma_es_samples_as_its_library_does():
    method, evaluator = build("cma-es", "CartPole-v1", hidden=1)
    play(method, evaluator, 4)
    samples = []
    for sample in method.optimiser.ask, lambda: cmaes.CMA._sample_solution(method.optimiser):
        method.optimiser.reseed_rng(0)
        samples.append(sample())
    np.testing.assert_allclose(*samples, rtol=1e-12)


def test_a_full_covariance_is_kept_within_memory():
    sizes = {size: build("cma-es", size=size, hidden=4)[0].optimiser for size in (100, 5000)}
    assert isinstance(sizes[100], cmaes.CMA) and isinstance(sizes[5000], cmaes.SepCMA)
    with pytest.raises(ValueError, match="at this population a full covariance is for up to 141"):
        build("cma-es", size=5000, hidden=4, covariance="full")


@pytest.mark.parametrize("variant", ["cma-full", "ppo"])
def test_migrants_move_between_a_studys_niches(variant, tmp_path):
    if variant == "ppo":
        pytest.importorskip("stable_baselines3")
    task = "Exapt/NavigatorApproach-v0"
    arm = {
        "stages": [{"niches": {"x": task, "y": task}, "generations": 3}],
        "routes": [{"source": "x", "to": "y"}, {"source": "y", "to": "x"}],
    }
    study = {"method": VARIANTS[variant], "population": 4, "options": SHORT, "arms": {"a": arm}}
    (row,) = run_study(study | {"pictures": 0}, tmp_path, runs=1, workers=0, quiet=True).results()
    assert row["migrants_x_y"] + row["migrants_y_x"] > 0
