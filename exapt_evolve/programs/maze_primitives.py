"""The maze runner's primitives (Table 10.1): each looks at one cell, and may take one act."""

from exapt_envs.compiled import uncounted
from exapt_envs.maze import grid, rules
from exapt_envs.maze.grid import BACKWARD, BLANK, FORWARD, WALL
from exapt_envs.maze.rules import CURRENT
from exapt_evolve.programs.operations import ACT, IF_EQUAL, IF_SENSE, SENSE, SEQUENCE, SYMBOL
from exapt_evolve.programs.primitives import Primitive, PrimitiveSet

EXECUTIONS_PER_CELL = 2
NO_ACT = -1

_MOVE_FORWARD, _MOVE_BACKWARD, _GET, _IF_WALL, _PAINT, _FACE = range(6)

PRIMITIVES = PrimitiveSet(
    [
        Primitive("BLANK", SYMBOL, BLANK),
        Primitive("WALL", SYMBOL, WALL),
        Primitive("CURRENT", SYMBOL, CURRENT),
        Primitive("FORWARD", SYMBOL, FORWARD),
        Primitive("BACKWARD", SYMBOL, BACKWARD),
        Primitive("RIGHT", SYMBOL, grid.RIGHT),
        Primitive("LEFT", SYMBOL, grid.LEFT),
        Primitive("MOVE_FORWARD", ACT, _MOVE_FORWARD),
        Primitive("MOVE_BACKWARD", ACT, _MOVE_BACKWARD),
        Primitive("GET", SENSE, _GET, arguments=1),
        Primitive("PAINT", ACT, _PAINT, arguments=1),
        Primitive("FACE", ACT, _FACE, arguments=1),
        Primitive("IF_WALL", IF_SENSE, _IF_WALL),
        Primitive("IF_EQUAL", IF_EQUAL),
        Primitive("DO", SEQUENCE),
    ]
)


@uncounted
def cell_read(slot: int, argument: int) -> int:
    """Which cell a primitive looks at, before it acts."""
    if slot <= _MOVE_BACKWARD:
        return FORWARD if slot == _MOVE_FORWARD else BACKWARD
    return argument if slot <= _IF_WALL else CURRENT


@uncounted
def value_and_act(slot: int, argument: int, seen: int) -> tuple[int, int]:
    """What a primitive gives, having seen that cell, and the act that it takes, or NO_ACT."""
    if slot <= _MOVE_BACKWARD:
        return seen, rules.MOVE_FORWARD if slot == _MOVE_FORWARD else rules.MOVE_BACKWARD
    if slot == _IF_WALL:
        return int(seen == WALL), NO_ACT
    if slot == _PAINT and argument <= BLANK:
        return seen, rules.PAINT + argument
    if slot == _FACE and FORWARD < argument < BLANK:
        return (seen - argument) & 3 if seen < BLANK else seen, rules.FACE + argument
    return seen, NO_ACT
