"""A picture of a creature in its scenery, from a camera that follows it."""

import math

import numpy as np

from exapt_envs.compiled import entry
from exapt_envs.creature.body import Body
from exapt_envs.creature.layout import CYCLE_SECONDS
from exapt_envs.creature.state import ARRIVING, SPHERE_RADIUS, TRAIL_LENGTH, Arrays
from exapt_envs.creature.terrain import BLOCK_WIDTH, ground_height
from exapt_envs.creature.tracking import TRAIL_CYCLES
from exapt_envs.drawing import DAYLIGHT, PALETTE, UNDERWATER, Camera, Look, Scene
from exapt_envs.spaces import Floats

SEGMENT_COLOURS = np.array([*PALETTE, (0.95, 0.93, 0.88), (0.27, 0.31, 0.42)])
_SPHERE_COLOUR = (0.96, 0.96, 0.98)
_TRAIL_COLOUR, _BUBBLE_COLOUR = (0.30, 0.36, 0.48), (0.80, 0.94, 1.0)
_LOW_BLOCK, _HIGH_BLOCK = np.array([0.52, 0.66, 0.42]), np.array([0.86, 0.82, 0.66])

_STAND_OFF = 3.3  # the camera's distance, in radii of the body
_LEAST_RADIUS = 3.0  # so that a sphere does not fill the picture
_SIGHT = 36  # the most blocks that show in a line
_WIDE_ANGLE = math.radians(50)  # blocks further than this from straight ahead cannot show


def draw(body: Body, state: Arrays, underwater: bool, size: tuple[int, int]) -> Floats:
    world, segments = state.world[0], state.segments
    radius = max(world["radius"], _LEAST_RADIUS if len(state.spheres) else 0)
    camera = Camera.orbit(
        world["focus"], _STAND_OFF * radius, elevation=24 if world["rough"] else 19
    )
    width = BLOCK_WIDTH * body.size
    if world["rough"]:
        scene = Scene(_hazier(DAYLIGHT, _SIGHT * width / camera.distance))
        _add_blocks(scene, state, camera, width)
    else:
        scene = Scene(UNDERWATER if underwater else DAYLIGHT)
        scene.ground(square=width)
    _add_trail(scene, state, underwater)
    colours = SEGMENT_COLOURS[body.colours]
    scene.boxes(segments["position"], segments["half"], colours, segments["rotation"])
    spheres = state.spheres[state.spheres["status"] >= ARRIVING]
    scene.spheres(spheres["position"], SPHERE_RADIUS, _SPHERE_COLOUR)
    return scene.render(camera, *size, time=world["cycle"] * CYCLE_SECONDS)


def _hazier(look: Look, sight: float) -> Look:
    """Draw the haze in, where a long, thin creature would otherwise see too many blocks."""
    return look._replace(haze_to=min(max(sight, 1.5 * look.haze_from), look.haze_to))


def _add_blocks(scene: Scene, state: Arrays, camera: Camera, width: float) -> None:
    eye, sight = np.asarray(camera.eye)[:2], scene.look.haze_to * camera.distance
    ahead = np.asarray(camera.target)[:2] - eye
    reach = min(math.ceil(sight / width), 2 * _SIGHT)
    cells = np.mgrid[-reach : reach + 1, -reach : reach + 1].reshape(2, -1).T
    places = width * (cells + np.round(eye / width))
    ranges = np.linalg.norm(places - eye, axis=1)
    along = (places - eye) @ ahead / np.linalg.norm(ahead)
    places = places[(ranges < sight + width) & (along > math.cos(_WIDE_ANGLE) * ranges - width)]

    world = state.world[0]
    tops = _ground_heights(state.world, places)
    smooth = state.world.copy()
    smooth["bumpiness"] = 0
    bowl, tallest = _ground_heights(smooth, places), world["bumpiness"] * world["size"]
    # Deep enough to reach below the lowest neighbour.
    inward = _ground_heights(smooth, places - width * np.sign(places))
    depths = tops - inward + 0.01 * width
    shade = ((tops - bowl) / (tallest or 1))[:, None]
    scene.boxes(
        np.column_stack([places, tops - depths / 2]),
        np.column_stack([np.full(places.shape, width / 2), depths / 2]),
        (1 - shade) * _LOW_BLOCK + shade * _HIGH_BLOCK,
    )


def _add_trail(scene: Scene, state: Arrays, underwater: bool) -> None:
    """Dots on the ground, or bubbles, where the creature has been. They shrink with age."""
    world = state.world[0]
    newest = world["cycle"] // TRAIL_CYCLES
    ages = np.arange(min(newest, TRAIL_LENGTH))
    marks = world["trail"][(newest - ages) % TRAIL_LENGTH]
    radii = 0.022 * world["radius"] * (1 - ages / TRAIL_LENGTH)
    # Marks appear as the creature leaves them, so one that stays put makes no heap.
    radii *= np.clip(
        3 * np.linalg.norm(marks - world["centre"], axis=1) / world["radius"] - 1, 0, 1
    )
    if not underwater:
        marks[:, 2] = _ground_heights(state.world, marks[:, :2].copy())
    scene.spheres(marks, radii, _BUBBLE_COLOUR if underwater else _TRAIL_COLOUR)


@entry
def _ground_heights(world: Floats, places: Floats) -> Floats:
    heights = np.empty(len(places))
    for index in range(len(places)):
        heights[index] = ground_height(world[0], places[index, 0], places[index, 1])
    return heights
