"""Symbolic regression in DEAP at the settings of Table 9.1, evaluated on NumPy columns."""

import copy
import operator
import random

import numpy as np
from deap import algorithms, base, gp, tools

from exapt_envs.spaces import Floats


class _Error(base.Fitness):
    weights = (-1.0,)


class _Individual(gp.PrimitiveTree):
    def __init__(self, content: list[object]) -> None:
        super().__init__(content)
        self.fitness = _Error()


def _constant() -> float:
    return random.uniform(-1, 1)


def _clone(tree: _Individual) -> _Individual:
    twin = _Individual(tree)
    twin.fitness = copy.copy(tree.fitness)
    return twin


def run(inputs: Floats, targets: Floats, generations: int, seed: int) -> None:
    """Evolve 100 trees. Only those that changed are evaluated again."""
    random.seed(seed)
    primitives = gp.PrimitiveSet("main", inputs.shape[1])
    for function in (operator.add, operator.sub, operator.mul):
        primitives.addPrimitive(function, 2)
    primitives.addEphemeralConstant("constant", _constant)
    toolbox = base.Toolbox()
    toolbox.register("clone", _clone)
    toolbox.register("mate", gp.cxOnePointLeafBiased, termpb=0.1)
    toolbox.decorate("mate", gp.staticLimit(operator.attrgetter("height"), 16))
    population = [_Individual(gp.genHalfAndHalf(primitives, 1, 5)) for _ in range(100)]
    with np.errstate(all="ignore"):
        for _ in range(generations):
            for tree in population:
                if not tree.fitness.valid:
                    error = np.abs(gp.compile(tree, primitives)(*inputs.T) - targets).sum()
                    tree.fitness.values = (error if np.isfinite(error) else np.inf,)
            parents = tools.selTournament(population, 99, 7)
            population = tools.selBest(population, 1) + algorithms.varAnd(parents, toolbox, 0.9, 0)
