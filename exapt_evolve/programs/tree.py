"""A tree is an array of nodes in prefix order, so every subtree is a slice and a tree itself.

Trees are never changed once made, and operators may return the one that they were given.
"""

from collections.abc import Callable
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic
from numpy.typing import NDArray

from exapt_envs.compiled import kernel, routine, uncounted
from exapt_envs.compiled.rng import Rng, below, between, scramble
from exapt_evolve.programs.operations import CONSTANT

NODE = np.dtype(
    [
        ("operation", np.uint8),
        ("arity", np.uint8),
        ("slot", np.uint16),
        ("size", np.uint16),  # of the subtree
        ("depth", np.uint16),  # of the subtree; a leaf's is 1
        ("content", np.uint64),  # a constant's bits, and otherwise a hash of the subtree
    ],
    align=True,
)
Tree: TypeAlias = NDArray[Any]
Node: TypeAlias = Any

MAX_SIZE = 30_000  # so that operators can overshoot and `size` still holds the count
MAX_SLOTS = 2**16

# Widens a node's unsigned field, or keeps Numba from compiling a callee again for a literal.
signed: Callable[[Any], int] = np.int64  # type: ignore[assignment]


class Palette(NamedTuple):
    """A primitive set as compiled code draws from it: one node of each kind."""

    terminals: Tree
    functions: Tree


@intrinsic
def _move_items(_: Any, target: Any, at: Any, source: Any, start: Any, count: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        to, origin = (
            builder.gep(
                context.make_array(signature.args[i])(context, builder, values[i]).data,
                [values[i + 1]],
            )
            for i in (0, 2)
        )
        cgutils.raw_memmove(builder, to, origin, values[4], NODE.itemsize)

    return types.void(target, types.intp, source, types.intp, types.intp), generate


@uncounted
def copy_nodes(target: Tree, at: int, source: Tree, start: int, count: int) -> int:
    """Copy `count` nodes, many times faster than slices do, and give where they end."""
    _move_items(target, at, source, start, count)  # type: ignore[call-arg]
    return at + count


@routine
def new_nodes(count: int) -> Tree:
    return np.empty(count, NODE)


@kernel
def resized(nodes: Tree, kept: int, count: int) -> Tree:
    """Room for `count` nodes, starting with the first `kept` of these."""
    room = new_nodes(count)
    copy_nodes(room, 0, nodes, 0, kept)
    return room


@uncounted
def after(tree: Tree, point: int) -> int:
    """Where the subtree at `point` ends, which is where its next sibling starts."""
    return int(point + tree[point].size)


@kernel
def subtree(tree: Tree, point: int) -> Tree:
    return tree[point : after(tree, point)]


@uncounted
def child(tree: Tree, point: int, index: int) -> int:
    point += 1
    for _ in range(index):
        point = after(tree, point)
    return point


@uncounted
def child_towards(tree: Tree, ancestor: int, point: int) -> int:
    """The child of `ancestor` whose subtree holds `point`."""
    step = ancestor + 1
    while after(tree, step) <= point:
        step = after(tree, step)
    return step


@uncounted
def parent(tree: Tree, point: int) -> int:
    """The parent of any node but the root."""
    above = point - 1
    while after(tree, above) <= point:
        above -= 1
    return above


@kernel
def constant_of(node: Node) -> float:
    return np.uint64(node.content).view(np.float64)  # type: ignore[return-value]


@kernel
def make_constant(node: Node, value: float) -> None:
    node.operation, node.arity, node.slot, node.size, node.depth = CONSTANT, 0, 0, 1, 1
    node.content = np.float64(value).view(np.uint64)


@kernel
def same_node(first: Node, second: Node) -> bool:
    if first.operation != second.operation or first.slot != second.slot:
        return False
    return bool(first.operation != CONSTANT or first.content == second.content)


@uncounted
def summarise(tree: Tree, point: int) -> None:
    """Derive a node's size, depth and hash from its children's."""
    node = tree[point]
    digest = scramble(np.uint64(node.operation * MAX_SLOTS + node.slot + 1))
    end, depth = point + 1, 0
    for _ in range(node.arity):
        digest = scramble(digest + tree[end].content)
        depth = max(depth, tree[end].depth)
        end = after(tree, end)
    node.size, node.depth = end - point, depth + 1
    if node.operation != CONSTANT:
        node.content = digest


@routine
def summarised(nodes: Tree) -> Tree:
    """Complete, in place, new nodes that have only an operation, arity, slot and constant."""
    for point in range(len(nodes) - 1, -1, -1):
        summarise(nodes, point)
    return nodes


@uncounted
def draw_node(rng: Rng, kinds: Tree, tree: Tree, point: int) -> None:
    """Write a node of a random kind at `point`."""
    copy_nodes(tree, point, kinds, below(rng, len(kinds)), 1)
    if tree[point].operation == CONSTANT:
        make_constant(tree[point], between(rng, -1.0, 1.0))


@uncounted
def graft_into(
    target: Tree, at: int, nodes: Tree, root: int, point: int, donor: Tree, cut: int
) -> int:
    """Write the tree at `root` of `nodes`, with its subtree at `point` replaced by the donor's
    at `cut`. Give where it ends in `target`."""
    rest = after(nodes, point)
    end = copy_nodes(target, at, nodes, root, point - root)
    end = copy_nodes(target, end, donor, cut, donor[cut].size)
    end = copy_nodes(target, end, nodes, rest, after(nodes, root) - rest)
    # Thread the ancestors together through their stale hashes, then mend them from below.
    ancestor, lowest = root, -1
    while ancestor != point:
        target[at + ancestor - root].content = np.uint64(lowest + 1)
        lowest = at + ancestor - root
        ancestor = child_towards(nodes, ancestor, point)
    while lowest >= 0:
        above = np.int64(target[lowest].content) - 1
        summarise(target, lowest)
        lowest = int(above)
    return end


@routine
def graft(tree: Tree, point: int, branch: Tree) -> Tree:
    """A copy of `tree` with `branch` in place of the subtree at `point`."""
    grafted = new_nodes(len(tree) - tree[point].size + len(branch))
    graft_into(grafted, 0, tree, 0, point, branch, 0)
    return grafted


@uncounted
def room_at(tree: Tree, point: int, max_size: int) -> int:
    """The size of the largest branch that may replace the subtree at `point`."""
    return int(max(1, max_size - len(tree) + tree[point].size))


@uncounted
def random_leaf(rng: Rng, nodes: Tree, start: int, count: int) -> int:
    while True:
        point = start + below(rng, count)
        if nodes[point].arity == 0:
            return point


@uncounted
def koza_point(rng: Rng, nodes: Tree, root: int) -> int:
    """A node of the tree at `root`: a function nine times in ten, and otherwise a leaf."""
    size = nodes[root].size
    wants_leaf = below(rng, 10) == 0 or size == 1
    while True:
        point = root + below(rng, size)
        if (nodes[point].arity == 0) == wants_leaf:
            return point
