"""The rules of a navigator task and the state of an episode, as compiled code reads them."""

from typing import Any, NamedTuple

import numpy as np
from gymnasium import spaces

from exapt_envs.compiled import uncounted
from exapt_envs.navigator import chipmunk
from exapt_envs.navigator.arena import HULL, TARGET_RADIUS, length, solids
from exapt_envs.spaces import Floats

# Goals: functions A, B and C of the walled arena, then A and B of the open one.
APPROACH, AVOID, COLLECT, PUSH_IN_TIERS, PUSH = range(5)

STEER, THRUST, SWITCH = range(3)  # an action

RULES = np.dtype(
    [
        ("goal", np.int64),
        ("horizon", np.int64),
        ("targets", np.int64),
        ("walled", np.bool_),
        ("obstacles", np.bool_),
        ("wander", np.float64),
        ("thrust", np.float64),
        ("top_speed", np.float64),
        ("turn_rate", np.float64),
        ("damping", np.float64),
    ],
    align=True,
)

# The navigator comes first among the bodies, and the targets follow in the order of tracking.
NAVIGATOR, FIRST_TARGET = 0, 1
BODY = chipmunk.body_dtype("depot_x", "depot_y")

# The thesis's running measures of the distance to something: S, N and the closeness measure.
PURSUIT = np.dtype([("total", np.float64), ("count", np.int64), ("closeness", np.float64)])

# Every task keeps every tally, so that any task can judge any episode.
EPISODE = np.dtype(
    [
        ("seed", np.int64),
        ("cycles", np.int64),
        ("tracked", np.int64),  # the body that the trackers follow; NAVIGATOR once none is left
        ("present", np.int64),  # a bit for each target that is in the arena
        ("carrying", np.int64),
        ("delivered", np.int64),
        ("collisions", np.int64),  # the cycles spent touching a wall or an obstacle
        ("settled", np.int64),  # whether every target is asleep
        ("steer", np.float64),
        ("thrust", np.float64),
        ("paid", np.float64),  # the rewards so far
        ("to_target", PURSUIT),
        ("to_depot", PURSUIT),
        ("farthest", np.float64),  # from the start
        ("travelled", np.float64),
        # The rest is about the first target. Its gap is its distance from its depot.
        ("first_range", np.float64),
        ("first_gap", np.float64),
        ("pushed", np.float64),
        ("switch_cycle", np.int64),  # of the first switch, counting from 1; 0 for none
        ("switch_gap", np.float64),
    ],
    align=True,
)

# Where the navigator was at the start of a cycle, and what it did.
LOG = np.dtype([("x", np.float64), ("y", np.float64), ("action", np.float32, (3,))], align=True)


class State(NamedTuple):
    """One episode. A copy or a pickle replays it, since Chipmunk's caches cannot be copied."""

    rules: Floats
    episode: Floats
    bodies: Floats
    handles: Floats
    log: Floats
    rng: Floats

    def __reduce__(self) -> tuple[Any, ...]:
        from exapt_envs.navigator.cycle import replayed

        episode = self.episode[0]
        actions = self.log["action"][: episode["cycles"]].copy()
        return replayed, (self.rules, int(episode["seed"]), actions)


def action_space() -> spaces.Box:
    return spaces.Box(-1, 1, (3,), np.float32)


def allocate(rules: Floats) -> State:
    """Room for an episode, which must be reset before anything reads it."""
    rule = rules[0]
    bodies = np.zeros(FIRST_TARGET + rule["targets"], BODY)
    fixed = solids(rule["walled"], rule["obstacles"])
    return State(
        rules,
        np.zeros(1, EPISODE),
        bodies,
        chipmunk.new_handles(bodies, [HULL, *[TARGET_RADIUS] * rule["targets"], *fixed]),
        np.zeros(rule["horizon"], LOG),
        np.zeros(1, np.uint64),
    )


@uncounted
def gap(target: Any) -> float:
    """How far a target is from its depot."""
    return length(target.x - target.depot_x, target.y - target.depot_y)


@uncounted
def separation(first: Any, second: Any) -> float:
    return length(first.x - second.x, first.y - second.y)


@uncounted
def as_seen_by(navigator: Any, x: float, y: float) -> tuple[float, float]:
    """How far a point is ahead of the navigator, and how far to its left."""
    dx, dy = x - navigator.x, y - navigator.y
    return dx * navigator.cos + dy * navigator.sin, dy * navigator.cos - dx * navigator.sin
