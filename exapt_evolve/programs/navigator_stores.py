"""Finding the stores that are always overwritten before anything reads them.

Only a navigator's last SS, SV and SW count, so most of an evolved tree computes nothing that is
used. Sets of registers are bit masks.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from exapt_envs.compiled import entry, kernel
from exapt_evolve.programs.operations import RECALL, STORE, is_conditional
from exapt_evolve.programs.tree import Tree, child, copy_nodes, summarised

# What a subtree may read before it writes it, what it always writes, and what is read after it.
_FLOW = np.dtype([("reads", np.int64), ("writes", np.int64), ("live", np.int64)])
_EVERY_REGISTER = -1


@kernel
def _in_order(tree: Tree, point: int) -> int:
    """How many arguments always run: all but a conditional's two branches."""
    return int(tree[point].arity - 2 * is_conditional(tree[point].operation))


@kernel
def _last_step(tree: Tree, point: int, flows: NDArray[Any]) -> tuple[int, int]:
    """What a node reads and writes after those arguments: itself, or in either branch."""
    node = tree[point]
    if is_conditional(node.operation):
        then = flows[child(tree, point, node.arity - 2)]
        otherwise = flows[child(tree, point, node.arity - 1)]
        return then.reads | otherwise.reads, then.writes & otherwise.writes
    register = 1 << node.slot
    return register * (node.operation == RECALL), register * (node.operation == STORE)


@kernel
def _trace_upward(tree: Tree, flows: NDArray[Any]) -> None:
    for point in range(len(tree) - 1, -1, -1):
        reads, writes = _last_step(tree, point, flows)
        for index in range(_in_order(tree, point) - 1, -1, -1):
            earlier = flows[child(tree, point, index)]
            reads, writes = earlier.reads | reads & ~earlier.writes, earlier.writes | writes
        flows[point].reads, flows[point].writes = reads, writes


@kernel
def _trace_downward(tree: Tree, flows: NDArray[Any]) -> None:
    flows[0].live = _EVERY_REGISTER
    for point in range(len(tree)):
        reads, writes = _last_step(tree, point, flows)
        live = reads | flows[point].live & ~writes
        for index in range(tree[point].arity - 1, -1, -1):
            argument = flows[child(tree, point, index)]
            if index >= _in_order(tree, point):
                argument.live = flows[point].live
            else:
                argument.live, live = live, argument.reads | live & ~argument.writes


@entry
def without_dead_stores(tree: Tree, kept: Tree) -> int:
    """Fill `kept` with the tree, each dead store replaced by its argument, and give its size."""
    flows = np.empty(len(tree), _FLOW)
    _trace_upward(tree, flows)
    _trace_downward(tree, flows)
    count = 0
    for point in range(len(tree)):
        if tree[point].operation != STORE or flows[point].live >> tree[point].slot & 1:
            count = copy_nodes(kept, count, tree, point, 1)
    summarised(kept[:count])
    return count
