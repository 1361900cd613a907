"""The built-in bodies, and finding the body that `body=` names."""

import functools
import json
from pathlib import Path
from typing import Any

import numpy as np

from exapt_envs.creature.body import UPRIGHT, Body
from exapt_envs.settings import unknown

CHAMPIONS = Path(__file__).parent / "champions"
MAX_FILE_BYTES = 20_000_000

_Triple = tuple[float, float, float]


class _Builder:
    """Assembles a body that faces along x. Add the segments depth first."""

    def __init__(self, length: float, width: float, height: float, colour: int) -> None:
        self._rows: list[tuple[Any, ...]] = [
            (-1, (width, height, length), np.zeros(3), UPRIGHT, np.zeros(3), colour)
        ]

    def add(
        self,
        parent: int,
        anchor: Any,
        direction: _Triple,
        size: _Triple,
        colour: int,
        side: int = 1,
    ) -> int:
        """A segment whose z runs along `direction` and whose x is level. Side -1 mirrors it."""
        along = np.array(direction) / np.linalg.norm(direction)
        level = np.cross([0.0, 0.0, 1.0], along)
        level /= np.linalg.norm(level)
        mirror = np.array([1.0, side, 1.0])
        rotation = mirror[:, None] * np.column_stack([level, np.cross(along, level), along])
        joint = self._tip(parent) if anchor is None else mirror * anchor
        centre = joint + rotation[:, 2] * size[2] / 2
        self._rows.append((parent, size, centre, rotation, joint, colour))
        return len(self._rows) - 1

    def add_leg(self, parent: int, hip: _Triple, side: int, lean: float, thick: float) -> None:
        thigh = self.add(parent, hip, (lean, 1, -0.15), (thick, thick, 2.6), 1, side)
        self.add(thigh, None, (0.25 * lean, 0.25, -1), (0.8 * thick, 0.8 * thick, 3.2), 2, side)

    def body(self) -> Body:
        return Body(*(np.array(column) for column in zip(*self._rows, strict=True)))

    def _tip(self, index: int) -> Any:
        _, size, centre, rotation, *_ = self._rows[index]
        return centre + rotation[:, 2] * size[2] / 2


def quadruped() -> Body:
    builder = _Builder(6.0, 3.0, 1.5, 0)
    for end in (1, -1):
        for side in (1, -1):
            builder.add_leg(0, (2.4 * end, 1.5, 0), side, 0.5 * end, 1.0)
    return builder.body()


def hexapod() -> Body:
    builder = _Builder(8.0, 2.6, 1.3, 3)
    for end in (1, 0, -1):
        for side in (1, -1):
            builder.add_leg(0, (3.3 * end, 1.3, 0), side, 0.5 * end, 0.9)
    return builder.body()


def snake() -> Body:
    builder = _Builder(3.0, 1.6, 1.6, 4)
    last = builder.add(0, (-1.5, 0, 0), (-1, 0, 0), (1.4, 1.6, 3.0), 5)
    for index in range(6):
        last = builder.add(last, None, (-1, 0, 0), (1.3 - 0.12 * index, 1.6, 3.0), 4 + index % 2)
    return builder.body()


def basket() -> Body:
    builder = _Builder(6.0, 6.0, 1.2, 0)
    for end in (1, -1):
        builder.add(0, (3.0 * end, 0, 0.6), (0.35 * end, 0, 1), (5.4, 0.6, 4.0), 3)
    for side in (1, -1):
        builder.add(0, (0, 3.0, 0.6), (0, 0.35, 1), (5.4, 0.6, 4.0), 3, side)
    for end in (1, -1):
        for side in (1, -1):
            builder.add_leg(0, (3.0 * end, 3.0, -0.6), side, end, 1.5)
    return builder.body()


BUILT_IN = {make.__name__: functools.cache(make) for make in (quadruped, hexapod, snake, basket)}


def body_names() -> list[str]:
    """The built-in bodies, then those of the shipped champions."""
    return [*BUILT_IN, *sorted(path.stem for path in CHAMPIONS.glob("*.json"))]


def find_body(body: Any) -> Body:
    """The body that a `Body`, its data, a name or the path of a file stands for."""
    if isinstance(body, Body):
        return body
    if isinstance(body, dict):
        return Body.from_data(body)
    if not isinstance(body, str | Path):
        raise ValueError(f"give a name, a file's path or a Body, not {body!r:.80}")
    if body in BUILT_IN:
        return BUILT_IN[str(body)]()
    if body in body_names():
        return read_body(CHAMPIONS / f"{body}.json")
    path = Path(body).expanduser()
    if isinstance(body, str) and not path.suffix and path.name == body and not path.exists():
        raise ValueError(f"{unknown('body', body, body_names())} Or give a champion's file.")
    return read_body(path)


def read_body(path: Path) -> Body:
    """Read a champion's file, or one that holds only `Body.to_data()`."""
    try:
        with path.open("rb") as file:
            text = file.read(MAX_FILE_BYTES + 1)
    except OSError as error:
        raise ValueError(f"cannot read {path}: {error.strerror}") from None
    if len(text) > MAX_FILE_BYTES:
        raise ValueError(f"{path} is over {MAX_FILE_BYTES:,} bytes, too large for a body")
    try:
        return Body.from_data(_body_data(json.loads(text)))
    except (ValueError, RecursionError) as error:
        raise ValueError(
            f"{path} is damaged, or holds no creature: {error}\n"
            "Give the JSON file of an evolved creature, or one written from Body.to_data()."
        ) from None


def _body_data(data: Any) -> Any:
    if isinstance(data, dict) and "segments" in data:
        return data
    agent = data.get("agent") if isinstance(data, dict) else None
    if not isinstance(agent, dict) or "body" not in agent:
        raise ValueError('it has neither "segments" nor an "agent" with a "body"')
    return agent["body"]
