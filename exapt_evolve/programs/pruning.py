"""Removing dead code, without changing what a tree gives or does."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from exapt_envs.compiled import kernel, routine
from exapt_envs.spaces import Floats
from exapt_evolve.programs.operations import (
    ACT,
    CONSTANT,
    IF_EQUAL,
    IF_SENSE,
    SEQUENCE,
    STORE,
    SYMBOL,
    calculate,
    holds,
    is_calculation,
    is_conditional,
)
from exapt_evolve.programs.tree import (
    Node,
    Tree,
    after,
    child,
    constant_of,
    copy_nodes,
    make_constant,
    new_nodes,
    summarise,
)


@kernel
def _is_effect(node: Node) -> bool:
    return bool(node.operation == ACT or node.operation == STORE)


@routine
def has_effects(tree: Tree, start: int, end: int) -> bool:
    found = False
    while start < end and not found:
        found, start = _is_effect(tree[start]), start + 1
    return found


@kernel
def _is_fixed(node: Node) -> bool:
    return bool(node.operation == CONSTANT or node.operation == SYMBOL)


@kernel
def _operands_are_fixed(tree: Tree, point: int, count: int, values: Floats) -> bool:
    """Whether the first `count` arguments are fixed numbers, which then go in `values`."""
    for index in range(count):
        node = tree[point + 1 + index]
        if not _is_fixed(node):
            return False
        values[index] = node.slot if node.operation == SYMBOL else constant_of(node)
    return True


@kernel
def _values_needed(tree: Tree, root_needed: bool) -> NDArray[Any]:
    needed = np.empty(len(tree), np.bool_)
    needed[0] = root_needed
    for point in range(len(tree)):
        node, argument = tree[point], point + 1
        for index in range(node.arity):
            if node.operation == SEQUENCE:
                needed[argument] = needed[point] and index == 1
            else:
                is_test = is_conditional(node.operation) and index < node.arity - 2
                needed[argument] = needed[point] or is_test or _is_effect(node)
            argument = after(tree, argument)
    return needed


@kernel
def _branch_taken(tree: Tree, point: int, values: Floats) -> int:
    """The branch that can stand for a conditional, or `point` if neither can."""
    node = tree[point]
    then = child(tree, point, node.arity - 2)
    otherwise = after(tree, then)
    if node.operation != IF_SENSE and _operands_are_fixed(tree, point, node.arity - 2, values):
        second = values[1] if node.operation == IF_EQUAL else values[0]
        return then if holds(node.operation, values[0], second) else otherwise
    if tree[then].content == tree[otherwise].content and not has_effects(tree, point, then):
        return then
    return point


@kernel
def _stand_in(tree: Tree, point: int, needed: bool, values: Floats) -> int:
    """The part of the subtree at `point` that does all that the whole does."""
    node, end = tree[point], after(tree, point)
    if not needed and not has_effects(tree, point, end):
        return end - 1
    if is_conditional(node.operation):
        return _branch_taken(tree, point, values)
    if node.arity == 0 or _is_effect(node):
        return point
    last = child(tree, point, node.arity - 1)
    if (node.operation == SEQUENCE or not needed) and not has_effects(tree, point, last):
        return last
    if not needed and not has_effects(tree, last, end):
        return point + 1
    return point


@routine
def pruned(tree: Tree, value_needed: bool, values: Floats) -> Tree:
    """Fold constants, and drop branches that are never taken and values that are never used.

    `values` is room for two numbers, of the precision in which the tree will run.
    """
    needed = _values_needed(tree, value_needed)
    nodes, top = new_nodes(len(tree)), len(tree)
    for point in range(len(tree) - 1, -1, -1):
        top -= 1
        copy_nodes(nodes, top, tree, point, 1)
        summarise(nodes, top)
        node, end = nodes[top], after(nodes, top)
        kept = _stand_in(nodes, top, needed[point], values)
        foldable = kept == top and is_calculation(node.operation)
        if foldable and _operands_are_fixed(nodes, top, node.arity, values):
            values[0] = calculate(node.operation, values[0], values[1])
            if math.isfinite(values[0]):
                make_constant(node, values[0])
        top = end - nodes[kept].size
        copy_nodes(nodes, top, nodes, kept, end - top)
    return nodes[top:]
