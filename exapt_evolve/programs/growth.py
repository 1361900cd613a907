"""Making random trees, and growing and shrinking them a step at a time."""

import numpy as np

from exapt_envs.compiled import kernel, routine
from exapt_envs.compiled.rng import Rng, below
from exapt_evolve.programs.operations import MAX_ARITY
from exapt_evolve.programs.tree import (
    Palette,
    Tree,
    copy_nodes,
    draw_node,
    graft,
    new_nodes,
    parent,
    random_leaf,
    resized,
    subtree,
    summarised,
)


@routine
def random_terminal(rng: Rng, palette: Palette) -> Tree:
    leaf = new_nodes(1)
    draw_node(rng, palette.terminals, leaf, 0)
    return summarised(leaf)


@routine
def grown_to(rng: Rng, tree: Tree, palette: Palette, size: int) -> Tree:
    """Turn random leaves into functions of new leaves, until there are `size` nodes or more."""
    count = len(tree)
    if count >= size or len(palette.functions) == 0:
        return tree
    nodes = resized(tree, count, size + MAX_ARITY)
    while count < size:
        point = random_leaf(rng, nodes, 0, count)
        draw_node(rng, palette.functions, nodes, point)
        first, end = point + 1, point + 1 + nodes[point].arity
        count = copy_nodes(nodes, end, nodes, first, count - first)
        for leaf in range(first, end):
            draw_node(rng, palette.terminals, nodes, leaf)
    return summarised(nodes[:count])


@kernel
def grow(rng: Rng, tree: Tree, palette: Palette) -> Tree:
    """Replace one random leaf with a function of new leaves."""
    return grown_to(rng, tree, palette, len(tree) + 1)


@routine
def shrink(rng: Rng, tree: Tree) -> Tree:
    """Put a random leaf in its parent's place."""
    if len(tree) == 1:
        return tree
    leaf = random_leaf(rng, tree, 0, len(tree))
    return graft(tree, parent(tree, leaf), subtree(tree, leaf))


@routine
def shrunk_to(rng: Rng, tree: Tree, size: int) -> Tree:
    while len(tree) > size:
        tree = shrink(rng, tree)
    return tree


@routine
def sized_tree(rng: Rng, palette: Palette, largest: int, rounds: int) -> Tree:
    """Draw a size up to `largest`, then grow past it and shrink back, at most `rounds` times."""
    size = 1 + below(rng, largest)
    tree = random_terminal(rng, palette)
    for _ in range(rounds):
        tree = shrunk_to(rng, grown_to(rng, tree, palette, size), size)
    return tree


@routine
def stepwise_tree(rng: Rng, palette: Palette, largest: int) -> Tree:
    """Draw a size up to `largest`, and take single steps towards it. It may end a little over."""
    size = 1 + below(rng, largest)
    tree = random_terminal(rng, palette)
    for _ in range(2 * largest):
        if len(tree) < size:
            tree = grow(rng, tree, palette)
        if len(tree) > size:
            tree = shrink(rng, tree)
    return tree


@routine
def koza_tree(rng: Rng, palette: Palette, depth: int, full: bool, max_size: int) -> Tree:
    """A tree with every leaf at `depth` if `full`, and otherwise of any nodes down to there."""
    terminals, functions = palette
    nodes = new_nodes(16)
    missing = np.empty(depth, np.int64)  # children still to make, at each level
    missing[0] = 1
    count, level, promised = 0, 0, 1
    while level >= 0:
        if count == len(nodes):
            nodes = resized(nodes, count, 2 * count)
        may_branch = level + 1 < depth and len(functions) > 0 and promised + MAX_ARITY <= max_size
        branches = may_branch and (
            full or below(rng, len(terminals) + len(functions)) < len(functions)
        )
        draw_node(rng, functions if branches else terminals, nodes, count)
        missing[level] -= 1
        if branches:
            level += 1
            missing[level] = nodes[count].arity
            promised += missing[level]
        count += 1
        while level >= 0 and missing[level] == 0:
            level -= 1
    return summarised(nodes[:count])


@kernel
def ramped_tree(rng: Rng, palette: Palette, shallowest: int, deepest: int, max_size: int) -> Tree:
    """Koza's ramped half-and-half."""
    depth = shallowest + below(rng, deepest - shallowest + 1)
    return koza_tree(rng, palette, depth, below(rng, 2) == 0, max_size)
