"""Tightened instructions against a plain interpreter, on trees that repeat themselves."""

import random

import numpy as np
import pytest

from exapt_envs.navigator.senses import OBSERVATIONS
from exapt_evolve.programs.agents import Program
from exapt_evolve.programs.navigator import NavigatorLanguage
from exapt_evolve.programs.navigator_primitives import PRIMITIVES, SENSORS, SLOTS
from exapt_evolve.programs.navigator_tightening import tighten
from exapt_evolve.programs.navigator_watching import Watched
from tests.evolve.programs import plain

LANGUAGE = NavigatorLanguage()
STORES = {"SS": "S", "SV": "V", "SW": "switch"}
MEANINGS = {"+": "badd", "-": "bsub", "*": "*", "/": "bdiv"}
MEANINGS |= {"SQR": "ssqr", "SQRT": "ssqrt", "NEG": "neg"}
LEAVES = ["S", "V", "S", "V", "TDR", "DDR", "0", "-0.0", "1", "0.5", "-0.25"]
FUNCTIONS = [*STORES, *MEANINGS, "SS", "SV", "IF", "IF", "IF", "NEG"]


def run(node, values, visited, point=0):
    """The value of a nested tree. Each node reached adds its place to `visited`."""
    name, *children = node
    visited.add(point)

    def argument(index):
        place = point + 1 + sum(map(plain.size, children[:index]))
        return run(children[index], values, visited, place)

    if name == "IF":
        return argument(2 if argument(0) < 0 else 1)
    if name in STORES:
        values[STORES[name]] = argument(0)
        return values[STORES[name]]
    if children:
        return plain.CALCULATIONS[MEANINGS[name]](*map(argument, range(len(children))))
    return values[name] if name in values else float(name)


def repetitive_text(rng):
    """Each function takes its arguments from what has been built so far."""
    built = rng.sample(LEAVES, 4)
    for _ in range(rng.randint(2, 14)):
        name = rng.choice(FUNCTIONS)
        choices = [text for text in built + built[-2:] * 3 if len(text) < 150]
        built.append(f"({name} {' '.join(rng.choices(choices, k=PRIMITIVES.find(name).arity))})")
    return f"(+ {built[-2]} ({rng.choice(['SS', 'SV'])} {built[-1]}))"


def lengths(program):
    """How many instructions it has, before and after."""
    code, registers = LANGUAGE.assembled(program.nodes, SLOTS, prune=False)
    return len(code), tighten(code, registers)


def test_tightened_programs_act_and_branch_as_the_plain_interpreter_does():
    rng, numbers, saved = random.Random(0), np.random.default_rng(0), np.zeros(2)
    for _ in range(1500):
        whole = Program.parse(repetitive_text(rng), LANGUAGE)
        program = rng.choice([whole, whole.pruned()])
        tree, visited = plain.nested(program.nodes, PRIMITIVES), set()
        observations = numbers.uniform(-1.3, 1.3, (4, len(OBSERVATIONS))).clip(-1, 1)
        observations *= numbers.random(observations.shape) > 0.15
        watched = Watched(program, len(observations))
        for seen in observations.astype(np.float32):
            values = dict(zip(SENSORS, seen.tolist(), strict=False), switch=0.0)
            run(tree, values, visited)
            expected = values["S"], values["V"], np.float32(values["switch"]) > 0.5
            assert np.array_equal(watched.act(seen), np.float32(expected)), program.text()
        skipped = set()
        for point in np.flatnonzero(watched.unused()).tolist():
            skipped.update(range(point, point + int(program.nodes["size"][point])))
        assert skipped == set(range(program.size)) - visited, program.text()
        saved += lengths(program)
    assert saved[1] < 0.6 * saved[0]


@pytest.mark.parametrize(
    ("text", "before", "after"),
    [
        ("(SS (* (+ TDR DDR) (+ TDR DDR)))", 4, 3),  # the sum is shared
        ("(SS (NEG (NEG (+ TDR 0))))", 4, 1),
        ("(+ (SS TDR) (SV S))", 4, 2),  # the value is passed on without being read back
        ("(SV (+ (SS TDR) (SS DDR)))", 4, 3),  # the first store is never read
        ("(+ (IF TDR (SS 1) (SV 1)) (SV S))", 7, 4),  # after the IF, S must be read
    ],
)
def test_worked_savings(text, before, after):
    assert lengths(Program.parse(text, LANGUAGE)) == (before, after)
