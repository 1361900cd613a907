"""Crossing two trees. Given parents within `max_size`, every child is within it too."""

from exapt_envs.compiled import routine
from exapt_envs.compiled.rng import Rng, below
from exapt_evolve.programs.tree import (
    Tree,
    after,
    child,
    copy_nodes,
    graft,
    new_nodes,
    room_at,
    same_node,
    signed,
    subtree,
    summarised,
)


@routine
def uniform_crossover(rng: Rng, first: Tree, second: Tree, max_size: int) -> Tree:
    """Replace any subtree of `first` with any of `second`, drawing again until one fits."""
    point = below(rng, len(first))
    cut = below(rng, len(second))
    while second[cut].size > room_at(first, point, max_size):
        cut = below(rng, len(second))
    return graft(first, point, subtree(second, cut))


@routine
def descending_crossover(rng: Rng, first: Tree, second: Tree, max_size: int) -> Tree:
    """Replace any subtree of `first` with any of `second`, stepping into it until it fits."""
    point = below(rng, len(first))
    cut = below(rng, len(second))
    while second[cut].size > room_at(first, point, max_size):
        cut = child(second, cut, below(rng, second[cut].arity))
    return graft(first, point, subtree(second, cut))


@routine
def lockstep_crossover(rng: Rng, first: Tree, second: Tree, max_size: int) -> Tree:
    """Keep what the trees share from the root down, and take either subtree where they differ.

    The first tree's subtree stays wherever the second's would break the limit.
    """
    nodes = new_nodes(len(first) + len(second))
    here = there = count = signed(0)
    size = len(first)
    while here < len(first):
        if same_node(first[here], second[there]):
            count = copy_nodes(nodes, count, first, here, 1)
            here, there = here + 1, there + 1
            continue
        swapped = size - first[here].size + second[there].size
        if below(rng, 2) == 0 and swapped <= max_size:
            count, size = copy_nodes(nodes, count, second, there, second[there].size), swapped
        else:
            count = copy_nodes(nodes, count, first, here, first[here].size)
        here, there = after(first, here), after(second, there)
    return summarised(nodes[:count])
