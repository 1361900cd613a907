"""Shapes gathered for one picture."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from exapt_envs.drawing.camera import Camera
from exapt_envs.drawing.lighting import Lighting
from exapt_envs.drawing.looks import DAYLIGHT, Look
from exapt_envs.drawing.raster import SAMPLES, Shapes, rasterise
from exapt_envs.drawing.shading import shade
from exapt_envs.drawing.shadows import covers
from exapt_envs.spaces import Floats

MAX_SIDE = 4096

_SQUARE = np.array([[-1, -1, 1], [1, -1, 1], [1, 1, 1], [-1, 1, 1]], np.float64)
# The corners of a cube's faces, anticlockwise from outside.
_CUBE = np.array(
    [np.roll(side, turn, 1) for side in (_SQUARE, -_SQUARE[::-1]) for turn in range(3)]
)
_SPECKS = np.random.default_rng(0).random((160, 3))


class Scene:
    """Add shapes, then `render`. Sizes and colours are one for all, or one for each shape.

    A shape with a coordinate that is not finite is left out, so a body that has exploded can
    still be drawn.
    """

    def __init__(self, look: Look = DAYLIGHT) -> None:
        self.look = look
        self._faces: list[tuple[Floats, ...]] = []
        self._spheres: list[tuple[Floats, ...]] = []
        self._ground: tuple[float, float, ArrayLike] | None = None
        self.boxes([], 1.0, look.ground)
        self.spheres([], 1.0, look.ground)

    def boxes(
        self,
        centres: ArrayLike,
        half_sizes: ArrayLike,
        colours: ArrayLike,
        rotations: ArrayLike | None = None,
        outline: bool = True,
    ) -> None:
        """`rotations` has shape (boxes, 3, 3), and takes a box's own axes to the world's."""
        middles = _points(centres)
        corners = _CUBE.reshape(-1, 3) * _each(half_sizes, len(middles))[:, None]
        with np.errstate(all="ignore"):
            if rotations is not None:
                corners = corners @ np.reshape(rotations, (-1, 3, 3)).mT
            faces = (corners + middles[:, None]).reshape(-1, 4, 3)
        tints = _each(colours, len(middles)).repeat(len(_CUBE), 0)
        self._faces.append(_faces(faces, faces, tints, one_sided=True, outlined=4 * outline))

    def spheres(self, centres: ArrayLike, radii: ArrayLike, colours: ArrayLike) -> None:
        middles = _points(centres)
        sizes = np.broadcast_to(np.asarray(radii, np.float64), len(middles))
        self._spheres.append((middles, sizes, _each(colours, len(middles))))

    def mesh(
        self, vertices: ArrayLike, faces: ArrayLike, colours: ArrayLike, outline: bool = True
    ) -> None:
        """`faces` has three or four indices a row. Both sides show, and a quad may be bent."""
        corners = _points(vertices)[np.asarray(faces)]
        if corners.shape[1:] == (3, 3):
            corners = corners[:, [0, 1, 2, 2]]
            pieces, edges = [corners], 4
        elif corners.shape[1:] == (4, 3):
            pieces, edges = [corners[:, [0, 1, 2, 2]], corners[:, [2, 3, 0, 0]]], 2
        else:
            raise ValueError(f"faces need shape (n, 3) or (n, 4), not {np.shape(faces)}")
        tints = _each(colours, len(corners))
        self._faces += [_faces(piece, corners, tints, False, edges * outline) for piece in pieces]

    def rods(self, starts: ArrayLike, ends: ArrayLike, radius: float, colours: ArrayLike) -> None:
        """Thin square bars, for trails and struts."""
        first, last = _points(starts), _points(ends)
        with np.errstate(all="ignore"):
            along = (last - first) / 2
            across = _unit(np.cross(along, np.eye(3)[np.abs(along).argmin(1)]))
            axes = np.stack([along, radius * across, radius * np.cross(_unit(along), across)], 2)
            self.boxes(first + along, 1.0, colours, axes, outline=False)

    def ground(
        self, height: float = 0.0, square: float = 1.0, colour: ArrayLike | None = None
    ) -> None:
        """An endless level plane, chequered with squares of this size (0 for none)."""
        self._ground = height, square, self.look.ground if colour is None else colour

    def render(
        self, camera: Camera, width: int = 480, height: int = 360, time: float = 0.0
    ) -> NDArray[np.uint8]:
        """The picture, with shape (height, width, 3). `time`, in seconds, moves water's light."""
        if not (0 < width <= MAX_SIDE and 0 < height <= MAX_SIDE):
            raise ValueError(f"a picture is 1 to {MAX_SIDE} pixels a side, not {width} by {height}")
        view, look = camera.view(width, height), _linear(self.look)
        faces = self._faces + self._ground_faces(camera)
        shapes = _shapes(faces, self._spheres)
        sun, sky = covers(shapes, self._casters(), camera, np.array(look.towards_sun), height)
        if look.water:
            shapes = _shapes(faces, [*self._spheres, _specks(camera)])
        layers = rasterise(shapes, view, SAMPLES, width, height)
        sun_scale = float(np.linalg.norm(sun.matrix[0, :3]))
        light = Lighting(look, camera.distance, float(time), sun_scale)
        return shade(shapes, view, layers, light, sun, sky)

    def _casters(self) -> Floats:
        """The corners of every face but the ground, and of a cube around each sphere."""
        cubes = [
            centres[:, None] + radii[:, None, None] * _CUBE[[0, 3]].reshape(-1, 3)
            for centres, radii, _ in self._spheres
        ]
        corners = [corners for corners, *_ in self._faces]
        return np.concatenate([points.reshape(-1, 3) for points in corners + cubes])

    def _ground_faces(self, camera: Camera) -> list[tuple[Floats, ...]]:
        if self._ground is None:
            return []
        height, square, colour = self._ground
        reach = self.look.haze_to * camera.distance
        corners = _SQUARE[None] * [reach, reach, height] + np.multiply(camera.eye, [1, 1, 0])
        return [_faces(corners, corners, _each(colour, 1), False, 0, square)]


def _faces(
    corners: Floats,
    quads: Floats,
    colours: Floats,
    one_sided: bool,
    outlined: int,
    square: float = 0.0,
) -> tuple[Floats, ...]:
    """Columns of `Shapes`. Each face is shaded as the quad that it was cut from."""
    with np.errstate(all="ignore"):
        normals = _unit(np.cross(quads[:, 2] - quads[:, 0], quads[:, 3] - quads[:, 1]))
    sound = np.isfinite(normals).all(1)
    flags = (np.full(sound.sum(), value) for value in (one_sided, outlined, float(square)))
    return corners[sound], normals[sound], *flags, colours[sound]


def _shapes(faces: list[tuple[Floats, ...]], spheres: list[tuple[Floats, ...]]) -> Shapes:
    *face_columns, face_colours = map(_joined, zip(*faces, strict=True))
    centres, radii, sphere_colours = map(_joined, zip(*spheres, strict=True))
    return Shapes._make(
        [*face_columns, centres, radii, _joined((face_colours, sphere_colours)) ** 2]
    )


def _joined(arrays: tuple[Floats, ...]) -> Floats:
    # Always in one layout, or each layout would be compiled for.
    return np.ascontiguousarray(np.concatenate(arrays))


def _specks(camera: Camera) -> tuple[Floats, ...]:
    """Motes that hang still in the water, and so show that the camera moves."""
    side = 2.0 ** round(np.log2(1.2 * camera.distance))
    offsets = (_SPECKS - np.divide(camera.target, side)) % 1 - 0.5
    # They shrink away before they wrap around, or come close enough to fill the picture.
    radii = 0.003 * camera.distance * np.clip(3 - 6 * np.linalg.norm(offsets, axis=1), 0, 1)
    centres = offsets * side + camera.target
    radii *= np.minimum(np.linalg.norm(centres - camera.eye, axis=1) / camera.distance, 1)
    return centres, radii, _each((0.58, 0.80, 0.90), len(centres))


def _linear(look: Look) -> Look:
    sun, *colours, haze_from, haze_to, water = look
    vectors = [_unit(_points(sun))[0], *np.square(colours, dtype=np.float64)]
    scalars = float(haze_from), float(haze_to), float(water)
    return Look._make([*(tuple(vector.tolist()) for vector in vectors), *scalars])


def _points(values: ArrayLike) -> Floats:
    return np.array(values, np.float64).reshape(-1, 3)


def _each(values: ArrayLike, count: int) -> Floats:
    return np.broadcast_to(np.array(values, np.float64), (count, 3))


def _unit(vectors: Floats) -> Floats:
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
