"""What a world tells the engine: its primitives, how they act, and the published settings."""

from abc import abstractmethod
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any, ClassVar, Self

import numpy as np
from gymnasium import spaces

from exapt_envs.compiled import join
from exapt_envs.settings import Settings, unknown
from exapt_envs.spaces import Floats
from exapt_envs.task import Task
from exapt_evolve.catalogue import look_up
from exapt_evolve.evaluation import Trial
from exapt_evolve.methods.protocol import Setup
from exapt_evolve.programs.interpreter import INSTRUCTION, INSTRUCTIONS_PER_NODE, Code, assemble_all
from exapt_evolve.programs.primitives import PrimitiveSet
from exapt_evolve.programs.pruning import pruned
from exapt_evolve.programs.tree import Tree, after, copy_nodes

if TYPE_CHECKING:
    from exapt_evolve.programs.agents import Programs

# Keyed by world. Any other world or environment is controlled in the general language.
LANGUAGES = {
    "regression": "exapt_evolve.programs.regression:RegressionLanguage",
    "general": "exapt_evolve.programs.general:GeneralLanguage",
    "navigator": "exapt_evolve.programs.navigator:NavigatorLanguage",
    "maze": "exapt_evolve.programs.maze:MazeLanguage",
}


def find_language(name: Any) -> "type[Language]":
    """A language of the table. Champion files name these, so import paths are refused."""
    if not isinstance(name, str) or name not in LANGUAGES:
        raise ValueError(unknown("language", name, LANGUAGES))
    language: type[Language] = look_up("language", name, LANGUAGES)
    return language


class Language(Settings):
    """How programs control a world. Its fields, if it has any, are saved with each champion."""

    name: ClassVar[str]  # its key in LANGUAGES
    defaults: ClassVar[Mapping[str, Any]] = {}  # for `GPSettings`
    population: ClassVar[int] = 100
    value_needed: ClassVar[bool] = True  # False where only a tree's effects matter
    obeys_cutoffs: ClassVar[bool] = False  # whether `play` can end episodes early
    precision: ClassVar[type[np.number[Any]]] = np.float64  # of the registers
    task_options: ClassVar[Mapping[str, Any] | None] = None  # which its programs bring

    @classmethod
    def from_setup(cls, setup: Setup) -> Self:
        return cls()

    @classmethod
    def defaults_for(cls, setup: Setup) -> Mapping[str, Any]:
        """Any defaults that depend on the task."""
        return {}

    @property
    @abstractmethod
    def primitives(self) -> PrimitiveSet:
        """Everything that a program may contain. Best written as a cached property."""

    @property
    def usual_primitives(self) -> PrimitiveSet:
        """Those that evolution draws from, unless the settings choose others."""
        return self.primitives

    @property
    def trees(self) -> int:
        """How many trees make a program."""
        return 1

    @property
    @abstractmethod
    def observation_size(self) -> int: ...

    @property
    @abstractmethod
    def action_space(self) -> spaces.Space[Any]: ...

    @property
    @abstractmethod
    def controller(self) -> Callable[..., None]:
        """A kernel `(brain, observation, action)`."""

    @abstractmethod
    def new_brain(self, nodes: Tree) -> Any:
        """What the controller needs to run this program for one episode; see `assembled`."""

    def play(self, programs: "Programs", task: Task, trial: Trial) -> Floats | None:
        """An exact shortcut for a whole population, as `Trial` describes, if there is one."""
        return None

    def pruned(self, nodes: Tree) -> Tree:
        """A program without its dead code."""
        kept, values = np.empty_like(nodes), np.zeros(2, self.precision)
        return kept[: join(_prune, dtype=values.dtype)(nodes, self.value_needed, values, kept)]

    def assembled(self, nodes: Tree, shared: int, prune: bool = True) -> tuple[Code, Floats]:
        """A program's instructions, pruned, and its registers.

        These start with `shared` zeros, for the slots that nodes name; each tree's value follows.
        """
        nodes = self.pruned(nodes) if prune else nodes
        code = np.empty(INSTRUCTIONS_PER_NODE * len(nodes), INSTRUCTION)
        registers = np.zeros(shared + self.trees + len(nodes), self.precision)
        stop = join(_assemble, dtype=registers.dtype)(nodes, code, registers, shared, self.trees)
        return code[:stop], registers

    def __reduce__(self) -> tuple[Any, ...]:
        # Cached properties may hold compiled functions and large caches.
        return type(self).parse, (self.model_dump(),)


def _prune(nodes: Tree, value_needed: bool, values: Floats, kept: Tree) -> int:
    root = count = 0
    while root < len(nodes):
        tree = pruned(nodes[root : after(nodes, root)], value_needed, values)
        root, count = after(nodes, root), copy_nodes(kept, count, tree, 0, len(tree))
    return count


def _assemble(nodes: Tree, code: Code, registers: Floats, shared: int, trees: int) -> int:
    return assemble_all(nodes, code, registers, shared, trees)
