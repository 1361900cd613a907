"""Evaluating programs that have no effects on all the samples at once, a column for each node.

A child shares all but one path with its parents, so the columns of subtrees are kept, in a fixed
number of slots, under the subtrees' 64-bit hashes. Slots are reused by the clock algorithm.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from exapt_envs.compiled import uncounted
from exapt_envs.spaces import Floats
from exapt_evolve.programs.operations import (
    ADD,
    CONSTANT,
    INPUT,
    MULTIPLY,
    SUBTRACT,
    calculate,
    holds,
    is_conditional,
)
from exapt_evolve.programs.tree import MAX_SIZE, Tree, after, constant_of, signed

SLOT = np.dtype(
    [
        ("digest", np.uint64),
        ("value", np.float32),  # of a subtree that is `fixed`, whose column is then unused
        ("pins", np.uint8),  # how many nodes are waiting to read it
        ("fixed", np.bool_),
        ("recent", np.bool_),
    ],
    align=True,
)
# Visiting the largest argument first keeps fewer than this many waiting, in a tree of any shape.
FEWEST_SLOTS = 40

_ALIGNMENT = 16  # floats in a cache line, and in the widest vector
_BUCKETS_PER_SLOT = 8


class Shelf(NamedTuple):
    """The first slots hold the inputs for good."""

    columns: Floats
    slots: NDArray[Any]
    finder: NDArray[np.uint32]  # where to look for a hash; the last element is the clock's hand
    work: NDArray[np.int32]  # the slot of each node of the tree in hand, and then a stack


def column_bytes(rows: int) -> int:
    return -(-rows // _ALIGNMENT) * _ALIGNMENT * 4


def new_shelf(inputs: Floats, capacity: int) -> Shelf:
    """For `inputs` of shape (variables, rows), with `capacity` more slots."""
    count, width = len(inputs) + max(capacity, FEWEST_SLOTS), column_bytes(inputs.shape[1]) // 4
    memory = np.empty(count * width + _ALIGNMENT, np.float32)
    first = -memory.ctypes.data // 4 % _ALIGNMENT
    columns = memory[first : first + count * width].reshape(count, width)
    columns[: len(inputs)] = 1  # harmless in the padding
    columns[: len(inputs), : inputs.shape[1]] = inputs
    slots = np.zeros(count, SLOT)
    slots["pins"][: len(inputs)] = 1
    finder = np.zeros(2 ** (_BUCKETS_PER_SLOT * count).bit_length() // 2 + 1, np.uint32)
    return Shelf(columns, slots, finder, np.empty(2 * MAX_SIZE, np.int32))


@uncounted
def _bucket(shelf: Shelf, digest: np.uint64) -> np.uint64:
    return digest & np.uint64(len(shelf.finder) - 2)


@uncounted
def _claim(shelf: Shelf, digest: np.uint64) -> np.uint32:
    """A slot for a new subtree, pinned: the next that nobody has asked for lately."""
    hand = shelf.finder[-1]
    while True:
        hand = np.uint32(hand + 1 if hand + 1 < len(shelf.slots) else 0)
        slot = shelf.slots[hand]
        if slot.pins == 0 and not slot.recent:
            slot.digest, slot.pins = digest, 1
            shelf.finder[-1] = shelf.finder[_bucket(shelf, digest)] = hand
            return hand
        slot.recent = False


class _Operand(NamedTuple):
    slot: np.uint32  # a column that is safe to read, even if the operand is fixed
    fixed: bool
    value: Any  # a float32


@uncounted
def _take(shelf: Shelf, nodes: Tree, root: int, point: int) -> _Operand:
    """The value of a subtree that is ready. Its slot stays intact until the next claim."""
    node = nodes[np.uint64(point)]
    if node.operation == CONSTANT:
        return _Operand(np.uint32(0), True, np.float32(constant_of(node)))
    if node.operation == INPUT:
        return _Operand(np.uint32(node.slot), False, np.float32(0))
    place = np.uint32(shelf.work[np.uint64(point - root)])
    slot = shelf.slots[place]
    slot.pins -= 1
    return _Operand(np.uint32(0 if slot.fixed else place), slot.fixed, slot.value)


@uncounted
def _at(columns: Floats, operand: _Operand, row: int) -> float:
    value = columns[operand.slot, row]
    return operand.value if operand.fixed else value


@uncounted
def _fill(
    columns: Floats, place: np.uint32, operation: int, first: _Operand, second: _Operand
) -> None:
    for row in range(np.uint64(columns.shape[1])):
        left, right = _at(columns, first, row), _at(columns, second, row)
        columns[place, row] = calculate(operation, left, right)


@uncounted
def _compute(shelf: Shelf, nodes: Tree, root: int, point: int) -> None:
    """Give a slot to a function whose arguments are ready."""
    node, columns = nodes[np.uint64(point)], shelf.columns
    place = shelf.work[np.uint64(point - root)] = _claim(shelf, node.content)
    slot, operation = shelf.slots[place], node.operation
    first = second = _take(shelf, nodes, root, point + 1)
    if node.arity > 1:
        second = _take(shelf, nodes, root, after(nodes, point + 1))
    slot.fixed = first.fixed and second.fixed and not is_conditional(operation)
    if slot.fixed:
        slot.value = calculate(operation, first.value, second.value)
    # A loop for each of the usual operations, so that each is vectorised.
    elif operation == ADD:
        _fill(columns, place, ADD, first, second)
    elif operation == SUBTRACT:
        _fill(columns, place, SUBTRACT, first, second)
    elif operation == MULTIPLY:
        _fill(columns, place, MULTIPLY, first, second)
    elif not is_conditional(operation):
        _fill(columns, place, operation, first, second)
    else:
        third = _take(shelf, nodes, root, after(nodes, after(nodes, point + 1)))
        for row in range(np.uint64(columns.shape[1])):
            test = _at(columns, first, row)
            then, otherwise = _at(columns, second, row), _at(columns, third, row)
            columns[place, row] = then if holds(operation, test, test) else otherwise


@uncounted
def _found(shelf: Shelf, nodes: Tree, root: int, point: int) -> bool:
    """Whether a function's column is on the shelf. If so, it is pinned."""
    digest = nodes[np.uint64(point)].content
    place = shelf.finder[_bucket(shelf, digest)]
    slot = shelf.slots[place]
    if slot.digest != digest:
        return False
    slot.pins += 1
    slot.recent = True
    shelf.work[np.uint64(point - root)] = place
    return True


@uncounted
def _stack_arguments(stack: NDArray[np.int32], top: int, nodes: Tree, point: int) -> int:
    """Stack those that are functions, with the largest on top."""
    argument, largest = point + 1, 0
    for _ in range(nodes[np.uint64(point)].arity):
        size = signed(nodes[np.uint64(argument)].size)
        if size > 1:
            stack[np.uint64(top)] = argument
            if size < largest:
                stack[np.uint64(top)] = stack[np.uint64(top - 1)]
                stack[np.uint64(top - 1)] = argument
            top, largest = top + 1, max(largest, size)
        argument += size
    return top


@uncounted
def evaluate(shelf: Shelf, nodes: Tree, root: int) -> int:
    """The slot whose column holds the values of the tree at `root`, until the next call."""
    stack, top = shelf.work, MAX_SIZE + (nodes[root].arity > 0)
    stack[MAX_SIZE] = root
    while top > MAX_SIZE:
        top -= 1
        point = signed(stack[np.uint64(top)])
        if point < 0:  # its arguments have been seen to
            _compute(shelf, nodes, root, ~point)
        elif not _found(shelf, nodes, root, point):
            stack[np.uint64(top)] = ~point
            top = _stack_arguments(stack, top + 1, nodes, point)
    result = _take(shelf, nodes, root, root)
    if not result.fixed:
        return int(result.slot)
    place = _claim(shelf, np.uint64(0))
    shelf.slots[place].pins = 0
    for row in range(shelf.columns.shape[1]):
        shelf.columns[place, row] = result.value
    return int(place)
