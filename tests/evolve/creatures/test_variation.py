import numpy as np
import pytest

from exapt_evolve.creatures.genes import ANGLE, MAX_TREE_SIZE, Genome
from exapt_evolve.creatures.growth import grow
from exapt_evolve.creatures.restructuring import copy_type, grow_stub, split_type
from exapt_evolve.creatures.storage import GenomeData, genome_to_data
from tests.evolve.creatures.plain import (
    all_trees,
    branch,
    control,
    form,
    random_genomes,
    variation,
    words,
)


def stored_and_checked(genome):
    return GenomeData.parse(genome_to_data(genome)).checked()


def uniform_genome(text, creature_text="0", **shape):
    part = control(**dict.fromkeys(("output", "state", "angle", "torque"), text))
    whole = control(2, output=creature_text, state=creature_text)
    return Genome((form(**shape),) * 10, (part,) * 10, whole)


def test_a_copy_keeps_its_self_loops():
    forms, controls = [form(), form(), form(branch(2), branch(0), colour=5)], [0, 1, 2]
    copy_type(forms, controls, 2, 1)
    assert forms[1] == form(branch(1), branch(0), colour=5)
    assert controls == [0, 2, 2]


def test_a_split_halves_a_segment_and_leaves_the_rest_in_place():
    forms = [form(branch(1, (0, 1, 0))), form(branch(2, (1, 0, 1)), length=6.0), form(), form()]
    controls = [control(), control(angle="CSENSOR", torque="AXIS", rate=3.0), control(), control()]
    before = grow(tuple(forms)).body
    split_type(forms, controls, 1, 3)
    after, kinds = grow(tuple(forms))
    assert kinds == (0, 1, 3, 2)
    assert after.sizes[1:3].tolist() == [[1, 1, 3]] * 2
    np.testing.assert_allclose(after.centres[1:3].mean(axis=0), before.centres[1], atol=1e-12)
    np.testing.assert_allclose(after.centres[3], before.centres[2], atol=1e-12)
    assert controls[3] == control(angle="0", torque="AXIS", rate=3.0)
    assert words(controls[1].trees[ANGLE]) == ["CSENSOR"]


def test_a_stub_adds_one_segment():
    forms = [form(branch(0, (1, 0, 0), mirror=True, enabled=False)), form(branch(1))]
    grow_stub(forms, 0, 0, 1)
    assert grow(tuple(forms)).kinds == (0, 1)


def test_random_genomes_have_the_published_distributions():
    genomes = random_genomes(200)
    edges = np.log([one.shape[:3] for genome in genomes for one in genome.forms]) - np.log(0.4)
    assert edges.mean() / np.log(25) == pytest.approx(2 / 3, abs=0.01)  # the larger of two
    enabled = [[b.enabled for one in genome.forms for b in one.branches] for genome in genomes]
    assert np.mean(enabled) == pytest.approx(0.5, abs=0.05)
    assert np.mean(enabled, axis=1).std() == pytest.approx(0.24, abs=0.03)  # one bushiness each
    sizes = [len(words(tree)) for genome in genomes[:50] for tree in all_trees(genome)]
    assert np.mean(sizes) == pytest.approx(5.5, abs=0.5)


@pytest.mark.parametrize("types", [1, 2, 5])
def test_heavy_variation_keeps_every_gene_legal(types):
    operators = variation(segment_types=types, body_mutation=0.2, control_mutation=0.1)
    first, second = random_genomes(2, segment_types=types)
    for _ in range(25):
        first, second = operators.mutate(second), operators.cross(first, second)
        assert stored_and_checked(first) == first
        assert stored_and_checked(second) == second


def test_each_rate_reaches_only_its_own_genes():
    genome = random_genomes(1)[0]
    assert variation(body_mutation=0, control_mutation=0).mutate(genome) == genome
    mutant = variation(body_mutation=0, control_mutation=0.5).mutate(genome)
    assert mutant.forms == genome.forms
    assert mutant.controls != genome.controls
    mutant = variation(body_mutation=0.5, control_mutation=0).mutate(genome)
    assert mutant.forms != genome.forms
    assert mutant.creature == genome.creature


def test_a_body_gene_mutates_at_its_rate_and_by_one_step():
    operators = variation(segment_types=1, body_mutation=0.05, control_mutation=0)
    genome = Genome((form(branch(0, twist=100), colour=9),), (control(),), control(2))
    mutants = [operators.mutate(genome) for _ in range(2000)]
    kept = [mutant.forms[0] for mutant in mutants if mutant.controls == genome.controls]
    assert len(kept) / len(mutants) == pytest.approx(0.95, abs=0.015)  # the rest were randomised
    twists = np.array([one.branches[0].twist for one in kept])
    assert set(twists) == {99, 100, 101}
    assert np.mean(twists != 100) == pytest.approx(0.05, abs=0.015)
    assert {one.shape.colour for one in kept} == {8, 9}


def test_crossover_takes_each_form_and_oscillator_whole_from_either_parent():
    first, second = random_genomes(2)
    operators, from_first = variation(), []
    for _ in range(40):
        child = operators.cross(first, second)
        for kind in range(10):
            genes = [(g.forms[kind], g.controls[kind].oscillator) for g in (child, first, second)]
            assert genes[0] in genes[1:]
            from_first.append(genes[0] == genes[1])
    assert np.mean(from_first) == pytest.approx(0.5, abs=0.07)


def test_random_tree_crossover_mixes_jobs_but_never_levels():
    first = uniform_genome("0")
    second = first._replace(controls=(control(angle="AXIS"),) * 10)

    def jobs_with_axis(rate):
        child = variation(random_tree_crossover=rate, special_tree_crossover=0).cross(first, second)
        assert child.creature == first.creature
        trees = [tree for one in child.controls for tree in enumerate(one.trees)]
        return {job for job, tree in trees if words(tree) == ["AXIS"]}

    assert jobs_with_axis(0) == {ANGLE}
    assert len(jobs_with_axis(1)) > 2


def test_only_regular_crossover_changes_a_genome_crossed_with_itself():
    genome = random_genomes(1)[0]
    for special, changed in (0, True), (1, False):
        operators = variation(random_tree_crossover=0, special_tree_crossover=special)
        assert (operators.cross(genome, genome) != genome) == changed


def test_no_operator_passes_the_node_limit():
    chain = "(NEG " * 997
    left, right = (
        uniform_genome(f"(BADD {sides})")
        for sides in (f"{chain}AXIS{')' * 997} AXIS", f"AXIS {chain}AXIS{')' * 997}")
    )
    operators = variation(body_mutation=0, control_mutation=0.005)
    for child in operators.cross(left, right), operators.mutate(left):
        assert MAX_TREE_SIZE // 2 < max(len(words(t)) for t in all_trees(child)) <= MAX_TREE_SIZE


def test_evolution_uses_only_the_chosen_nodes():
    chosen = {"creature_nodes": ["GSTATE", "NEG"], "segment_nodes": ["AXIS", "CAVG", "IF"]}
    operators = variation(**chosen, control_mutation=0.3, body_mutation=0, random_tree_crossover=1)
    genome = operators.mutate(operators.cross(*random_genomes(2, **chosen)))
    used = [
        {word for tree in trees for word in words(tree)}
        for trees in (all_trees(genome)[:-2], genome.creature.trees)
    ]
    assert used[0] == set(chosen["segment_nodes"])
    assert used[1] <= set(chosen["creature_nodes"])
