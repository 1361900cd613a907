"""Making and breeding whole populations. `join` fills in the operators that the settings choose."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from exapt_envs.compiled import kernel
from exapt_envs.compiled.rng import Rng, below, uniform
from exapt_envs.spaces import Floats
from exapt_evolve.methods.selection import (
    CROSS,
    FIRST,
    MUTATE,
    OPERATION,
    SECOND,
    TWIN,
    Plan,
    require_sound,
)
from exapt_evolve.programs.growth import shrink
from exapt_evolve.programs.tree import (
    Palette,
    Tree,
    after,
    copy_nodes,
    graft_into,
    koza_point,
    new_nodes,
    resized,
    signed,
    subtree,
)

Starts = NDArray[np.int64]

# Placeholders.
initialise: Any = None
cross: Any = None
mutate: Any = None


@kernel
def _with_room(nodes: Tree, used: int, more: int) -> Tree:
    return nodes if used + more <= len(nodes) else resized(nodes, used, 2 * (used + more))


def random_programs(
    rng: Rng, terminals: Tree, functions: Tree, recipes: NDArray[Any], retries: int, starts: Starts
) -> Tree:
    """The nodes of a program for each of `starts` but the last, which are filled in."""
    recipe, palette = recipes[0], Palette(terminals, functions)
    nodes, end = new_nodes(len(starts)), 0
    digests = np.zeros(len(starts), np.uint64)
    for row in range(len(starts) - 1):
        starts[row] = end
        for _ in range(retries + 1):
            end, digests[row] = starts[row], 0
            for index in range(recipe.trees):
                tree = initialise(rng, palette, recipe)
                while len(tree) > recipe.max_size or tree[0].depth > recipe.max_depth:
                    tree = shrink(rng, tree)
                nodes = _with_room(nodes, end, len(tree))
                end = copy_nodes(nodes, end, tree, 0, len(tree))
                digests[row] += tree[0].content * np.uint64(2 * index + 1)
            if retries == 0 or not _repeats(digests, row):
                break
    starts[len(starts) - 1] = end
    return nodes[:end]


@kernel
def _repeats(digests: NDArray[np.uint64], row: int) -> bool:
    found = False
    for earlier in range(row):
        found |= digests[earlier] == digests[row]
    return found


@kernel
def _root_of(nodes: Tree, start: int, index: int) -> int:
    for _ in range(index):
        start = after(nodes, start)
    return start


@kernel
def _draw(rng: Rng, shares: Floats) -> int:
    draw, index = uniform(rng), 0
    while draw >= shares[index]:
        index += 1
    return index


def breed_programs(
    rng: Rng,
    terminals: Tree,
    functions: Tree,
    recipes: NDArray[Any],
    plan: Plan,
    nodes: Tree,
    starts: Starts,
    new_starts: Starts,
) -> Tree:
    """The nodes of the plan's children. Each differs from its first parent in one tree at most."""
    require_sound(plan, len(starts) - 1)
    recipe, palette = recipes[0], Palette(terminals, functions)
    children, end = new_nodes(2 * len(nodes) + recipe.max_size), 0
    index = point = cut = 0
    by_koza = False
    for row in range(len(plan)):
        operation, first, second = plan[row, OPERATION], plan[row, FIRST], plan[row, SECOND]
        if operation != TWIN:
            index = below(rng, recipe.trees) if recipe.trees > 1 else 0
            by_koza = operation == CROSS and uniform(rng) < recipe.koza_share
        root = _root_of(nodes, starts[first], index)
        size, rest = nodes[root].size, after(nodes, root)
        most = starts[first + 1] - starts[first] + recipe.max_size
        if end + most > len(children):
            children = resized(children, end, 2 * (end + most))
        new_starts[row] = end
        at = end = copy_nodes(children, end, nodes, starts[first], root - starts[first])
        if operation == CROSS or operation == TWIN:
            mate = _root_of(nodes, starts[second], index)
            if not by_koza:
                choice = _draw(rng, recipe.crossover_shares)
                tree = cross(choice, rng, subtree(nodes, root), subtree(nodes, mate), recipe)
                end = copy_nodes(children, at, tree, 0, len(tree))
            else:
                if operation == CROSS:
                    point, cut = koza_point(rng, nodes, root), koza_point(rng, nodes, mate)
                else:
                    point, cut = cut, point
                if signed(size) - nodes[point].size + nodes[cut].size <= recipe.max_size:
                    end = graft_into(children, at, nodes, root, point, nodes, cut)
        elif operation == MUTATE:
            choice = _draw(rng, recipe.mutation_shares)
            tree = mutate(choice, rng, subtree(nodes, root), palette, recipe)
            end = copy_nodes(children, at, tree, 0, len(tree))
        if end == at or children[at].depth > recipe.max_depth:
            end = copy_nodes(children, at, nodes, root, size)
        end = copy_nodes(children, end, nodes, rest, starts[first + 1] - rest)
    new_starts[len(plan)] = end
    return children[:end]
