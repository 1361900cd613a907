"""Tightening a navigator's instructions, so that a cycle calculates each value once.

Evolved trees repeat their subtrees, pass values along through S and V, and do sums with sensors
that read 0. So long as the sensors lie within -1 to 1, every IF goes the same way and every value
is equal, though a zero may change its sign, to which both the primitives and the world are blind.

Jumps only go forward, and a node's register is written at most once in an execution, so one pass
each way is enough.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from exapt_envs.compiled import entry, routine, uncounted
from exapt_envs.spaces import Floats
from exapt_evolve.programs.interpreter import Code
from exapt_evolve.programs.navigator_primitives import SLOTS, STEER_SLOT, THRUST_SLOT
from exapt_evolve.programs.operations import (
    ADD,
    BOUNDED_ADD,
    BOUNDED_DIVIDE,
    BOUNDED_SUBTRACT,
    JUMP,
    MOVE,
    MULTIPLY,
    NEGATE,
    RECALL,
    STORE,
    calculate,
    is_calculation,
    is_conditional,
)
from exapt_evolve.programs.tree import signed

# `writers` counts instructions: none for a constant or a sensor, and several for an IF's value.
# `home` is the register to read instead of this one.
_REGISTER = np.dtype([("writers", np.int64), ("home", np.int64), ("is_read", np.bool_)], align=True)
# An expression, and the register that holds it on every way to the present instruction.
_FACT = np.dtype([("expression", np.int64), ("register", np.int64)])
# An IF that is under way: its place, where it ends, and how many facts were known before it.
_CHOICE = np.dtype([("start", np.int64), ("end", np.int64), ("facts", np.int64)])
_UNKNOWN, _EVERY_SLOT = -1, -1
_REGISTER_BITS = 28
_DROPPED = JUMP + 1


@uncounted
def _branches(operation: int) -> bool:
    return operation == JUMP or is_conditional(operation)


@uncounted
def _is_binary(operation: int) -> bool:
    return is_calculation(operation) and operation >= ADD


@uncounted
def _is_constant(uses: NDArray[Any], register: int) -> bool:
    return bool(register >= SLOTS and uses[register].writers == 0)


@uncounted
def _expression(operation: int, first: int, second: int) -> int:
    return (signed(operation) << _REGISTER_BITS | first) << _REGISTER_BITS | second


@uncounted
def _note(facts: NDArray[Any], count: int, expression: int, register: int) -> int:
    facts[count].expression, facts[count].register = expression, register
    return count + 1


@uncounted
def _look_up(facts: NDArray[Any], count: int, expression: int) -> int:
    for index in range(count - 1, -1, -1):
        if facts[index].expression == expression:
            return int(facts[index].register)
    return _UNKNOWN


@routine
def _survey(code: Code, registers: Floats) -> NDArray[Any]:
    """What is known of each register at the start. Equal constants share a home."""
    uses, constants = np.zeros(len(registers), _REGISTER), np.empty(len(registers), _FACT)
    for line in code:
        if not _branches(line.operation):
            uses[line.target].writers += 1
    bits, count = registers.view(np.int64), signed(0)
    for register in range(len(registers)):
        uses[register].home = register
        if _is_constant(uses, register):
            home = _look_up(constants, count, bits[register])
            if home == _UNKNOWN:
                count = _note(constants, count, bits[register], register)
            else:
                uses[register].home = home
    return uses


@uncounted
def _fold(line: Any, uses: NDArray[Any], registers: Floats) -> None:
    """Simplify a calculation on constants, or with a zero."""
    operation, first = line.operation, line.first
    second = line.second if _is_binary(operation) else first
    first_fixed, second_fixed = _is_constant(uses, first), _is_constant(uses, second)
    if first_fixed and second_fixed and uses[line.target].writers == 1:
        registers[line.target] = calculate(operation, registers[first], registers[second])
        line.operation, uses[line.target].writers = _DROPPED, 0
    elif first_fixed and registers[first] == 0:
        if operation == MULTIPLY or operation == BOUNDED_DIVIDE:
            line.operation = MOVE
        elif operation == BOUNDED_ADD or operation == BOUNDED_SUBTRACT:
            line.operation, line.first = MOVE if operation == BOUNDED_ADD else NEGATE, second
    elif second_fixed and registers[second] == 0 and operation != BOUNDED_DIVIDE:
        line.operation, line.first = MOVE, second if operation == MULTIPLY else first


@uncounted
def _reuse(line: Any, uses: NDArray[Any], facts: NDArray[Any], count: int) -> int:
    """Make a move of an instruction whose value is at hand, and give the new count of facts."""
    operation, target = line.operation, line.target
    home = signed(line.first)
    if operation == STORE:
        count = _note(facts, count, _expression(RECALL, line.slot, 0), home)
    elif operation != MOVE:
        second = signed(line.second) if _is_binary(operation) else 0
        expression = _expression(operation, line.first, second)
        home = _look_up(facts, count, expression)
        if home == _UNKNOWN:
            if operation == NEGATE:
                count = _note(facts, count, _expression(NEGATE, target, 0), line.first)
            return _note(facts, count, expression, target)
        line.operation, line.first = MOVE, home
    if uses[target].writers == 1:
        uses[target].home = home
    return count


@routine
def _share_values(code: Code, uses: NDArray[Any], registers: Floats) -> None:
    """Have each instruction read the earliest register that is sure to hold its operand."""
    facts, count = np.empty(2 * len(code), _FACT), signed(0)
    choices, depth = np.empty(len(code), _CHOICE), 0  # innermost last
    last_store = np.full(SLOTS, -1, np.int64)
    for at in range(len(code)):
        while depth and choices[depth - 1].end == at:
            depth -= 1
            count = choices[depth].facts
            for slot in (STEER_SLOT, THRUST_SLOT):
                if last_store[slot] > choices[depth].start:
                    count = _note(facts, count, _expression(RECALL, slot, 0), _UNKNOWN)
        line = code[at]
        line.first, line.second = uses[line.first].home, uses[line.second].home
        if is_conditional(line.operation):
            choice = choices[depth]
            choice.start, choice.end, choice.facts = at, code[line.target - 1].target, count
            depth += 1
        elif line.operation == JUMP:
            count = choices[depth - 1].facts
        else:
            if line.operation == STORE:
                last_store[line.slot] = at
            elif is_calculation(line.operation):
                _fold(line, uses, registers)
            if line.operation != _DROPPED:
                count = _reuse(line, uses, facts, count)


@routine
def _drop_unread(code: Code, uses: NDArray[Any]) -> None:
    """Mark the instructions whose values nothing reads, and send jumps straight to their ends."""
    live = np.full(len(code) + 1, _EVERY_SLOT, np.int64)  # the slots read from each place on
    onward = np.arange(len(code) + 1)  # where the next work is done, from each place
    for at in range(len(code) - 1, -1, -1):
        line, live[at] = code[at], live[at + 1]
        if line.operation == JUMP:
            live[at], onward[at] = live[line.target], onward[line.target]
            line.target = onward[at]
            if onward[at] == onward[at + 1]:
                line.operation = _DROPPED
            continue
        if is_conditional(line.operation):
            live[at] |= live[line.target]
            line.target = onward[line.target]
        elif line.operation == STORE and live[at] >> line.slot & 1:
            live[at] &= ~(1 << line.slot)
        elif line.operation == _DROPPED or not uses[line.target].is_read:
            line.operation, onward[at] = _DROPPED, onward[at + 1]
            continue
        elif line.operation == STORE:
            line.operation = MOVE
        elif line.operation == RECALL:
            live[at] |= 1 << line.first
        uses[line.first].is_read = True
        uses[line.second].is_read |= _is_binary(line.operation)


@routine
def _close_up(code: Code) -> int:
    places, count = np.empty(len(code) + 1, np.int64), 0
    for at in range(len(code)):
        places[at], code[count] = count, code[at]
        count += code[at].operation != _DROPPED
    places[len(code)] = count
    for line in code[:count]:
        if _branches(line.operation):
            line.target = places[line.target]
    return count


@entry
def tighten(code: Code, registers: Floats) -> int:
    """Rewrite one tree's instructions in place, and give how many are left.

    They leave the same values in the slots, but not the tree's own value, which nothing uses.
    """
    uses = _survey(code, registers)
    _share_values(code, uses, registers)
    _drop_unread(code, uses)
    return _close_up(code)
