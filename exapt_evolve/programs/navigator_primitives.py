"""The navigator's primitives (Tables 7.2 and 7.5), and the controller that runs them."""

from typing import NamedTuple

from exapt_envs.compiled import uncounted
from exapt_envs.navigator.state import STEER, SWITCH, THRUST
from exapt_envs.spaces import Floats
from exapt_evolve.programs import operations as op
from exapt_evolve.programs.interpreter import Code, interpreter
from exapt_evolve.programs.primitives import Primitive, PrimitiveSet

# The registers are the thesis's ten sensors, which begin the observation, and then the switch.
SENSORS = ("FA", "LA", "RA", "TDR", "TDS", "DDR", "DDS", "S", "V", "TAR")
STEER_SLOT, THRUST_SLOT, SWITCH_SLOT = SENSORS.index("S"), SENSORS.index("V"), len(SENSORS)
SLOTS = SWITCH_SLOT + 1

PRIMITIVES = PrimitiveSet(
    [
        *(
            Primitive(name, op.RECALL if slot in (STEER_SLOT, THRUST_SLOT) else op.INPUT, slot)
            for slot, name in enumerate(SENSORS)
        ),
        Primitive("ERC", op.CONSTANT),
        Primitive("SS", op.STORE, STEER_SLOT),
        Primitive("SV", op.STORE, THRUST_SLOT),
        Primitive("SW", op.STORE, SWITCH_SLOT),
        Primitive("+", op.BOUNDED_ADD),
        Primitive("-", op.BOUNDED_SUBTRACT),
        Primitive("*", op.MULTIPLY),
        Primitive("/", op.BOUNDED_DIVIDE),
        Primitive("SQR", op.SIGNED_SQUARE),
        Primitive("SQRT", op.SIGNED_ROOT),
        Primitive("IF", op.IF_NOT_NEGATIVE),
        Primitive("NEG", op.NEGATE),
    ],
    largest_constant=1.0,
)

THEN, OTHERWISE = 1, 2  # bits for the branches of an IF


class Brain(NamedTuple):
    code: Code
    registers: Floats
    taken: Floats  # for each watched IF, the branches that it has taken


@uncounted
def _watched_test(taken: Floats, slot: int, value: float, _: float) -> tuple[float, bool]:
    """An IF that has been made an IF_SENSE, whose slot is its place in the tree."""
    holds = op.holds(op.IF_NOT_NEGATIVE, value, value)
    taken[slot] |= THEN if holds else OTHERWISE
    return 1.0 if holds else 0.0, False


_run = interpreter(_watched_test)


@uncounted
def control(brain: Brain, observation: Floats, action: Floats) -> None:
    registers = brain.registers
    for slot in range(len(SENSORS)):
        registers[slot] = observation[slot]
    registers[SWITCH_SLOT] = 0.0
    _run(brain.code, registers, 0, len(brain.code), brain.taken)
    action[STEER], action[THRUST] = registers[STEER_SLOT], registers[THRUST_SLOT]
    action[SWITCH] = registers[SWITCH_SLOT]
