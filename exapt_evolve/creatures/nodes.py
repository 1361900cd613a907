"""The 23 node types of a creature's trees (Graham 2008, table B.1)."""

import numpy as np

from exapt_evolve.creatures.genes import PackedTree
from exapt_evolve.programs import operations as op
from exapt_evolve.programs.primitives import Primitive, PrimitiveSet
from exapt_evolve.programs.tree import NODE, Tree

# What a node reads. Wiring a brain turns each into a register, or a number that the body fixes.
(
    GSTATE,
    LSTATE,
    ROUTPUT,
    POUTPUT,
    COUTPUT,
    CAVG,
    CSENSOR,
    ISENSOR1,
    ISENSOR2,
    ANGLE1,
    ANGLE2,
    MIRROR,
    AXIS,
    GSINE,
    LSINE,
) = SOURCES = range(15)

CREATURE_NODES = PrimitiveSet(
    [
        Primitive("RND", op.CONSTANT),
        Primitive("GSTATE", op.INPUT, GSTATE),
        Primitive("ROUTPUT", op.INPUT, ROUTPUT),
        Primitive("COUTPUT", op.INPUT, COUTPUT),
        Primitive("GSINE", op.WAVE, GSINE),
        Primitive("SSQR", op.SIGNED_SQUARE),
        Primitive("SSQRT", op.SIGNED_ROOT),
        Primitive("NEG", op.NEGATE),
        Primitive("MULT", op.MULTIPLY),
        Primitive("BADD", op.BOUNDED_ADD),
        Primitive("BSUB", op.BOUNDED_SUBTRACT),
        Primitive("IF", op.IF_NEGATIVE),
    ],
    largest_constant=1.0,
)

SEGMENT_NODES = PrimitiveSet(
    [
        *CREATURE_NODES.primitives,
        Primitive("LSTATE", op.INPUT, LSTATE),
        Primitive("POUTPUT", op.INPUT, POUTPUT),
        Primitive("CAVG", op.INPUT, CAVG),
        Primitive("CSENSOR", op.INPUT, CSENSOR),
        Primitive("ISENSOR1", op.INPUT, ISENSOR1),
        Primitive("ISENSOR2", op.INPUT, ISENSOR2),
        Primitive("ANGLE1", op.INPUT, ANGLE1),
        Primitive("ANGLE2", op.INPUT, ANGLE2),
        Primitive("MIRROR", op.INPUT, MIRROR),
        Primitive("AXIS", op.INPUT, AXIS),
        Primitive("LSINE", op.WAVE, LSINE),
    ],
    largest_constant=1.0,
)

ZERO_TREE: PackedTree = np.array([(op.CONSTANT, 0, 0, 1, 1, 0)], NODE).tobytes()


def unpacked(tree: PackedTree) -> Tree:
    return np.frombuffer(bytearray(tree), NODE)
