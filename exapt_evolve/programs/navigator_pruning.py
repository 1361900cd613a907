"""Pruning a navigator's program, of which only the last SS, SV and SW count.

Most of an evolved tree computes nothing that is used. Sets of registers are bit masks.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from exapt_envs.compiled import entry, routine, uncounted
from exapt_evolve.programs.operations import INPUT, RECALL, STORE, is_conditional
from exapt_evolve.programs.pruning import pruned
from exapt_evolve.programs.tree import (
    Tree,
    after,
    copy_nodes,
    make_constant,
    new_nodes,
    summarised,
)

# What a subtree may read before it writes it, what it always writes, and what is read after it.
_FLOW = np.dtype([("reads", np.int64), ("writes", np.int64), ("live", np.int64)])
_EVERY_REGISTER = -1
# Dropping a store can leave more code dead, and dropping that, more stores: but soon very few.
_ROUNDS = 2


@uncounted
def _trace_upward(tree: Tree, flows: NDArray[Any]) -> None:
    for point in range(len(tree) - 1, -1, -1):
        node, argument, reads, writes = tree[point], point + 1, 0, 0
        for _ in range(1 if is_conditional(node.operation) else node.arity):
            reads |= flows[argument].reads & ~writes
            writes |= flows[argument].writes
            argument = after(tree, argument)
        if is_conditional(node.operation):
            then, otherwise = flows[argument], flows[after(tree, argument)]
            reads |= (then.reads | otherwise.reads) & ~writes
            writes |= then.writes & otherwise.writes
        flows[point].reads = reads | (node.operation == RECALL) << node.slot
        flows[point].writes = writes | (node.operation == STORE) << node.slot


@uncounted
def _live_before(flow: Any) -> int:
    return int(flow.reads | flow.live & ~flow.writes)


@uncounted
def _trace_downward(tree: Tree, flows: NDArray[Any]) -> None:
    flows[0].live = _EVERY_REGISTER
    for point in range(len(tree)):
        node, live = tree[point], flows[point].live
        if node.arity == 1:
            flows[point + 1].live = live & ~((node.operation == STORE) << node.slot)
        elif node.arity > 1:
            second = after(tree, point + 1)
            flows[second].live = live
            flows[point + 1].live = _live_before(flows[second])
            if is_conditional(node.operation):
                otherwise = flows[after(tree, second)]
                otherwise.live = live
                flows[point + 1].live |= _live_before(otherwise)


@routine
def _drop_dead_stores(tree: Tree, flows: NDArray[Any]) -> int:
    """Remove, in place, each store that is always overwritten unread. Give the size left."""
    _trace_upward(tree, flows)
    _trace_downward(tree, flows)
    count = 0
    for point in range(len(tree)):
        if tree[point].operation != STORE or flows[point].live >> tree[point].slot & 1:
            count = copy_nodes(tree, count, tree, point, 1)
    return count


@entry
def _simplify(tree: Tree, silent: int, kept: Tree) -> int:
    nodes, flows, values = new_nodes(len(tree)), np.empty(len(tree), _FLOW), np.zeros(2)
    count = copy_nodes(nodes, 0, tree, 0, len(tree))
    for point in range(count):
        if nodes[point].operation == INPUT and silent >> nodes[point].slot & 1:
            make_constant(nodes[point], 0.0)
    for _ in range(_ROUNDS):
        count = _drop_dead_stores(nodes, flows)
        nodes = pruned(summarised(nodes[:count]), False, values)
    count = len(nodes)
    if count == 1:  # every program that sets nothing is the same
        make_constant(nodes[0], 0.0)
    return copy_nodes(kept, 0, nodes, 0, count)


def simplified(tree: Tree, silent: int = 0) -> Tree:
    """A smaller tree that acts alike, so long as the `silent` sensors read 0."""
    kept = np.empty_like(tree)
    return kept[: _simplify(tree, silent, kept)]
