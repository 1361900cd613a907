"""Primitive sets: the names that a world gives to operations."""

import math
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from exapt_envs.compiled import entry
from exapt_envs.settings import unknown
from exapt_evolve.programs.operations import ARITIES, CONSTANT
from exapt_evolve.programs.tree import MAX_SIZE, MAX_SLOTS, NODE, Palette, Tree, summarised


class Primitive(NamedTuple):
    name: str
    operation: int
    slot: int = 0  # a register, a symbol's value, or the number of a world's primitive
    arguments: int = 0  # only for SENSE and ACT, which take up to two

    @property
    def arity(self) -> int:
        return ARITIES.get(self.operation, self.arguments)


class PrimitiveSet:
    """The nodes that trees may have. No constant may be larger than `largest_constant`."""

    def __init__(self, primitives: Iterable[Primitive], largest_constant: float = math.inf):
        self.primitives = tuple(primitives)
        self.largest_constant = largest_constant
        self.by_name = {primitive.name: primitive for primitive in self.primitives}
        self.by_kind = {(p.operation, p.slot): p for p in self.primitives}
        if not len(self.primitives) == len(self.by_name) == len(self.by_kind):
            raise ValueError("two primitives have the same name or the same meaning")
        if any(primitive.slot >= MAX_SLOTS for primitive in self.primitives):
            raise ValueError(f"a program can have at most {MAX_SLOTS:,} inputs")
        kinds = np.array([(p.operation, p.arity, p.slot, 1, 1, 0) for p in self.primitives], NODE)
        self.palette = Palette(kinds[kinds["arity"] == 0], kinds[kinds["arity"] > 0])
        if len(self.palette.terminals) == 0:
            raise ValueError("a primitive set needs at least one terminal")

    def find(self, name: str) -> Primitive:
        """The primitive of this name, in any letter case that leaves no doubt."""
        if name in self.by_name:
            return self.by_name[name]
        alike = [p for p in self.primitives if p.name.casefold() == name.casefold()]
        if len(alike) != 1:
            raise ValueError(unknown("primitive", name, self.by_name))
        return alike[0]

    def only(self, names: Iterable[str]) -> "PrimitiveSet":
        """A smaller set. Its trees are trees of this one too."""
        chosen = set(map(self.find, names))
        return PrimitiveSet((p for p in self.primitives if p in chosen), self.largest_constant)

    def checked(self, nodes: Tree, trees: int = 1) -> Tree:
        """Stored nodes made safe to run, if they are so many whole trees of this set."""
        nodes = np.array(nodes, NODE)
        if nodes.ndim != 1 or not np.isin(_kinds(nodes), _kinds(np.hstack(self.palette))).all():
            raise ValueError("the program has a node that is not in its primitive set")
        constants = nodes["content"][nodes["operation"] == CONSTANT].view(np.float64)
        if not (np.isfinite(constants) & (np.abs(constants) <= self.largest_constant)).all():
            raise ValueError("the program has a constant that is too large, or not a number")
        ends = tree_ends(nodes)
        if len(ends) != trees or len(nodes) not in ends:
            raise ValueError(f"the program's nodes do not make {trees} whole tree(s)")
        if np.diff(ends, prepend=0).max() > MAX_SIZE:
            raise ValueError(f"a tree can have at most {MAX_SIZE:,} nodes")
        _summarise(nodes)
        return nodes


def tree_ends(nodes: Tree) -> NDArray[np.int64]:
    """Where whole trees end, going by the nodes' arities alone."""
    # That is wherever the count of nodes, less the arguments asked for, sets a record.
    surplus = np.cumsum(1 - nodes["arity"].astype(np.int64)).clip(0, None)
    return np.flatnonzero(np.diff(np.maximum.accumulate(surplus), prepend=0)) + 1


def _kinds(nodes: Tree) -> Tree:
    return (nodes["slot"].astype(np.int64) * 256 + nodes["operation"]) * 256 + nodes["arity"]


@entry
def _summarise(nodes: Tree) -> None:
    summarised(nodes)
