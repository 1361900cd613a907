"""The navigator's programs: the primitives and settings of Tables 7.2 and 7.5."""

from collections.abc import Callable
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from gymnasium import spaces

from exapt_envs.compiled import uncounted
from exapt_envs.navigator.senses import OBSERVATIONS
from exapt_envs.navigator.state import STEER, SWITCH, THRUST, action_space
from exapt_envs.spaces import Floats
from exapt_evolve.programs import operations as op
from exapt_evolve.programs.interpreter import Code, execute
from exapt_evolve.programs.language import Language
from exapt_evolve.programs.navigator_stores import without_dead_stores
from exapt_evolve.programs.primitives import Primitive, PrimitiveSet
from exapt_evolve.programs.text import parse
from exapt_evolve.programs.tree import Tree

# The registers are the thesis's ten sensors, which begin the observation, and then the switch.
_SENSORS = ("FA", "LA", "RA", "TDR", "TDS", "DDR", "DDS", "S", "V", "TAR")
_STEER, _THRUST, _SWITCH = _SENSORS.index("S"), _SENSORS.index("V"), len(_SENSORS)

PRIMITIVES = PrimitiveSet(
    [
        *(
            Primitive(name, op.RECALL if slot in (_STEER, _THRUST) else op.INPUT, slot)
            for slot, name in enumerate(_SENSORS)
        ),
        Primitive("ERC", op.CONSTANT),
        Primitive("SS", op.STORE, _STEER),
        Primitive("SV", op.STORE, _THRUST),
        Primitive("SW", op.STORE, _SWITCH),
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
_IDLE = parse("0", PRIMITIVES)  # stands for every program that sets nothing


class Brain(NamedTuple):
    code: Code
    registers: Floats


@uncounted
def _control(brain: Brain, observation: Floats, action: Floats) -> None:
    registers = brain.registers
    for slot in range(len(_SENSORS)):
        registers[slot] = observation[slot]
    registers[_SWITCH] = 0.0
    execute(brain.code, registers, 0, len(brain.code))
    action[STEER], action[THRUST] = registers[_STEER], registers[_THRUST]
    action[SWITCH] = registers[_SWITCH]


class NavigatorLanguage(Language):
    """One tree, run once a cycle for its effects. Steering and thrust hold until set again."""

    name = "navigator"
    population = 50
    value_needed = False
    defaults = {  # noqa: RUF012
        "tournament": 4,
        "crossover": 0.5,
        "max_size": 1000,
        "initialiser": "sized",
        "initial_size": 100,
        "sizing_rounds": 10,
        "crossovers": {"uniform": 0.5, "lockstep": 0.5},
        "mutations": {"subtree": 0.5, "lower": 0.25, "raise": 0.25},
        "mutation_size": 100,
    }

    @property
    def primitives(self) -> PrimitiveSet:
        return PRIMITIVES

    @property
    def observation_size(self) -> int:
        return len(OBSERVATIONS)

    @cached_property
    def action_space(self) -> spaces.Space[Any]:
        return action_space()

    @property
    def controller(self) -> Callable[..., None]:
        return _control

    def new_brain(self, nodes: Tree) -> Brain:
        return Brain(*self.assembled(nodes, shared=_SWITCH + 1))

    def pruned(self, nodes: Tree) -> Tree:
        """Dropping a store can leave more code dead, and dropping that, more stores."""
        while True:
            nodes = super().pruned(nodes)
            if len(nodes) == 1:
                return _IDLE
            kept = np.empty_like(nodes)
            count = without_dead_stores(nodes, kept)
            if count == len(nodes):
                return nodes
            nodes = kept[:count]
