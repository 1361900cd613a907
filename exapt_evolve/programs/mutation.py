"""Mutating a tree. Given a parent within `max_size`, every child is within it too."""

import numpy as np

from exapt_envs.compiled import kernel, routine
from exapt_envs.compiled.rng import Rng, below, between, uniform
from exapt_evolve.programs.growth import grow, koza_tree, shrink, shrunk_to, sized_tree
from exapt_evolve.programs.operations import CONSTANT, MAX_ARITY
from exapt_evolve.programs.tree import (
    MAX_SIZE,
    Palette,
    Tree,
    child,
    constant_of,
    copy_nodes,
    draw_node,
    graft,
    koza_point,
    make_constant,
    new_nodes,
    parent,
    room_at,
    signed,
    subtree,
    summarised,
)


@kernel
def jiggle_real(rng: Rng, value: float, low: float, high: float) -> float:
    """The nearest to `value` of three uniform draws."""
    nearest = between(rng, low, high)
    for _ in range(2):
        rival = between(rng, low, high)
        nearest = rival if abs(rival - value) < abs(nearest - value) else nearest
    return nearest


@routine
def koza_mutation(rng: Rng, tree: Tree, palette: Palette, max_size: int, depth: int) -> Tree:
    """Replace a subtree, mostly at a function, with a new one of up to `depth`."""
    point = koza_point(rng, tree, 0)
    return graft(tree, point, koza_tree(rng, palette, depth, False, room_at(tree, point, max_size)))


@routine
def subtree_mutation(
    rng: Rng, tree: Tree, palette: Palette, max_size: int, largest: int, rounds: int
) -> Tree:
    """Replace any subtree with a `sized_tree` of up to `largest` nodes, or as many as fit."""
    point = below(rng, len(tree))
    largest = min(largest, room_at(tree, point, max_size))
    return graft(tree, point, sized_tree(rng, palette, largest, rounds))


@routine
def raise_node(rng: Rng, tree: Tree) -> Tree:
    """Put a random subtree in its parent's place."""
    if len(tree) == 1:
        return tree
    point = 1 + below(rng, len(tree) - 1)
    return graft(tree, parent(tree, point), subtree(tree, point))


@routine
def lower_node(rng: Rng, tree: Tree, palette: Palette, max_size: int) -> Tree:
    """Make a random subtree an argument of a new function, whose others are new leaves."""
    if len(palette.functions) == 0:
        return tree
    point = below(rng, len(tree))
    branch = new_nodes(tree[point].size + MAX_ARITY)
    draw_node(rng, palette.functions, branch, 0)
    arity, count = branch[0].arity, 1
    if len(tree) + arity > max_size:
        return tree
    place = below(rng, arity)
    for argument in range(arity):
        if argument == place:
            count = copy_nodes(branch, count, tree, point, tree[point].size)
        else:
            draw_node(rng, palette.terminals, branch, count)
            count += 1
    return graft(tree, point, summarised(branch[:count]))


@routine
def _with_new_kind(rng: Rng, tree: Tree, point: int, palette: Palette) -> Tree:
    """The subtree at `point` under a random root, which drops or borrows children to suit."""
    root, arity = new_nodes(1), signed(tree[point].arity)
    draw_node(rng, palette.functions if arity else palette.terminals, root, 0)
    children = np.empty(MAX_ARITY, np.int64)
    for index in range(arity):
        children[index] = child(tree, point, index)
    while arity > root[0].arity:
        for index in range(below(rng, arity), arity - 1):
            children[index] = children[index + 1]
        arity -= 1
    while arity < root[0].arity:
        place = below(rng, arity + 1)
        for index in range(arity, place, -1):
            children[index] = children[index - 1]
        children[place] = below(rng, len(tree))
        arity += 1
    branch = new_nodes(1 + arity * len(tree))
    count = copy_nodes(branch, 0, root, 0, 1)
    for index in range(arity):
        count = copy_nodes(branch, count, tree, children[index], tree[children[index]].size)
    return branch[:count]


@routine
def point_mutation(rng: Rng, tree: Tree, palette: Palette, max_size: int, rate: float) -> Tree:
    """Change each node's kind, and jiggle each constant, with probability `rate`.

    The tree may swell on the way, and is then shrunk to fit.
    """
    point = 0
    while point < len(tree):
        if uniform(rng) < rate and (tree[point].arity == 0 or len(palette.functions) > 0):
            branch = _with_new_kind(rng, tree, point, palette)
            if len(branch) <= room_at(tree, point, 2 * min(max_size, MAX_SIZE)):
                tree = graft(tree, point, summarised(branch))
        elif tree[point].operation == CONSTANT and uniform(rng) < rate:
            branch = new_nodes(1)
            make_constant(branch[0], jiggle_real(rng, constant_of(tree[point]), -1.0, 1.0))
            tree = graft(tree, point, branch)
        point += 1
    return shrunk_to(rng, tree, max_size)


@routine
def gradual_mutation(rng: Rng, tree: Tree, palette: Palette, max_size: int, rate: float) -> Tree:
    """Shrink with probability `rate`, grow likewise, and then mutate points at that rate."""
    if uniform(rng) < rate:
        tree = shrink(rng, tree)
    if uniform(rng) < rate:
        tree = grow(rng, tree, palette)
    return point_mutation(rng, tree, palette, max_size, rate)
