"""The navigator's language, with the settings of Tables 7.2 and 7.5."""

from collections.abc import Callable, Mapping
from functools import cached_property
from typing import Any, ClassVar

import numpy as np
from gymnasium import spaces

from exapt_envs.navigator.senses import OBSERVATIONS
from exapt_envs.navigator.state import action_space
from exapt_envs.navigator.tasks import NavigatorTask
from exapt_envs.spaces import Floats
from exapt_envs.task import Task
from exapt_evolve.evaluation import Trial
from exapt_evolve.programs.agents import Programs
from exapt_evolve.programs.language import Language
from exapt_evolve.programs.navigator_primitives import PRIMITIVES, SLOTS, Brain, control
from exapt_evolve.programs.navigator_pruning import simplified
from exapt_evolve.programs.navigator_shortcut import Memory
from exapt_evolve.programs.primitives import PrimitiveSet
from exapt_evolve.programs.tree import Tree


class NavigatorLanguage(Language):
    """One tree, run once a cycle for its effects. Steering and thrust hold until set again."""

    name = "navigator"
    population = 50
    obeys_cutoffs = True
    # Table 7.2 says only that the operators limit the size. They do so here as Table 10.1 says.
    defaults: ClassVar[Mapping[str, Any]] = {
        "tournament": 4,
        "crossover": 0.5,
        "max_size": 1000,
        "initialiser": "sized",
        "initial_size": 100,
        "sizing_rounds": 10,
        "crossovers": {"descending": 0.5, "lockstep": 0.5},
        "mutations": {"subtree": 0.5, "lower": 0.25, "raise": 0.25},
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
        return control

    def new_brain(self, nodes: Tree) -> Brain:
        return Brain(*self.assembled(nodes, SLOTS), taken=np.zeros(0, np.uint8))

    def pruned(self, nodes: Tree) -> Tree:
        return simplified(nodes)

    def play(self, programs: Programs, task: Task, trial: Trial) -> Floats | None:
        # A user's subclass may sense or start otherwise, which the shortcut would not follow.
        usual = task.kernels is NavigatorTask.kernels and type(task).reset is NavigatorTask.reset
        if not (usual and isinstance(task, NavigatorTask)):
            return None
        return self._memory.play(programs, task, trial)

    @cached_property
    def _memory(self) -> Memory:
        return Memory()
