"""Wiring a creature's 4b + 2 trees into one program, of only what can reach a joint.

The registers hold the observation; then the output and the state of the creature and of each
segment, as the last cycle left them; then the value of each of the program's trees.
"""

import functools
from typing import NamedTuple, TypeAlias

import numpy as np

from exapt_envs.compiled import entry
from exapt_envs.creature import layout
from exapt_envs.creature.body import Body
from exapt_envs.spaces import Floats
from exapt_evolve.creatures import nodes as source
from exapt_evolve.creatures.genes import ANGLE, OUTPUT, STATE, TORQUE, Control, Genome, PackedTree
from exapt_evolve.programs import operations as op
from exapt_evolve.programs.pruning import pruned
from exapt_evolve.programs.tree import Tree, make_constant

# Nodes in prefix order, each as its operation, arity, slot and the bits of its constant.
Expression: TypeAlias = tuple[tuple[int, int, int, int], ...]

_CREATURE = -1  # stands for the creature, among the segments
_SENSES = {
    source.CSENSOR: layout.CONTACT,
    source.ISENSOR1: layout.INCLINE,
    source.ISENSOR2: layout.INCLINE + 1,
    source.ANGLE1: layout.ANGLE,
    source.ANGLE2: layout.ANGLE + 1,
}
_COMMANDS = {layout.TARGET: ANGLE, layout.STRENGTH: TORQUE}


class Wiring(NamedTuple):
    """Equal wirings give equal actions for equal observations."""

    shared: int  # the registers before the first tree's value
    trees: tuple[Expression, ...]  # executed in order, once a cycle
    commands: tuple[int, ...]  # the register of each value of an action


class _Place(NamedTuple):
    """What a tree can know before the creature moves."""

    is_root: bool = False
    is_leaf: bool = False
    is_mirrored: bool = False
    axis: int = 0


def wire(genome: Genome, body: Body, kinds: tuple[int, ...]) -> Wiring:
    return _Loom(genome, body, kinds).wiring()


class _Loom:
    """Follows each joint's commands back to their sources, keeping one copy of equal trees."""

    def __init__(self, genome: Genome, body: Body, kinds: tuple[int, ...]) -> None:
        self._controls = dict(enumerate(genome.controls[kind] for kind in kinds))
        self._controls[_CREATURE] = genome.creature
        self._parents: list[int] = body.parents.tolist()
        self._mirrored: list[bool] = (np.linalg.det(body.rotations) < 0).tolist()
        self._first_memory = layout.observation_size(len(body))
        self._shared = self._first_memory + 2 * len(self._controls)
        self._trees: dict[Expression, int] = {}
        self._memories: list[tuple[int, int]] = []  # the outputs and states that something reads

    def wiring(self) -> Wiring:
        commands = tuple(
            self._value(segment, _COMMANDS[command], axis)
            for segment in range(1, len(self._parents))
            for axis in range(layout.AXES)
            for command in range(layout.AXIS_COMMANDS)
        )
        # The list grows on the way. Storing comes last, so that every tree reads the last cycle.
        stores = [
            ((op.STORE, 1, self._memory(segment, job), 0), *_read(self._value(segment, job)))
            for segment, job in self._memories
        ]
        return Wiring(self._shared, (*self._trees, *stores), commands)

    def _value(self, segment: int, job: int, axis: int = 0) -> int:
        """The register that holds what one of the trees computes."""
        place = _Place()
        if segment != _CREATURE:
            place = _Place(
                segment == 0, segment not in self._parents, self._mirrored[segment], axis
            )
        return self._computed(
            tuple(
                (operation, arity, self._register(segment, slot), 0)
                if operation in (op.INPUT, op.WAVE)
                else (operation, arity, slot, bits)
                for operation, arity, slot, bits in _live(self._controls[segment].trees[job], place)
            )
        )

    def _computed(self, expression: Expression) -> int:
        return self._trees.setdefault(expression, self._shared + len(self._trees))

    def _register(self, segment: int, slot: int) -> int:
        """Where a segment's tree finds one of its sources."""
        match slot:
            case source.GSTATE:
                return self._memory(_CREATURE, STATE)
            case source.COUTPUT:
                return self._memory(_CREATURE, OUTPUT)
            case source.LSTATE:
                return self._memory(segment, STATE)
            case source.ROUTPUT:
                return self._memory(0, OUTPUT)
            case source.POUTPUT:
                return self._memory(self._parents[segment], OUTPUT)
            case source.CAVG:
                return self._children_mean(segment)
            case source.GSINE:
                return self._phase(self._controls[_CREATURE])
            case source.LSINE:
                return self._phase(self._controls[segment])
        return layout.CREATURE_SENSES + layout.SEGMENT_SENSES * segment + _SENSES[slot]

    def _memory(self, segment: int, job: int) -> int:
        if (segment, job) not in self._memories:
            self._memories.append((segment, job))
        return self._first_memory + 2 * (segment + 1) + job

    def _phase(self, control: Control) -> int:
        phase, rate = map(_number, control.oscillator)
        return self._computed(_call(op.ADD, phase, _call(op.MULTIPLY, rate, _read(layout.CLOCK))))

    def _children_mean(self, segment: int) -> int:
        children = [child for child, parent in enumerate(self._parents) if parent == segment]
        outputs = [_read(self._memory(child, OUTPUT)) for child in children]
        total = functools.reduce(functools.partial(_call, op.ADD), outputs)
        return self._computed(_call(op.DIVIDE, total, _number(len(children))))


def _read(register: int) -> Expression:
    return ((op.INPUT, 0, register, 0),)


def _number(value: float) -> Expression:
    return ((op.CONSTANT, 0, 0, int(np.float64(value).view(np.uint64))),)


def _call(operation: int, first: Expression, second: Expression) -> Expression:
    return ((operation, 2, 0, 0), *first, *second)


@functools.lru_cache(maxsize=8192)
def _live(tree: PackedTree, place: _Place) -> Expression:
    """What is left of a tree once its place is known and its dead code is gone."""
    known = np.full(len(source.SOURCES), np.nan)
    known[source.MIRROR], known[source.AXIS] = -1.0 if place.is_mirrored else 1.0, place.axis
    if place.is_root:
        known[[source.POUTPUT, source.ANGLE1, source.ANGLE2]] = 0.0
    if place.is_leaf:
        known[source.CAVG] = 0.0
    return tuple(
        (operation, arity, slot, content if operation == op.CONSTANT else 0)
        for operation, arity, slot, _, _, content in _folded(source.unpacked(tree), known).tolist()
    )


@entry
def _folded(tree: Tree, known: Floats) -> Tree:
    for node in tree:
        if node.operation == op.INPUT and not np.isnan(known[node.slot]):
            make_constant(node, known[node.slot])
    return pruned(tree, np.bool_(True), np.zeros(2))  # type: ignore[arg-type]
