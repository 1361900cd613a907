"""The operators by name, and the settings as compiled code reads them."""

import functools
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from exapt_envs.compiled import kernel
from exapt_evolve.programs import crossover, growth, mutation
from exapt_evolve.programs.settings import GPSettings
from exapt_evolve.programs.tree import Tree

RECIPE = np.dtype(
    [
        ("trees", np.int64),
        ("max_size", np.int64),
        ("max_depth", np.int64),
        ("shallowest", np.int64),
        ("deepest", np.int64),
        ("initial_size", np.int64),
        ("sizing_rounds", np.int64),
        ("mutation_depth", np.int64),
        ("mutation_size", np.int64),
        ("point_rate", np.float64),
        ("koza_share", np.float64),  # of the crossovers
        # Running totals of the shares of the other operators in use.
        ("crossover_shares", np.float64, 8),
        ("mutation_shares", np.float64, 8),
    ]
)

Operator = Callable[..., Tree]

INITIALISERS: dict[str, Operator] = {
    "ramped": lambda rng, palette, recipe: growth.ramped_tree(
        rng, palette, recipe.shallowest, recipe.deepest, recipe.max_size
    ),
    "sized": lambda rng, palette, recipe: growth.sized_tree(
        rng, palette, recipe.initial_size, recipe.sizing_rounds
    ),
    "stepwise": lambda rng, palette, recipe: growth.stepwise_tree(
        rng, palette, recipe.initial_size
    ),
}
# Koza's crossover is not here: it is written straight into the new population, and has twins.
CROSSOVERS: dict[str, Operator] = {
    "uniform": lambda rng, tree, mate, recipe: crossover.uniform_crossover(
        rng, tree, mate, recipe.max_size
    ),
    "descending": lambda rng, tree, mate, recipe: crossover.descending_crossover(
        rng, tree, mate, recipe.max_size
    ),
    "lockstep": lambda rng, tree, mate, recipe: crossover.lockstep_crossover(
        rng, tree, mate, recipe.max_size
    ),
}
MUTATIONS: dict[str, Operator] = {
    "koza": lambda rng, tree, palette, recipe: mutation.koza_mutation(
        rng, tree, palette, recipe.max_size, recipe.mutation_depth
    ),
    "subtree": lambda rng, tree, palette, recipe: mutation.subtree_mutation(
        rng, tree, palette, recipe.max_size, recipe.mutation_size, recipe.sizing_rounds
    ),
    "raise": lambda rng, tree, palette, recipe: mutation.raise_node(rng, tree),
    "lower": lambda rng, tree, palette, recipe: mutation.lower_node(
        rng, tree, palette, recipe.max_size
    ),
    "shrink": lambda rng, tree, palette, recipe: growth.shrink(rng, tree),
    "grow": lambda rng, tree, palette, recipe: growth.grow(rng, tree, palette),
    "point": lambda rng, tree, palette, recipe: mutation.point_mutation(
        rng, tree, palette, recipe.max_size, recipe.point_rate
    ),
    "gradual": lambda rng, tree, palette, recipe: mutation.gradual_mutation(
        rng, tree, palette, recipe.max_size, recipe.point_rate
    ),
}


def new_recipe(settings: GPSettings, trees: int) -> NDArray[Any]:
    """A RECIPE of one element."""
    recipe = np.zeros(1, RECIPE)
    for name in set(RECIPE.names or ()) & GPSettings.model_fields.keys():
        recipe[name] = getattr(settings, name)
    recipe["trees"] = trees
    recipe["shallowest"], recipe["deepest"] = np.minimum(
        settings.initial_depths, settings.max_depth
    )
    recipe["koza_share"] = settings.crossovers.get("koza", 0) / sum(settings.crossovers.values())
    for field, table, weights in (
        ("crossover_shares", CROSSOVERS, settings.crossovers),
        ("mutation_shares", MUTATIONS, settings.mutations),
    ):
        totals = np.cumsum(list(in_use(table, weights).values()))
        recipe[field][0, : len(totals)] = totals / totals[-1:]
    return recipe


def in_use(table: Mapping[str, Operator], weights: Mapping[Any, float]) -> dict[str, float]:
    return {name: weights[name] for name in table if weights.get(name)}


@functools.cache
def compiled(operator: Operator) -> Operator:
    return kernel(operator)


@functools.cache
def one_of(*operators: Operator) -> Operator:
    """A kernel that applies the operator at an index, so that only those in use are compiled."""
    if not operators:
        return kernel(lambda index, rng, tree, other, recipe: tree)
    first, rest = compiled(operators[0]), one_of(*operators[1:])

    @kernel
    def apply(index: int, rng: Any, tree: Tree, other: Any, recipe: Any) -> Tree:
        if index == 0:
            return first(rng, tree, other, recipe)
        return rest(index - 1, rng, tree, other, recipe)

    return apply
