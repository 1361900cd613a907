"""A grown creature: a tree of boxes at rest, in the thesis's units, with z pointing up."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Annotated, Any, Self, TypeAlias

import numpy as np
from pydantic import Field

from exapt_envs.settings import Settings
from exapt_envs.spaces import Floats

MIN_EDGE, MAX_EDGE = 0.4, 10.0
DENSITY = 0.01
COLOURS = 10
MAX_SEGMENTS = 200
JOINT_RANGE = math.radians(110)

# The root's axes, as columns: its y points up, as in the thesis, and its z along the world's x.
UPRIGHT = np.array([[0.0, 0.0, 1.0], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0]])

_Coordinate: TypeAlias = Annotated[float, Field(ge=-10_000, le=10_000)]
_Vector: TypeAlias = tuple[_Coordinate, _Coordinate, _Coordinate]
_Edge: TypeAlias = Annotated[float, Field(ge=MIN_EDGE, le=MAX_EDGE)]
_TOLERANCE = 0.01  # generous enough for numbers typed to three places


@dataclass(frozen=True, eq=False)
class Body:
    """Segments in depth-first order, the root first. Only `from_data` checks its input.

    Each segment but the root hangs from its parent at its anchor, and turns there about its own
    x axis (the first) and y axis (the second). A mirrored segment has left-handed axes, and its
    joint turns the other way: given the same actions, a mirrored limb makes the mirrored motion.
    """

    parents: Floats  # (segments,) int64; -1 for the root
    sizes: Floats  # (segments, 3) full edge lengths, along the segment's own axes
    centres: Floats  # (segments, 3)
    rotations: Floats  # (segments, 3, 3) the segment's axes, as columns
    anchors: Floats  # (segments, 3) where each joint is; the root's is unused
    colours: Floats  # (segments,) int64, below COLOURS

    def __len__(self) -> int:
        return len(self.parents)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Body):
            return NotImplemented
        return self.key == other.key and np.array_equal(self.colours, other.colours)

    def __hash__(self) -> int:
        return hash(self.key)

    def __repr__(self) -> str:
        return f"Body({len(self)} segments, size {self.size:.3g})"

    @cached_property
    def key(self) -> bytes:
        """Equal for bodies that are physically the same, whatever their colours."""
        parts = self.parents, self.sizes, self.centres, self.rotations, self.anchors[1:]
        return b"".join(part.tobytes() for part in parts)

    @cached_property
    def masses(self) -> Floats:
        return DENSITY * self.sizes.prod(axis=1)

    @cached_property
    def size(self) -> float:
        """The edge of a cube with the body's volume."""
        return float(self.sizes.prod(axis=1).sum() ** (1 / 3))

    @property
    def radius(self) -> float:
        """How far the body reaches from its centre of mass, at most, when at rest."""
        offsets = self.centres - self.masses @ self.centres / self.masses.sum()
        corners = np.abs(np.einsum("sji,sj->si", self.rotations, offsets)) + self.sizes / 2
        return float(np.linalg.norm(corners, axis=1).max())

    def to_data(self) -> dict[str, Any]:
        """JSON values from which `from_data` rebuilds this body exactly."""
        columns = {
            "parent": self.parents,
            "size": self.sizes,
            "centre": self.centres,
            "axes": self.rotations.transpose(0, 2, 1),
            "anchor": self.anchors,
            "colour": self.colours,
        }
        rows = zip(*(column.tolist() for column in columns.values()), strict=True)
        return {"segments": [dict(zip(columns, row, strict=True)) for row in rows]}

    @classmethod
    def from_data(cls, data: Any) -> Self:
        """Raise `ValueError`, naming the segment, unless `data` describes a sound body."""
        segments = _BodyData.parse(data).segments
        check_order([segment.parent for segment in segments])
        body = cls(
            np.array([segment.parent for segment in segments], np.int64),
            np.array([segment.size for segment in segments]),
            np.array([segment.centre for segment in segments]),
            np.array([segment.axes for segment in segments]).transpose(0, 2, 1).copy(),
            np.array([segment.anchor for segment in segments]),
            np.array([segment.colour for segment in segments], np.int64),
        )
        _check_geometry(body)
        return body


class _SegmentData(Settings):
    parent: int
    size: tuple[_Edge, _Edge, _Edge]
    centre: _Vector
    axes: tuple[_Vector, _Vector, _Vector] = ((1.0, 0.0, 0.0), (0.0, 1.0, 0.0), (0.0, 0.0, 1.0))
    anchor: _Vector = (0.0, 0.0, 0.0)
    colour: int = Field(0, ge=0, lt=COLOURS)


class _BodyData(Settings):
    segments: list[_SegmentData] = Field(min_length=1, max_length=MAX_SEGMENTS)


def check_order(parents: list[int]) -> None:
    if parents[0] != -1:
        raise ValueError(f"segments.0.parent: the root's parent must be -1, not {parents[0]}")
    path = [0]
    for index, parent in enumerate(parents[1:], 1):
        if parent not in path:
            raise ValueError(
                f"segments.{index}.parent: segments are listed depth first, "
                f"so this must be one of {path}, not {parent}"
            )
        path[path.index(parent) + 1 :] = [index]


def _check_geometry(body: Body) -> None:
    for index, rotation in enumerate(body.rotations):
        if not np.allclose(rotation.T @ rotation, np.eye(3), atol=_TOLERANCE):
            raise ValueError(f"segments.{index}.axes: these must be perpendicular unit vectors")
    for index in range(1, len(body)):
        for end in (index, body.parents[index]):
            offset = (body.anchors[index] - body.centres[end]) @ body.rotations[end]
            if (np.abs(offset) > body.sizes[end] / 2 + 10 * _TOLERANCE).any():
                raise ValueError(f"segments.{index}.anchor: the joint must touch segment {end}")
