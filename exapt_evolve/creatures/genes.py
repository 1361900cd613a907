"""The genotype (Graham 2008, B.3.2). Every part is immutable, so children share what they keep."""

import functools
import math
from typing import Any, NamedTuple, TypeAlias

from exapt_envs.creature.body import COLOURS, MAX_EDGE, MIN_EDGE

BRANCHES = 5
MAX_TREE_SIZE = 1000

# What each of a control's trees computes. The creature's own control has only the first two.
JOBS = ("output", "state", "angle", "torque")
OUTPUT, STATE, ANGLE, TORQUE = range(4)

PackedTree: TypeAlias = bytes  # of a tree's nodes, which makes it hashable


class Shape(NamedTuple):
    width: float  # along the segment's own x, y and z, before scaling
    height: float
    length: float
    scale: float  # of the segment and everything that grows from it
    anchor_x: float  # where its joint lies on its -z face
    anchor_y: float
    colour: int
    max_repeats: int  # on any path from the root
    successor: int  # the type that grows in its place after that


class Branch(NamedTuple):
    x: int  # a corner of the parent, or the middle of an edge or a face
    y: int
    z: int
    tilt: float  # degrees about the child's y axis
    twist: int  # degrees about its z axis
    kind: int  # its segment type
    mirror: bool  # grow a second child, reflected in the parent's yz plane
    flip: bool  # reflect the child in its own yz plane
    enabled: bool


class Form(NamedTuple):
    """The genes that build a type of segment."""

    shape: Shape
    branches: tuple[Branch, ...]


class Oscillator(NamedTuple):
    phase: float
    rate: float  # radians a second


class Control(NamedTuple):
    """The genes that drive a type of segment, or the creature as a whole."""

    oscillator: Oscillator
    trees: tuple[PackedTree, ...]  # in the order of JOBS


class Genome(NamedTuple):
    """A form and a control for each segment type. A brain for a given body has no forms."""

    forms: tuple[Form, ...]
    controls: tuple[Control, ...]
    creature: Control


@functools.cache
def gene_ranges(types: int) -> dict[str, tuple[Any, Any]]:
    """Each gene's least and greatest value, which are of its own type: float, int or bool."""
    return {
        **dict.fromkeys(("width", "height", "length"), (MIN_EDGE, MAX_EDGE)),
        "scale": (0.5, 1.5),
        **dict.fromkeys(("anchor_x", "anchor_y"), (-1.0, 1.0)),
        "colour": (0, COLOURS - 1),
        "max_repeats": (0, 12),
        **dict.fromkeys(("successor", "kind"), (0, types - 1)),
        **dict.fromkeys("xyz", (-1, 1)),
        "tilt": (-15.0, 15.0),
        "twist": (0, 359),
        **dict.fromkeys(("mirror", "flip", "enabled"), (False, True)),
        "phase": (0.0, 2 * math.pi),
        "rate": (-10.0, 10.0),
    }
