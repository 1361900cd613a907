"""What a node can do. A primitive set gives some of these a name."""

import math

from exapt_envs.compiled import kernel

(
    # Terminals that need no instruction.
    CONSTANT,  # a number of its own, drawn from [-1, 1] when the node is made
    SYMBOL,  # the number `slot`
    INPUT,  # register `slot`, which does not change during an execution
    # Calculations on one argument.
    NEGATE,
    SIGNED_SQUARE,
    SIGNED_ROOT,
    SINE,
    COSINE,
    TANH,
    EXPONENTIAL,
    LOGARITHM,  # of the magnitude, and 0 at 0
    # Calculations on two.
    ADD,
    SUBTRACT,
    MULTIPLY,
    DIVIDE,  # 1 where the divisor is 0
    BOUNDED_ADD,
    BOUNDED_SUBTRACT,
    BOUNDED_DIVIDE,
    # Nodes that depend on more than their arguments.
    WAVE,  # sin(register `slot` + 2 pi argument)
    RECALL,  # register `slot`, which a STORE may change
    STORE,  # put the argument in register `slot`, and give it
    SENSE,  # the world's primitive number `slot`, which changes nothing
    ACT,  # the world's primitive number `slot`, which has an effect
    SEQUENCE,  # both arguments in order, giving the second
    # Conditionals. The last two arguments are "then" and "else", and only one is executed.
    IF_NEGATIVE,
    IF_NOT_NEGATIVE,
    IF_EQUAL,
    IF_SENSE,  # whether the world's primitive number `slot` gives other than 0
    # Instructions that are not nodes.
    MOVE,
    JUMP,
) = range(30)

ARITIES = {
    **dict.fromkeys((CONSTANT, SYMBOL, INPUT, RECALL), 0),
    **dict.fromkeys((*range(NEGATE, ADD), WAVE, STORE), 1),
    **dict.fromkeys((*range(ADD, WAVE), SEQUENCE), 2),
    **dict.fromkeys((IF_NEGATIVE, IF_NOT_NEGATIVE, IF_SENSE), 3),
    IF_EQUAL: 4,
}
MAX_ARITY = 4

_SMALLEST_DIVISOR = 1e-5


@kernel
def is_calculation(operation: int) -> bool:
    return NEGATE <= operation <= BOUNDED_DIVIDE


@kernel
def is_conditional(operation: int) -> bool:
    return IF_NEGATIVE <= operation <= IF_SENSE


@kernel
def bounded(value: float) -> float:
    return min(1.0, max(-1.0, value))


@kernel
def calculate(operation: int, first: float, second: float) -> float:
    """The value of a calculation. Those on one argument ignore `second`."""
    if operation == ADD:
        return first + second
    if operation == SUBTRACT:
        return first - second
    if operation == MULTIPLY:
        return first * second
    if operation == BOUNDED_ADD:
        return bounded(first + second)
    if operation == BOUNDED_SUBTRACT:
        return bounded(first - second)
    if operation == BOUNDED_DIVIDE:
        divisor = max(abs(second), _SMALLEST_DIVISOR)
        return bounded(first / (-divisor if second < 0 else divisor))
    if operation == DIVIDE:
        return first / second if second != 0 else 1.0
    if operation == NEGATE:
        return -first
    if operation == SIGNED_SQUARE:
        return first * abs(first)
    if operation == SIGNED_ROOT:
        return math.copysign(math.sqrt(abs(first)), first)
    if operation == SINE:
        return math.sin(first)
    if operation == COSINE:
        return math.cos(first)
    if operation == TANH:
        return math.tanh(first)
    if operation == EXPONENTIAL:
        return math.exp(first)
    return math.log(abs(first)) if first != 0 else 0.0


@kernel
def holds(operation: int, first: float, second: float) -> bool:
    """Whether a conditional, other than IF_SENSE, takes its "then" branch."""
    if operation == IF_NEGATIVE:
        return first < 0
    if operation == IF_NOT_NEGATIVE:
        return not first < 0
    return first == second
