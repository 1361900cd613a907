import math

import numpy as np
import pytest

from exapt_envs.compiled import entry, kernel
from exapt_evolve.programs.growth import sized_tree
from exapt_evolve.programs.interpreter import assemble, interpreter, new_code
from exapt_evolve.programs.pruning import pruned
from tests.evolve.programs import plain
from tests.evolve.programs.plain import EVERYTHING, MEMORY, SHARED, text, tree


@kernel
def _primitive(world, slot, first, second):
    """The compiled twin of `plain.Machine`. Its world is a count and then the acts."""
    if slot == 4:
        return 1.0 * (world[0] > first), False
    if slot > 0:
        world[0] += 1
        world[int(world[0])] = 0.5 if slot == 1 else first if slot == 2 else first - second
    return world[0], slot > 0


_run = interpreter(_primitive)


@entry
def _execute(nodes, registers, world):
    code = new_code(len(nodes))
    stop = assemble(nodes, code, 0, registers, SHARED + 1, SHARED)
    if stop > len(code):
        raise IndexError
    at, pauses = 0, 0
    while at < stop:
        at, paused = _run(code, registers, at, stop, world)
        pauses += paused
    return pauses


@entry
def _pruned(nodes, value_needed):
    return pruned(nodes, value_needed, np.zeros(2))


def execute(nodes, x=0.5, y=-0.25):
    """The value, the memory, and then the acts."""
    registers, world = np.zeros(SHARED + 1 + len(nodes)), np.zeros(1 + len(nodes))
    registers[:2] = x, y
    pauses = _execute(nodes, registers, world)
    assert pauses == world[0]
    return [registers[SHARED], registers[MEMORY], *world[1 : 1 + pauses]]


@pytest.mark.parametrize(
    ("program", "value"),
    [
        ("x", 0.5),
        ("two", 2),
        ("(+ x (* y (- 3 1)))", 0),
        ("(/ x y)", -2),
        ("(/ x 0)", 1),
        ("(badd x 0.75)", 1),
        ("(bsub y 0.9)", -1),
        ("(bdiv y x)", -0.5),
        ("(bdiv x y)", -1),
        ("(bdiv 2e-6 0)", 0.2),
        ("(bdiv 2e-6 -1e-9)", -0.2),
        ("(neg x)", -0.5),
        ("(ssqr -0.5)", -0.25),
        ("(ssqrt y)", -0.5),
        ("(log (neg (exp 3)))", 3),
        ("(log 0)", 0),
        ("(+ (ssqr (sin x)) (ssqr (cos x)))", 1),
        ("(tanh (log 2))", 0.6),
        ("(wave 0.25)", math.cos(-0.25)),
        ("(if y 1 2)", 2),
        ("(if 0 1 2)", 1),
        ("(ifneg y 1 2)", 1),
        ("(ifneg 0 1 2)", 2),
        ("(ifeq two 2 x y)", 0.5),
        ("(do (set 3) m)", 3),
        ("(- m (set 3))", -3),
        ("(+ (ifpast 0 10 20) (do tick (ifpast 0 1 2)))", 21),
    ],
)
def test_worked_values(program, value):
    assert execute(tree(program))[0] == pytest.approx(value)


def test_only_the_branch_taken_acts_and_acts_come_in_order():
    assert execute(tree("(do (if y (push 1) (push 2)) (push2 (push 7) x))"))[2:] == [2, 7, 1.5]


@pytest.mark.parametrize(
    ("program", "value_needed", "kept"),
    [
        ("(+ x (* 2 (- 4 1)))", True, "(+ x 6.0)"),
        ("(if (- 1 2) tick y)", True, "y"),
        ("(if x (sin y) (sin y))", True, "(sin y)"),
        ("(if tick y y)", True, "(if tick y y)"),
        ("(do (sin x) tick)", True, "tick"),
        ("(exp 1000)", True, "(exp 1000.0)"),
        ("(* (sin x) (+ (set (+ x y)) y))", False, "(set (+ x y))"),
        ("(if (sin x) (neg tick) (+ x y))", False, "(if (sin x) tick y)"),
    ],
)
def test_worked_pruning(program, value_needed, kept):
    assert text(_pruned(tree(program), value_needed)) == kept


@pytest.mark.parametrize(
    "names", [EVERYTHING.by_name, ["ERC", "two", "x", "+", "if", "ifeq", "do", "set", "tick"]]
)
def test_random_trees_equal_the_plain_interpreter_pruned_or_not(names):
    inputs = np.random.default_rng(0).uniform(-1, 1, (1500, 2)).tolist()
    trees = plain.outcomes(sized_tree, EVERYTHING.only(names).palette, 80, 5, draws=len(inputs))
    for nodes, (x, y) in zip(trees, inputs, strict=True):
        machine = plain.Machine(x, y)
        expected = [machine.run(plain.nested(nodes)), machine.values["m"], *machine.acts]
        for variant, first in ((nodes, 0), (_pruned(nodes, True), 0), (_pruned(nodes, False), 1)):
            assert (EVERYTHING.checked(variant) == variant).all()
            found = execute(variant, x, y)
            assert np.array_equal(found[first:], expected[first:], equal_nan=True), text(nodes)


def test_the_deepest_tree_prints_and_runs():
    program = "(neg " * 29_999 + "x" + ")" * 29_999
    assert text(tree(program)) == program
    assert execute(_pruned(tree(program), True))[0] == -0.5
