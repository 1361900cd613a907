"""Running trees: they are assembled into instructions on registers, which one loop executes.

The first registers are the caller's, and are what INPUT, RECALL, STORE and WAVE nodes name.
Each node has one more, so a leaf costs nothing to execute, and an execution can be paused and
resumed with nothing to save but its place. Registers may be float32 or float64.
"""

import functools
import math
from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from exapt_envs.compiled import kernel, routine, uncounted
from exapt_envs.spaces import Floats
from exapt_evolve.programs.operations import (
    ACT,
    CONSTANT,
    IF_EQUAL,
    IF_NEGATIVE,
    IF_NOT_NEGATIVE,
    IF_SENSE,
    INPUT,
    JUMP,
    MOVE,
    RECALL,
    SENSE,
    SEQUENCE,
    STORE,
    SYMBOL,
    WAVE,
    calculate,
    holds,
    is_conditional,
)
from exapt_evolve.programs.tree import Tree, after, constant_of, signed

INSTRUCTION = np.dtype(
    [
        ("operation", np.uint16),
        ("slot", np.uint16),
        ("target", np.uint32),  # the register written, or where to jump ("else", for a test)
        ("first", np.uint32),
        ("second", np.uint32),
    ],
    align=True,
)
Code: TypeAlias = NDArray[Any]

# Where a node's instructions go, and the register that holds its value afterwards.
_PLACEMENT = np.dtype([("start", np.int64), ("length", np.int64), ("register", np.int64)])

INSTRUCTIONS_PER_NODE = 2  # at most


@routine
def new_code(nodes: int) -> Code:
    """Room for the instructions of so many nodes."""
    return np.empty(INSTRUCTIONS_PER_NODE * nodes, INSTRUCTION)


@kernel
def _emit(code: Code, at: int, operation: int, slot: int, target: int, a: int, b: int) -> None:
    line = code[at]
    line.operation, line.slot, line.target, line.first, line.second = operation, slot, target, a, b


@kernel
def _operand_count(operation: int, arity: int) -> int:
    """How many arguments come before those that give the node's own value."""
    if is_conditional(operation):
        return arity - 2
    return 1 if operation == SEQUENCE else arity


@kernel
def _measure(tree: Tree, places: NDArray[Any]) -> None:
    for point in range(len(tree) - 1, -1, -1):
        operation, arity = tree[point].operation, tree[point].arity
        length = 0 if operation <= INPUT or operation == SEQUENCE else 1
        length += is_conditional(operation)  # the jump over "else"
        argument = point + 1
        for index in range(arity):
            if index >= _operand_count(operation, arity):
                places[argument].length = max(1, places[argument].length)  # a leaf is moved
            length += places[argument].length
            argument = after(tree, argument)
        places[point].length = length
    places[0].length = max(1, places[0].length)


@kernel
def _home(tree: Tree, point: int, own: int) -> int:
    """The register in which a node's value is found, unless its parent wants it elsewhere."""
    return int(tree[point].slot if tree[point].operation == INPUT else own + point)


@routine
def assemble(tree: Tree, code: Code, start: int, registers: Floats, own: int, result: int) -> int:
    """Write the tree's instructions from `start` on, and give where they stop.

    They use `len(tree)` registers from `own` on, and leave the value in register `result`.
    """
    places = np.empty(len(tree), _PLACEMENT)
    _measure(tree, places)
    places[0].start, places[0].register = start, result
    for point in range(len(tree)):
        node, place = tree[point], places[point]
        operation, end = node.operation, place.start + place.length
        if operation <= INPUT:
            if operation == CONSTANT or operation == SYMBOL:
                registers[own + point] = node.slot if operation == SYMBOL else constant_of(node)
            if place.length:
                _emit(code, place.start, MOVE, 0, place.register, _home(tree, point, own), 0)
            continue
        at, argument = place.start, point + 1
        first = second = signed(node.slot if operation in (RECALL, WAVE) else own + point)
        for index in range(_operand_count(operation, node.arity)):
            home = _home(tree, argument, own)
            places[argument].start, places[argument].register = at, home
            first, second = (home, second) if index == 0 else (first, home)
            at, argument = at + places[argument].length, after(tree, argument)
        if is_conditional(operation):
            otherwise = at + places[argument].length + 2
            _emit(code, at, operation, node.slot, otherwise, first, second)
            _emit(code, otherwise - 1, JUMP, 0, end, 0, 0)
            places[argument].start, places[argument].register = at + 1, place.register
            at, argument = otherwise, after(tree, argument)
        if is_conditional(operation) or operation == SEQUENCE:
            places[argument].start, places[argument].register = at, place.register
        else:
            _emit(code, at, operation, node.slot, place.register, first, second)
    return int(start + places[0].length)


@routine
def assemble_all(trees: Tree, code: Code, registers: Floats, shared: int, count: int) -> int:
    """Assemble `count` trees that lie end to end, and give where the instructions stop.

    Their values follow the `shared` registers, and `len(trees)` more registers follow those.
    """
    root = stop = signed(0)
    for index in range(count):
        tree = trees[root : after(trees, root)]
        stop = assemble(tree, code, stop, registers, shared + count + root, shared + index)
        root += len(tree)
    return int(stop)


@kernel
def no_primitives(world: Any, slot: int, first: float, second: float) -> tuple[float, bool]:
    return 0.0, False


@functools.cache
def interpreter(primitive: Callable[..., tuple[float, bool]]) -> Callable[..., tuple[int, bool]]:
    """The kernel `run(code, registers, at, stop, world)`, joined to a world's primitives.

    `primitive(world, slot, first, second)` is a kernel that serves SENSE, ACT and IF_SENSE nodes.
    It gives the node's value, and whether to pause after an ACT. `run` gives the place that it
    reached, and whether it paused there; to go on, call it again from that place.
    """

    @uncounted
    def run(code: Code, registers: Floats, at: int, stop: int, world: Any) -> tuple[int, bool]:
        while at < stop:
            line = code[np.uint64(at)]
            operation, target = line.operation, line.target
            first, second = registers[line.first], registers[line.second]
            at += 1
            if operation == MOVE or operation == RECALL:
                registers[target] = first
            elif operation == JUMP:
                at = target
            elif operation == IF_NEGATIVE or operation == IF_NOT_NEGATIVE or operation == IF_EQUAL:
                if not holds(operation, first, second):
                    at = target
            elif operation == IF_SENSE:
                if primitive(world, line.slot, first, second)[0] == 0:
                    at = target
            elif operation == SENSE or operation == ACT:
                registers[target], pause = primitive(world, line.slot, first, second)
                if pause:
                    return at, True
            elif operation == STORE:
                registers[target] = registers[line.slot] = first
            elif operation == WAVE:
                registers[target] = math.sin(second + 2 * math.pi * first)
            else:
                registers[target] = calculate(operation, first, second)
        return at, False

    return run


_run_alone = interpreter(no_primitives)


@uncounted
def execute(code: Code, registers: Floats, start: int, stop: int) -> None:
    """Run instructions that need no world."""
    _run_alone(code, registers, start, stop, None)
