"""The six navigator tasks: Table 7.1's four epochs, and Table 7.4's two fitness functions."""

from collections.abc import Callable
from functools import cached_property
from typing import Any, ClassVar

import numpy as np
from gymnasium import spaces
from pydantic import Field

from exapt_envs.navigator import cycle, fitness, senses, start
from exapt_envs.navigator import state as layout
from exapt_envs.navigator.arena import MAX_TARGETS
from exapt_envs.navigator.state import State
from exapt_envs.spaces import Floats
from exapt_envs.task import FITNESS, Kernels, Measure, Task

MAX_HORIZON = 1_000_000


def _horizon(default: int) -> Any:
    return Field(default, ge=1, le=MAX_HORIZON, description="The cycles in an episode")


def _wander(default: float) -> Any:
    return Field(default, ge=0, le=10, description="The most that a target's speed changes a cycle")


def _targets() -> Any:
    return Field(MAX_TARGETS, ge=1, le=MAX_TARGETS, description="The number of targets")


class NavigatorTask(Task):
    """A triangle that steers among round targets. A step is one cycle of 0.4 seconds.

    Actions: steer (positive is left), thrust (negative is backwards) and switch (above 0.5, the
    trackers move on to the next target and depot, in the open arena only), each from -1 to 1.
    Repeating the observed `steer` and `thrust` is what a program does by setting neither.

    Observations: those named in `senses.OBSERVATIONS`, each within -1 to 1.
    """

    world = "navigator"
    render_modes = ("rgb_array",)
    kernels = Kernels(cycle.step, senses.observe, fitness.judge)
    world_options = ("thrust", "top_speed", "turn_rate", "damping")
    render_fps = 25

    goal: ClassVar[int]
    measure_name: ClassVar[str]

    horizon: int
    thrust: float = Field(15.0, gt=0, le=50, description="The speed that full thrust adds a cycle")
    # Any faster, and a substep could carry a target past the middle of an obstacle.
    top_speed: float = Field(25.0, gt=0, le=40, description="In units a second")
    turn_rate: float = Field(1.0, gt=0, le=3, description="Radians a second at full steer")
    damping: float = Field(0.3, gt=0, le=0.9, description="The share of speed left after a second")

    @property
    def walled(self) -> bool:
        return self.goal not in (layout.PUSH_IN_TIERS, layout.PUSH)

    @cached_property
    def measure(self) -> Measure:
        maximise = self.goal == layout.PUSH
        return Measure(self.measure_name, maximise, fitness.COMPONENT_NAMES, ("x", "y"))

    @cached_property
    def observation_space(self) -> spaces.Box:
        return senses.observation_space()

    @cached_property
    def action_space(self) -> spaces.Box:
        return layout.action_space()

    @cached_property
    def rules(self) -> Floats:
        rules = np.zeros(1, layout.RULES)
        values = {"goal": self.goal, "walled": self.walled, "targets": 1, **self.model_dump()}
        for name in values.keys() & set(layout.RULES.names or ()):
            rules[name] = values[name]
        return rules

    @property
    def max_steps(self) -> int:
        return self.horizon

    @property
    def reset_kernel(self) -> Callable[..., None]:
        return start.start

    def new_state(self) -> State:
        state = layout.allocate(self.rules)
        self.reset(state, 0)
        return state

    def reset(self, state: State, seed: int) -> None:
        start.reset(self.rules, state, seed)

    def episode_return(self, outcome: Floats) -> float:
        return float(fitness.worth.py_func(self.goal, outcome[FITNESS]))  # type: ignore[attr-defined]

    def render(self, state: State, mode: str) -> Floats:
        from exapt_envs.navigator.picture import draw

        return draw(state, self.observe(state)[:3])


class NavigatorApproach(NavigatorTask):
    """Get close to a target in an empty, walled arena, and far from the start.

    Actions and Observations: as `NavigatorTask`.

    Reward: adds up to -A / 100. The fitness A, which is minimised, is the mean distance from the
    target less a quarter of the farthest distance from the start.

    Ending: terminates at the horizon.
    """

    goal = layout.APPROACH
    measure_name = "approach cost (function A)"

    horizon: int = _horizon(160)
    obstacles: bool = Field(False, description="Whether five obstacles stand in the arena")
    wander: float = _wander(0.0)


class NavigatorAvoid(NavigatorApproach):
    """Get close to a target among obstacles, without touching them or the walls.

    Actions and Observations: as `NavigatorTask`.

    Reward: adds up to -B / 100. The fitness B, which is minimised, is `NavigatorApproach`'s,
    worsened by the share of cycles spent in collision.

    Ending: terminates at the horizon.
    """

    goal = layout.AVOID
    measure_name = "approach cost with collisions (function B)"

    obstacles: bool = Field(True, description="Whether five obstacles stand in the arena")


class NavigatorChase(NavigatorAvoid):
    """Keep close to a moving target among obstacles.

    Actions and Observations: as `NavigatorTask`. Reward and Ending: as `NavigatorAvoid`.
    """

    wander: float = _wander(8.0)


class Navigator(NavigatorChase):
    """Pick up moving targets by touching them, and carry them one at a time to the depot.

    Actions and Observations: as `NavigatorTask`.

    Reward: adds up to 5 - log10(C). The fitness C, which is minimised, shrinks with each
    delivery, and by more for a quick one; collisions raise it.

    Ending: terminates at the horizon, or when every target has been delivered.
    """

    goal = layout.COLLECT
    measure_name = "collection cost (function C)"

    horizon: int = _horizon(1000)
    targets: int = _targets()


class NavigatorPushTiers(NavigatorTask):
    """Push one target to its depot in an open arena, with credit for each step on the way.

    Actions and Observations: as `NavigatorTask`.

    Reward: adds up to between 0 and 1 for moving, 1 and 2 for nearing the target, 2 and 3 for
    pushing it, and 3 and 4 for pushing it nearer its depot. Within a tier it is the logarithm of
    the distance concerned, scaled up by a late first switch and down by an early one. The
    fitness, which is minimised, has a million points to a tier.

    Ending: terminates at the horizon.
    """

    goal = layout.PUSH_IN_TIERS
    measure_name = "tiered pushing cost (function A)"

    horizon: int = _horizon(300)


class NavigatorPush(NavigatorTask):
    """Push twenty targets, each to its own depot, switching the trackers from pair to pair.

    Actions and Observations: as `NavigatorTask`.

    Reward: 1 when a target reaches its depot and -1 when one leaves, so that it adds up to the
    fitness: the targets in or touching their depots at the end.

    Ending: terminates at the horizon.
    """

    goal = layout.PUSH
    measure_name = "targets delivered"

    horizon: int = _horizon(3000)
    targets: int = _targets()
