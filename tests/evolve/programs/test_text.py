import re

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from exapt_evolve.programs.growth import sized_tree
from exapt_evolve.programs.text import parse, to_text
from tests.evolve.programs import plain
from tests.evolve.programs.plain import EVERYTHING, text, tree


def test_trees_parse_back_exactly_at_any_width():
    for nodes in plain.outcomes(sized_tree, EVERYTHING.palette, 80, 5, draws=100):
        for width in (None, 1, 50):
            assert (tree(to_text(nodes, EVERYTHING, width)) == nodes).all()


def test_what_does_not_fit_is_indented():
    nodes = tree("(if x (+ x (* y 0.5)) y)")
    assert to_text(nodes, EVERYTHING, 20) == "(if\n  x\n  (+ x (* y 0.5))\n  y)"


def test_text_as_people_type_it():
    assert text(tree("\ufeff; a title\r\n\r\n( SIN\t(+ X +.5E1) ) ; why \r\n")) == "(sin (+ x 5.0))"
    assert text(tree("(do (tick) tick)")) == "(do tick tick)"


@pytest.mark.parametrize(
    ("program", "message"),
    [
        ("", "has 0 tree(s), and needs 1"),
        ("(+ x\n  (sine y))", "line 2, column 4: unknown primitive 'sine'; did you mean 'sin'?"),
        ("(+ x)", "column 5: + takes 2 argument(s), not 1"),
        ("(+ x (neg y)", "column 1: this '(' is never closed"),
        ("x)", "column 2: this ')' closes nothing"),
        ("x y", "column 3: the program should end after 1 tree"),
        ("(neg sin)", "sin is a function"),
        ("(()", "a function's name must follow"),
        ("1e999", "too large"),
        ("ERC", "write a number"),
        pytest.param("(neg " * 10**6, "at most 30,000 nodes", id="huge"),
        (None, "must be text"),
    ],
)
def test_mistakes_are_placed(program, message):
    with pytest.raises(ValueError, match=re.escape(message)):
        tree(program)


def test_a_set_without_constants_refuses_numbers():
    with pytest.raises(ValueError, match="has no numbers"):
        parse("(neg 3)", EVERYTHING.only(["x", "neg"]))


@settings(derandomize=True, deadline=None, max_examples=200)
@given(
    st.lists(st.sampled_from(["(", ")", "(neg", "(+", "x", "0.5", "nan", ";", "\n"]), max_size=9)
)
def test_any_text_is_a_tree_or_is_refused(words):
    try:
        nodes = tree(" ".join(words))
    except ValueError:
        return
    assert plain.size(plain.nested(nodes)) == len(nodes)


def test_damaged_nodes_are_mended_or_refused():
    sound, random, refused = tree("(if x (+ m 0.5) (wave y))"), np.random.default_rng(0), 0
    for _ in range(500):
        damaged = sound.view(np.uint8).copy()
        damaged[random.integers(len(damaged))] = random.integers(256)
        try:
            nodes = EVERYTHING.checked(damaged.view(sound.dtype))
        except ValueError:
            refused += 1
        else:
            assert (tree(text(nodes)) == nodes).all()
    assert refused > 50
    for cut in (sound[:0], sound[:-1], sound[1:]):
        with pytest.raises(ValueError, match="whole tree"):
            EVERYTHING.checked(cut)
