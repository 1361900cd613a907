"""Running a wired brain on the shared interpreter."""

from typing import NamedTuple

import numpy as np

from exapt_envs.compiled import entry, uncounted
from exapt_envs.creature.layout import CLOCK, CREATURE_SENSES, seconds_elapsed
from exapt_envs.spaces import Floats
from exapt_evolve.creatures.wiring import Wiring
from exapt_evolve.programs.interpreter import (
    INSTRUCTION,
    INSTRUCTIONS_PER_NODE,
    Code,
    assemble_all,
    execute,
)
from exapt_evolve.programs.operations import bounded
from exapt_evolve.programs.tree import NODE, Tree, summarised


class Brain(NamedTuple):
    code: Code
    registers: Floats
    commands: Floats  # the register of each value of an action


def new_brain(wiring: Wiring) -> Brain:
    """A brain whose outputs and states are all 0."""
    shared, trees, commands = wiring
    nodes = np.array([(*kind, 1, 1, bits) for tree in trees for *kind, bits in tree], NODE)
    code = np.empty(INSTRUCTIONS_PER_NODE * len(nodes), INSTRUCTION)
    registers = np.zeros(shared + len(trees) + len(nodes))
    stop = _assemble(nodes, code, registers, shared, len(trees))
    return Brain(code[:stop], registers, np.array(commands, np.uint32))


@uncounted
def think(brain: Brain, observation: Floats, action: Floats) -> None:
    code, registers, commands = brain
    registers[CLOCK] = seconds_elapsed(np.float64(observation[CLOCK]))
    for index in range(CREATURE_SENSES, len(observation)):
        registers[index] = observation[index]
    execute(code, registers, np.int64(0), len(code))  # type: ignore[arg-type]
    for index in range(len(commands)):
        action[index] = bounded(registers[commands[index]])


@entry
def _assemble(nodes: Tree, code: Code, registers: Floats, shared: int, trees: int) -> int:
    return assemble_all(summarised(nodes), code, registers, shared, trees)
