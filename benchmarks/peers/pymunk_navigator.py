"""The navigator written the ordinary way: pymunk's public API and a tree interpreter in Python.

The tests hold the compiled world to this one, bit for bit. It takes only the layout from it.
"""

import math
from collections.abc import Iterator, Sequence
from typing import Any

import pymunk
from pymunk import Vec2d

from exapt_envs.navigator import arena
from exapt_envs.navigator.state import COLLECT, State

_SOLID = pymunk.ShapeFilter(categories=1)
_MOVABLE = pymunk.ShapeFilter(categories=2)
_SOLIDS_ONLY = pymunk.ShapeFilter(mask=1)


def splitmix(state: int) -> Iterator[float]:
    """Uniform floats in [0, 1), from SplitMix64."""
    while True:
        state = value = (state + 0x9E3779B97F4A7C15) % 2**64
        value = (value ^ value >> 30) * 0xBF58476D1CE4E5B9 % 2**64
        value = (value ^ value >> 27) * 0x94D049BB133111EB % 2**64
        yield ((value ^ value >> 31) >> 11) / 2**53


class PlainNavigator:
    """An episode that starts as `start`, a state that has just been reset, does."""

    def __init__(self, start: State) -> None:
        rule = dict(zip(start.rules.dtype.names, start.rules[0].item(), strict=True))
        self.walled, self.collecting = rule["walled"], rule["goal"] == COLLECT
        self.wander, self.top_speed = rule["wander"], rule["top_speed"]
        self.full_thrust, self.turn_rate = rule["thrust"], rule["turn_rate"]
        self.random = splitmix(int(start.rng[0]))

        self.space = space = pymunk.Space()
        space.damping, space.idle_speed_threshold = rule["damping"], arena.IDLE_SPEED
        space.sleep_time_threshold = math.inf if self.wander else arena.SLEEP_TIME
        for corners in arena.solids(self.walled, rule["obstacles"]):
            solid = pymunk.Poly(space.static_body, corners.tolist())
            solid.filter = _SOLID
            space.add(solid)
        places = start.bodies[["x", "y"]].tolist()
        self.body = pymunk.Body(arena.NAVIGATOR_MASS, arena.NAVIGATOR_MOMENT)
        self.body.position, self.body.angle = places[0], start.bodies["angle"][0]
        self.hull = self._add(pymunk.Poly(self.body, arena.HULL.tolist()))
        self.targets = [pymunk.Body(arena.TARGET_MASS, arena.TARGET_MOMENT) for _ in places[1:]]
        for target, place in zip(self.targets, places[1:], strict=True):
            target.position = place
            self._add(pymunk.Circle(target, arena.TARGET_RADIUS))
        self.depots = start.bodies[["depot_x", "depot_y"]].tolist()[1:]

        self.left = list(self.targets)
        self.tracked = self.dropped_off = self.collisions = 0
        self.carrying, self.steer, self.thrust = False, 0.0, 0.0

    def _add(self, shape: Any) -> Any:
        shape.filter = _MOVABLE
        self.space.add(shape.body, shape)
        return shape

    def sensors(self) -> list[float]:
        """FA, LA, RA, TDR, TDS, DDR, DDS, S, V and TAR."""
        body, values = self.body, [0.0, 0.0, 0.0]
        if self.walled:
            values = [self._antenna(tip) for tip in arena.ANTENNA_TIPS.tolist()]
        (x, y), angle = body.position, body.angle
        target = self.left[self.tracked].position if self.left else None
        for point in target, self.depots[self.tracked]:
            if point is None:
                values += 0.0, 0.0
                continue
            dx, dy = point[0] - x, point[1] - y
            values.append(math.remainder(math.atan2(dy, dx) - angle, math.tau) / math.pi)
            values.append((1 - 3500 / (dx * dx + dy * dy + 3500)) ** 2)
        values += self.steer, self.thrust, float(self.carrying)
        return values

    def _antenna(self, tip: tuple[float, float]) -> float:
        point, radius = self.body.local_to_world(tip), arena.ANTENNA_RADIUS
        nearest = self.space.point_query_nearest(point, radius, _SOLIDS_ONLY)
        return 1 - max(0.0, nearest.distance) / radius if nearest else 0.0

    def cycle(self, steer: float, thrust: float, switch: float) -> None:
        body, push = self.body, self.full_thrust * thrust
        self.steer, self.thrust = steer, thrust
        (vx, vy), angle = body.velocity, body.angle
        vx, vy = 0.8 * vx + push * math.cos(angle), 0.8 * vy + push * math.sin(angle)
        scale = min(1.0, self.top_speed / (math.sqrt(vx * vx + vy * vy) or 1e-9))
        body.velocity, body.angular_velocity = (vx * scale, vy * scale), self.turn_rate * steer
        if not self.walled:
            self.tracked = (self.tracked + (switch > 0.5)) % len(self.targets)
            self.space.step(0.12)
            self.space.step(0.28)
            return
        for target in self.left if self.wander else ():
            target.velocity += Vec2d(self._kick(), self._kick())
        touched: set[pymunk.Body] = set()
        for seconds in 0.12, 0.28:
            self.space.step(seconds)
            body.each_arbiter(lambda contact: touched.update(contact.bodies))
        self.collisions += self.space.static_body in touched
        if self.collecting:
            self._collect(touched)

    def _kick(self) -> float:
        return float(-self.wander + 2 * self.wander * next(self.random))

    def _collect(self, touched: set[pymunk.Body]) -> None:
        if self.carrying:
            self.carrying = self.hull.point_query(self.depots[0]).distance > arena.DEPOT_RADIUS
            self.dropped_off += not self.carrying
        elif target := next((target for target in self.left if target in touched), None):
            self.left.remove(target)
            self.space.remove(*target.shapes, target)
            self.carrying = True

    def delivered(self) -> int:
        if self.walled:
            return self.dropped_off
        pairs = zip(self.targets, self.depots, strict=True)
        return sum(abs(target.position - depot) <= arena.DELIVERY_GAP for target, depot in pairs)


_SLOTS = {name: slot for slot, name in enumerate("FA LA RA TDR TDS DDR DDS S V TAR".split())}  # noqa: SIM905
_STORES = {"SS": _SLOTS["S"], "SV": _SLOTS["V"], "SW": len(_SLOTS)}


def _clip(value: float) -> float:
    return -1.0 if value < -1 else 1.0 if value > 1 else value


_CALCULATIONS: dict[str, Any] = {
    "+": lambda a, b: _clip(a + b),
    "-": lambda a, b: _clip(a - b),
    "*": lambda a, b: a * b,
    "/": lambda a, b: _clip(a / (min(b, -1e-5) if b < 0 else max(b, 1e-5))),
    "SQR": lambda a: a * abs(a),
    "SQRT": lambda a: math.copysign(math.sqrt(abs(a)), a),
    "NEG": lambda a: -a,
}


def nested(text: str) -> Any:
    """A program's text as tuples, names and numbers."""
    stack: list[list[Any]] = [[]]
    for word in text.replace("(", " ( ").replace(")", " ) ").split():
        if word == "(":
            stack.append([])
        elif word == ")":
            stack[-2].append(tuple(stack.pop()))
        else:
            stack[-1].append(word if word[0].isalpha() or word in _CALCULATIONS else float(word))
    return stack[0][0]


def _evaluate(tree: Any, values: list[float]) -> float:
    if type(tree) is not tuple:
        return values[_SLOTS[tree]] if type(tree) is str else tree  # type: ignore[no-any-return]
    name, first = tree[0], _evaluate(tree[1], values)
    if name == "IF":
        return _evaluate(tree[3] if first < 0 else tree[2], values)
    if name in _STORES:
        values[_STORES[name]] = first
        return first
    if len(tree) == 2:
        return _CALCULATIONS[name](first)  # type: ignore[no-any-return]
    return _CALCULATIONS[name](first, _evaluate(tree[2], values))  # type: ignore[no-any-return]


def decide(tree: Any, sensors: Sequence[float]) -> tuple[float, float, float]:
    """Steer, thrust and switch, after one execution of a nested tree."""
    values = [*sensors, 0.0]
    _evaluate(tree, values)
    return values[_STORES["SS"]], values[_STORES["SV"]], values[_STORES["SW"]]
