"""What the six creature tasks share: their options, spaces, states and engines."""

import functools
import math
import pkgutil
from functools import cached_property
from typing import Annotated, Any, ClassVar, Literal, Self

import numpy as np
from gymnasium import spaces
from pydantic import Field, field_validator, model_validator

from exapt_envs.compiled import entry
from exapt_envs.creature import cycle, layout, measures, senses
from exapt_envs.creature.bodies import find_body
from exapt_envs.creature.body import MAX_SEGMENTS, Body
from exapt_envs.creature.mujoco_link import LINK
from exapt_envs.creature.spheres import sphere_capacity
from exapt_envs.creature.state import (
    BLOCK,
    COMPONENT_NAMES,
    GRAVITY,
    RULES,
    SPHERE,
    WORLD,
    Arrays,
    Physics,
    State,
    describe_segments,
)
from exapt_envs.settings import unknown
from exapt_envs.spaces import Floats, first_illegal
from exapt_envs.task import FITNESS, ILLEGAL, Kernels, Measure, Task

MAX_HORIZON = 1_000_000
ENGINES = {
    "mujoco": "exapt_envs.creature.mujoco_engine:MujocoEngine",
    "pybullet": "exapt_envs.creature.bullet_engine:BulletEngine",
}
MOST_SEGMENTS = {"mujoco": MAX_SEGMENTS, "pybullet": 60}  # pybullet has room for 128 coordinates
Horizon = Annotated[int, Field(ge=1, le=MAX_HORIZON)]
Weights = dict[str, Annotated[float, Field(ge=0, le=1)]]
Pixels = Annotated[int, Field(ge=16, le=4096)]
Scalable = Literal["distance", "max_height", "mean_height"]

_CLEARANCE = 0.05


class CreatureTask(Task):
    """A creature of boxes, in some scenery, judged by a weighted sum of six components."""

    world = "creature"
    render_modes = ("rgb_array",)
    kernels = Kernels(cycle.step, senses.observe, measures.judge)
    world_options = (
        "body",
        "engine",
        "time_step",
        "max_turn",
        "frame_skip",
        "interpenetration",
        "max_speed",
        "joint_strength",
        "picture_size",
    )
    drops_spheres: ClassVar[bool] = False
    seeded: ClassVar[bool] = False  # whether an episode depends on its seed
    reward_scale: ClassVar[float] = 1.0

    body: Any = "quadruped"  # a name, a champion's file, a Body, or a Body's data
    engine: Literal["mujoco", "pybullet"] = "mujoco"
    time_step: float | None = Field(None, ge=1e-4, le=layout.CYCLE_SECONDS)  # seconds
    max_turn: float = Field(5.0, ge=0)  # degrees in a step, above which MuJoCo splits it; 0 never
    frame_skip: int = Field(1, ge=1, le=1000)  # control cycles in a step
    horizon: Horizon = 3000  # control cycles
    settling: int = Field(100, ge=0, le=MAX_HORIZON)  # cycles before the measures count
    weights: Weights = {"distance": 1.0}  # noqa: RUF012
    scaled: tuple[Scalable, ...] = ("distance", "max_height", "mean_height")  # in body lengths
    interpenetration: bool = False  # whether segments pass through one another
    max_speed: float = Field(80_000.0, gt=0, le=1e6)  # of a segment, before it explodes
    joint_strength: float = Field(2e6, gt=0)  # breaking torque, per unit of the segments' mass
    picture_size: tuple[Pixels, Pixels] = (480, 360)  # width and height

    @field_validator("time_step")
    @classmethod
    def _check_time_step(cls, seconds: float | None) -> float | None:
        if seconds and abs(math.remainder(layout.CYCLE_SECONDS / seconds, 1)) > 0.01:
            raise ValueError(f"{seconds} does not divide the 0.01 s cycle; try 0.005 or 0.001")
        return seconds

    @field_validator("weights")
    @classmethod
    def _check_weights(cls, weights: dict[str, float]) -> dict[str, float]:
        for name, weight in weights.items():
            if name not in COMPONENT_NAMES:
                raise ValueError(unknown("component", name, COMPONENT_NAMES))
            if weight and name in ("spheres", "transport") and not cls.drops_spheres:
                raise ValueError(f"{name!r} needs spheres: use SphereCatch or SphereTransport")
        if not any(weight for name, weight in weights.items() if name != "time_on_ground"):
            raise ValueError("give some weight to a component; time_on_ground only scales the rest")
        return weights

    @model_validator(mode="after")
    def _load(self) -> Self:
        """Report a bad body or a missing engine now, not at the first episode."""
        self.check_segments(len(self.phenotype))
        _engine_class(self.engine)
        return self

    def check_segments(self, count: int) -> None:
        """Raise `ValueError` if the engine cannot simulate a body with this many."""
        if count > (most := MOST_SEGMENTS[self.engine]):
            advice = ": use engine='mujoco'" if count <= MAX_SEGMENTS else ""
            raise ValueError(f"{self.engine} takes {most} segments at most, not {count}{advice}")

    @cached_property
    def phenotype(self) -> Body:
        try:
            return find_body(self.body)
        except ValueError as error:
            raise ValueError(f"body: {error}") from None

    @property
    def render_fps(self) -> float:  # type: ignore[override]
        return 1 / (layout.CYCLE_SECONDS * self.frame_skip)

    @cached_property
    def measure(self) -> Measure:
        weighted = [name for name, weight in self.weights.items() if weight]
        name = weighted[0] if len(weighted) == 1 else "weighted sum"
        return Measure(name, components=measures.OUTCOME_NAMES, behaviour=("x", "y"))

    @property
    def observation_space(self) -> spaces.Box:
        return _spaces(len(self.phenotype))[0]

    @property
    def action_space(self) -> spaces.Box:
        return _spaces(len(self.phenotype))[1]

    @cached_property
    def rules(self) -> Floats:
        weights = [self.weights.get(name, 0.0) for name in COMPONENT_NAMES]
        scaled = [name in self.scaled for name in COMPONENT_NAMES]
        lengths = self.horizon, self.settling, self.frame_skip
        return np.array([(*lengths, weights, scaled, self.reward_scale, self.max_speed)], RULES)

    @property
    def max_steps(self) -> int:
        return math.ceil(self.horizon / self.frame_skip)

    @property
    def fused(self) -> bool:
        return self.engine == "mujoco"

    def physics(self) -> Physics:
        turn = math.radians(self.max_turn or math.inf)
        return Physics(self.substeps(0.005), GRAVITY, False, self.interpenetration, turn)

    def substeps(self, default_step: float) -> int:
        return round(layout.CYCLE_SECONDS / (self.time_step or default_step))

    def set_scenery(self, world: Any) -> int:
        """Fill in the task's part of a WORLD record, and give the number of blocks needed."""
        return 0

    def new_state(self) -> State:
        body, world = self.phenotype, np.zeros(1, WORLD)
        segments = describe_segments(body, self.joint_strength)
        world["size"], world["mass"], world["clearance"] = body.size, body.masses.sum(), _CLEARANCE
        world["radius"] = body.radius
        world["forward"] = segments["rest_rotation"][0, 0]
        blocks = np.zeros(self.set_scenery(world[0]), BLOCK)
        spheres = np.zeros(sphere_capacity(self.horizon) if self.drops_spheres else 0, SPHERE)
        state = State(world, segments, blocks, spheres, np.zeros(1, LINK))
        state.engine = _engine_class(self.engine)(body, self.physics(), state)
        return state

    def reset(self, state: State, seed: int) -> None:
        cycle.restart(state, seed)
        state.engine.reset(state)

    def advance(self, state: State, action: Floats, observation: Floats) -> tuple[float, int]:
        if self.fused:
            return self._advance(self.rules, state, self.action_limits, action, observation)
        engine: Any = state.engine
        for _ in range(self.frame_skip):
            if not _begin_cycle(state, self.action_limits, action):
                return 0.0, ILLEGAL
            engine.advance(state)
            if not (running := _end_cycle(self.rules, state)):
                break
        return _end_step(self.rules, state, running, observation)

    def episode_return(self, outcome: Floats) -> float:
        return float(self.reward_scale * outcome[FITNESS])

    def close(self, state: State) -> None:
        state.engine.close()

    def render(self, state: State, mode: str) -> Floats:
        from exapt_envs.creature.drawing import draw

        return draw(self.phenotype, state, self.physics().water, self.picture_size)


@functools.cache
def _engine_class(name: str) -> Any:
    try:
        return pkgutil.resolve_name(ENGINES[name])
    except ImportError as error:
        other = next(engine for engine in ENGINES if engine != name)
        raise ValueError(
            f"the engine {name!r} is not installed ({error}). "
            f"Use engine={other!r}, or run `pip install {name}`, which may need a C++ compiler."
        ) from error


@functools.cache
def _spaces(segments: int) -> tuple[spaces.Box, spaces.Box]:
    limits = np.ones(layout.observation_size(segments), np.float32)
    limits[: layout.CREATURE_SENSES] = senses.LIMIT
    limits[layout.CLOCK] = MAX_HORIZON * layout.CLOCK_TICK
    return spaces.Box(-limits, limits), spaces.Box(-1, 1, (layout.action_size(segments),))


@entry
def _begin_cycle(state: Arrays, limits: Floats, action: Floats) -> bool:
    if first_illegal(limits, action) >= 0:
        return False
    cycle.before(state, action)
    return True


@entry
def _end_cycle(rules: Floats, state: Arrays) -> bool:
    return cycle.after(rules, state)


@entry
def _end_step(
    rules: Floats, state: Arrays, running: bool, observation: Floats
) -> tuple[float, int]:
    reward, status = cycle.conclude(rules, state, running)
    senses.observe(rules, state, observation)
    return reward, status
