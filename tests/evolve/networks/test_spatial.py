import itertools
from collections import Counter

import numpy as np
import pytest

from benchmarks.peers import eel_numpy
from exapt_envs.compiled.rng import new_rng
from exapt_envs.task import FITNESS, VIABLE
from exapt_evolve import Evaluator, Results, Setup
from exapt_evolve.methods.selection import COPY, CROSS, TWIN
from exapt_evolve.networks.spatial import SIGMA, VALUE, SpatialCTRNN, layout, symmetry_of
from exapt_evolve.networks.spatial_search import SpatialEncoding, SpatialGA

MOTORS = [(0, 0, 0.175), (0, -0.175, 0), (0, 0, -0.175), (0, 0.175, 0)]


def eels(count, seed=0):
    return SpatialEncoding().random(count, new_rng(seed))


def plain_weight(eel, sender, receiver):
    (from_block, i), (to_block, j) = divmod(sender, 10), divmod(receiver, 10)
    places = [*zip(eel["x"], eel["y"], eel["z"], strict=True), *MOTORS]
    if from_block == to_block and i != j and min(i, j) < 6:
        distance, reach = np.linalg.norm(np.subtract(places[i], places[j])), int(max(i, j) >= 6)
    elif to_block == from_block + 1 and i == j < 6:
        distance, reach = 0.8, 2
    else:
        return 0
    return (
        (distance <= eel["reach"][reach]) * min(2 / distance, 20) * (1 - 2 * eel["inhibitory"][i])
    )


def test_the_genome_is_the_papers():
    assert Counter(layout(6).is_bit.tolist()) == {False: 41, True: 14}
    configurations = Counter(map(symmetry_of, itertools.product([0, 1], repeat=4)))
    assert configurations == {
        "none": 1,
        "single": 4,
        "adjacent": 4,
        "bilateral": 2,
        "three": 4,
        "radial": 1,
    }
    assert symmetry_of([0, 1, 0, 1]) == "bilateral"


def test_places_decide_the_weights():
    for eel in eels(12):
        expected = [[plain_weight(eel, i, j) for j in range(80)] for i in range(80)]
        np.testing.assert_allclose(eel.wiring.weights, expected, rtol=1e-6)
        assert eel.wiring.kick.tolist() == [1, 1] + [0] * 78
        motors = [10 * b + 6 + f if eel.enabled[f] else -1 for b in range(8) for f in range(4)]
        assert eel.wiring.motors.tolist() == motors


def test_neurons_in_one_place_have_the_strongest_link():
    genes = eels(1)[0].genes.copy()
    genes[VALUE, :18] = 0
    assert abs(SpatialCTRNN(genes).wiring.weights[0, 1]) == 20


def test_whole_episodes_match_numpy():
    population = eels(36)
    ours = Evaluator("Exapt/EelSwim-v0", {"horizon": 40}).evaluate(population).fitness
    theirs = eel_numpy.evaluate([eel.wiring for eel in population], 40)
    moved = np.abs(ours) > 0.002
    assert moved.sum() >= 8
    assert np.median(np.abs(theirs[moved] / ours[moved] - 1)) < 1e-3  # some networks are chaotic


@pytest.mark.parametrize("muscle", [25, 120])
def test_an_eels_result_does_not_depend_on_its_company_or_its_door(muscle):
    population, options = eels(39), {"horizon": 60, "muscle": muscle}
    evaluator = Evaluator("Exapt/EelSwim-v0", options)
    together = evaluator.evaluate(population)
    collapsed = together.fitness == -10_000
    assert collapsed.any() == (muscle > 25) and not collapsed.all()
    threaded = Evaluator("Exapt/EelSwim-v0", options, threads=2).evaluate(population[::-1])
    assert np.array_equal(together.outcomes, threaded.outcomes[::-1])
    stepwise = evaluator.evaluate([eel.act for eel in population])
    assert np.array_equal(together.outcomes, stepwise.outcomes)


def test_mutation_has_the_papers_rates_and_keeps_genes_in_range():
    encoding, generator, (_, low, high, is_bit) = (
        SpatialEncoding(),
        np.random.default_rng(0),
        layout(6),
    )
    genes = encoding.random_genes(20_000, generator)
    mutants = genes.copy()
    encoding.mutate(mutants, generator)
    changed = mutants != genes
    assert changed[:, VALUE].mean(axis=0) == pytest.approx(0.02, abs=0.004)
    assert np.array_equal(changed[:, SIGMA], changed[:, VALUE] & ~is_bit)
    assert ((low <= mutants[:, VALUE]) & (mutants[:, VALUE] <= high)).all()
    assert (mutants[:, SIGMA] <= high - low).all() and set(mutants[:, VALUE, is_bit].flat) == {0, 1}
    growth = np.log(mutants[:, SIGMA, :18] / genes[:, SIGMA, :18])[changed[:, SIGMA, :18]]
    assert growth.std() == pytest.approx((1 / 12 + 1 / (2 * 6**0.5)) ** 0.5, rel=0.03)


def test_a_crossover_exchanges_a_fifth_of_the_genes_with_their_sigmas():
    parents = [SpatialCTRNN(eel.genes * [[1], [scale]]) for scale, eel in enumerate(eels(2), 1)]
    plan = np.tile([[CROSS, 0, 1], [TWIN, 1, 0]], (200, 1))
    children = np.array(
        [eel.genes for eel in SpatialEncoding(mutation=0).breed(parents, plan, new_rng(0))]
    )
    assert (children[::2] + children[1::2] == parents[0].genes + parents[1].genes).all()
    swapped = (children[::2] != parents[0].genes)[..., :41]
    assert np.array_equal(swapped[:, VALUE], swapped[:, SIGMA])
    assert swapped.mean() == pytest.approx(0.2, abs=0.015)


def test_selection_keeps_six_and_lets_the_fitter_win_nine_matches_in_ten():
    arena = Evaluator("Exapt/EelSwim-v0").arenas[0]
    method = SpatialGA(Setup(*arena.spaces, 0, 4000, arena.task))
    first, outcomes = method.ask(), arena.task.new_outcomes(4000)
    outcomes[:, FITNESS], outcomes[:, VIABLE] = np.arange(4000), 1
    method.tell(Results(arena.measure, outcomes))
    assert method.ask()[:6] == first[:-7:-1] and (method._plan[6:, 0] != COPY).all()
    assert method.parents[6:, 0].mean() / 4000 == pytest.approx(0.9 * 2 / 3 + 0.1 / 3, abs=0.012)


def test_a_knockout_removes_a_neuron_from_every_block():
    eel = next(eel for eel in eels(20) if eel.enabled.all())
    parts = dict(eel.parts())
    assert len(parts) == 10
    assert not parts["interneuron 2"].wiring.weights[2::10].any()
    assert not parts["left motor"].act(np.zeros(75, np.float32))[3::4].any()


def test_other_worlds_and_damaged_genes_are_refused():
    with pytest.raises(ValueError, match="use 'ctrnn'"):
        SpatialGA(Setup(*Evaluator("CartPole-v1").arenas[0].spaces, 0))
    data = eels(1)[0].to_data()
    for damage in {"interneurons": 7}, {"interneurons": 10**9}, {"genes": np.full((2, 55), 99)}:
        with pytest.raises(ValueError, match="not a sound spatial CTRNN"):
            SpatialCTRNN.from_data(data | damage)
