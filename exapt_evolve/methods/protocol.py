"""What the runner asks of a method."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Protocol

from gymnasium import Space

from exapt_envs.task import Task
from exapt_evolve.evaluation import Results


@dataclass(frozen=True)
class Setup:
    """What a method is built from, as `Method(setup, **settings)`."""

    observation_space: Space[Any]
    action_space: Space[Any]
    seed: int
    population: int | None = None  # the study's generation size, if it sets one
    task: Task | None = None  # the first stage's, or None for someone else's environment


class Method(Protocol):
    """Proposes agents and learns from their results.

    Optional hooks, which some studies need:

    - `practise(evaluator)`: before each `ask`, train step by step on the stage's task, and give
      the episodes and the steps used, which are charged to the budget;
    - `task_switched()`: a new stage begins with the next `ask`;
    - `take_migrant(index, agent)`: between `ask` and `tell`, `agent` replaces the one at `index`;
    - `parents`: shape (agents, 2), each agent's parents in the previous `ask`, -1 for none;
    - `cross(first, second, seed)`: a child of two agents, leaving the search undisturbed;
    - `adopt(agents)`: before the first `ask`, start from these agents;
    - `get_state()` and `set_state(state)`: after a `tell`, everything needed to go on, as dicts
      and lists of JSON values and NumPy arrays;
    - `champion`: after a `tell`, the index and fitness of the agent that the method holds best,
      where that is not simply the highest score;
    - `wants_case_errors = True`: fill in `Results.case_errors`;
    - `close()`: the run has ended, or a fresh start is replacing this method.
    """

    def ask(self) -> Sequence[Any]: ...

    def tell(self, results: Results) -> None: ...


def check_told(asked: Sequence[Any] | None, results: Results) -> None:
    """Refuse results that do not answer the last `ask`, which is None if it has been answered."""
    if asked is None:
        raise RuntimeError("tell() came before ask()")
    if len(results.outcomes) != len(asked):
        raise ValueError(f"{len(results)} results came for {len(asked)} agents")
