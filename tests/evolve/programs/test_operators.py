from collections import Counter

import numpy as np
import pytest

from exapt_evolve.programs import crossover, growth, mutation
from tests.evolve.programs import plain
from tests.evolve.programs.plain import EVERYTHING, outcomes, text, tree

ALL = EVERYTHING.palette


def palette(names):
    return EVERYTHING.only(names.split()).palette


def shares(function, *arguments, draws=3000):
    counts = Counter(map(text, outcomes(function, *arguments, draws=draws)))
    return pytest.approx({key: count / draws for key, count in counts.items()}, abs=0.03)


def test_growing_and_shrinking():
    assert shares(growth.grow, tree("(- x y)"), palette("m neg")) == {
        "(- (neg m) y)": 1 / 2,
        "(- x (neg m))": 1 / 2,
    }
    assert shares(growth.shrink, tree("(- (+ x y) m)")) == dict.fromkeys(
        ["(- x m)", "(- y m)", "m"], 1 / 3
    )


def test_raising_and_lowering():
    assert shares(mutation.raise_node, tree("(- (neg x) y)")) == dict.fromkeys(
        ["(neg x)", "(- x y)", "y"], 1 / 3
    )
    assert shares(mutation.lower_node, tree("(neg x)"), palette("m +"), 4) == dict.fromkeys(
        ["(+ (neg x) m)", "(+ m (neg x))", "(neg (+ x m))", "(neg (+ m x))"], 1 / 4
    )


def test_subtree_crossovers_differ_in_what_they_do_when_nothing_fits():
    first, second = tree("m"), tree("(+ x (- y two))")
    assert shares(crossover.uniform_crossover, first, second, 1) == dict.fromkeys(
        ["x", "y", "two"], 1 / 3
    )
    assert shares(crossover.descending_crossover, first, second, 1) == {
        "x": 1 / 5 + 1 / 10,
        "y": 1 / 5 + 1 / 10 + 1 / 20,
        "two": 1 / 5 + 1 / 10 + 1 / 20,
    }


def test_lockstep_crossover_keeps_what_is_shared():
    first, second = tree("(+ (neg 0.5) (* x y))"), tree("(+ (neg 0.25) (- x (neg y)))")
    children = [f"(+ (neg {a}) {b})" for a in (0.5, 0.25) for b in ("(* x y)", "(- x (neg y))")]
    assert shares(crossover.lockstep_crossover, first, second, 7) == dict.fromkeys(children, 1 / 4)
    assert shares(crossover.lockstep_crossover, first, second, 6) == dict.fromkeys(
        children[::2], 1 / 2
    )


def test_point_mutation_drops_and_borrows_children():
    assert shares(mutation.point_mutation, tree("(+ x y)"), palette("m neg"), 9, 1.0) == {
        "(neg m)": 1
    }
    children = set(
        map(text, outcomes(mutation.point_mutation, tree("(neg x)"), palette("m +"), 9, 0.3))
    )
    assert {"(neg x)", "(neg m)", "(+ x x)", "(+ x (neg x))", "(+ (neg x) x)"} <= children


def test_jiggling_takes_the_nearest_of_three():
    # The least of three uniform draws has the mean 1/4.
    values = outcomes(mutation.jiggle_real, 0.0, 0.0, 1.0, draws=4000)
    assert np.mean(values) == pytest.approx(0.25, abs=0.01)


def test_mutating_at_rate_zero_changes_nothing():
    assert shares(mutation.gradual_mutation, tree("(+ x 0.5)"), ALL, 9, 0.0) == {"(+ x 0.5)": 1}


def test_initialisers_reach_the_sizes_and_depths_asked_for():
    binary = palette("x y + *")
    assert {len(t) for t in outcomes(growth.koza_tree, binary, 4, True, 99)} == {15}
    grown = outcomes(growth.koza_tree, binary, 4, False, 99)
    assert {plain.depth(plain.nested(t)) for t in grown} == {1, 2, 3, 4}
    sizes = Counter(map(len, outcomes(growth.sized_tree, palette("x neg"), 5, 5, draws=2000)))
    assert sizes == pytest.approx(dict.fromkeys(range(1, 6), 400), abs=60)
    assert set(map(len, outcomes(growth.stepwise_tree, ALL, 10))) == set(range(1, 11))


OPERATORS = {
    crossover.uniform_crossover: lambda a, b, limit: (a, b, limit),
    crossover.descending_crossover: lambda a, b, limit: (a, b, limit),
    crossover.lockstep_crossover: lambda a, b, limit: (a, b, limit),
    mutation.koza_mutation: lambda a, b, limit: (a, ALL, limit, 5),
    mutation.subtree_mutation: lambda a, b, limit: (a, ALL, limit, 1000, 5),
    mutation.raise_node: lambda a, b, limit: (a,),
    mutation.lower_node: lambda a, b, limit: (a, ALL, limit),
    mutation.point_mutation: lambda a, b, limit: (a, ALL, limit, 1.0),
    mutation.gradual_mutation: lambda a, b, limit: (a, ALL, limit, 0.3),
    growth.shrink: lambda a, b, limit: (a,),
}


@pytest.mark.parametrize("operator", OPERATORS, ids=lambda operator: operator.__name__)
@pytest.mark.parametrize("limit", [1, 6, 60])
def test_every_child_is_a_sound_tree_within_the_limit(operator, limit):
    parents = outcomes(growth.sized_tree, palette("ERC x + if neg"), limit, 5, draws=120)
    for seed, (first, second) in enumerate(zip(parents[::2], parents[1::2], strict=True)):
        before = first.tobytes(), second.tobytes()
        for child in outcomes(
            operator, *OPERATORS[operator](first, second, limit), draws=3, seed=seed
        ):
            shape = plain.nested(child)
            assert (child[0]["size"], child[0]["depth"]) == (plain.size(shape), plain.depth(shape))
            assert len(child) <= limit
            assert (EVERYTHING.checked(child) == child).all()
        assert (first.tobytes(), second.tobytes()) == before
