"""A 480 by 360 frame with shadows, beside pybullet's software renderer on the same scene."""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np

from benchmarks.harness import Row, report, seconds
from exapt_envs.drawing import DAYLIGHT, PALETTE, Camera, Scene
from exapt_envs.spaces import Floats

CAMERA = Camera.orbit([0, 0, 1.5], 9)
LIMBS = 12


def boxes(side: int) -> tuple[Floats, Floats]:
    """The centres and half sizes of a heap of limbs, on a square of terrain blocks."""
    rng, block = np.random.default_rng(0), 50 / side
    grid = (np.mgrid[:side, :side].reshape(2, -1).T - side // 2) * block
    centres = np.vstack([np.c_[grid, rng.random(len(grid)) - 1], rng.uniform(0, 2, (LIMBS, 3))])
    sizes = np.tile([block / 2, block / 2, 1], (len(grid), 1))
    return centres, np.vstack([sizes, rng.uniform(0.1, 0.6, (LIMBS, 3))])


def our_frame(centres: Floats, sizes: Floats) -> None:
    scene = Scene()
    scene.boxes(centres, sizes, PALETTE[0])
    scene.render(CAMERA)


def their_frame(centres: Floats, sizes: Floats) -> Callable[[], object]:
    """Its scene is built once, outside the timing, and it does no anti-aliasing."""
    import pybullet

    pybullet.resetSimulation()
    for centre, size in zip(centres, sizes, strict=True):
        shape = pybullet.createVisualShape(pybullet.GEOM_BOX, halfExtents=size)
        pybullet.createMultiBody(baseVisualShapeIndex=shape, basePosition=centre)
    return partial(
        pybullet.getCameraImage,
        480,
        360,
        pybullet.computeViewMatrix(CAMERA.eye, CAMERA.target, [0, 0, 1]),
        pybullet.computeProjectionMatrixFOV(CAMERA.field_of_view, 4 / 3, 0.09, 36),
        DAYLIGHT.towards_sun,
        shadow=1,
        renderer=pybullet.ER_TINY_RENDERER,
        flags=pybullet.ER_NO_SEGMENTATION_MASK,
    )


def rows() -> Iterator[Row]:
    import pybullet

    client = pybullet.connect(pybullet.DIRECT)
    for side in (5, 21, 51):
        scene = boxes(side)
        ours, theirs = seconds(partial(our_frame, *scene), 10), seconds(their_frame(*scene))
        what = f"A frame of {len(scene[0]):,} boxes"
        yield Row(what, ours, "pybullet's TinyRenderer", theirs, at_least=2)
    pybullet.disconnect(client)


if __name__ == "__main__":
    report(rows())
