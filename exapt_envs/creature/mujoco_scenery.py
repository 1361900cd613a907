"""Moving blocks and spheres in and out of a MuJoCo model, which cannot gain or lose geoms."""

from typing import Any

from exapt_envs.compiled import kernel, routine
from exapt_envs.creature.mujoco_link import FREE_POSITIONS, FREE_SPEEDS, doubles, hinge, ints
from exapt_envs.creature.state import (
    ABSENT,
    ARRIVING,
    BLOCK_DEPTH,
    LEAVING,
    METRES,
    PRESENT,
    Arrays,
)
from exapt_envs.creature.terrain import BLOCK_WIDTH, block_bit

# Collision masks. The bits above these are the blocks'.
SEGMENT_BIT, PLANE_BIT, SPHERE_BIT = 1, 2, 4
_BLOCK_SHIFT = 3

PARKING_DEPTH = -1000.0
_SLEEP_NEVER, _SLEEP_ALLOWED = 3, 4


@kernel
def write_blocks(link: Any, state: Arrays) -> None:
    """Show MuJoCo the blocks in play, and tell it which segments are near each."""
    world, places = state.world[0], doubles(link.geom_pos)
    ints(link.body_geomnum)[0] = world.block_count
    for index in range(world.block_count):
        block = state.blocks[index]
        places[3 * index] = METRES * BLOCK_WIDTH * world.size * block.column
        places[3 * index + 1] = METRES * BLOCK_WIDTH * world.size * block.row
        places[3 * index + 2] = METRES * (block.top - BLOCK_DEPTH / 2)
        ints(link.geom_contype)[index] = block_bit(index) << _BLOCK_SHIFT
    affinity = ints(link.geom_conaffinity)
    for index, segment in enumerate(state.segments):
        fixed = affinity[link.ground_geoms + index] & ((1 << _BLOCK_SHIFT) - 1)
        affinity[link.ground_geoms + index] = fixed | segment.near_blocks << _BLOCK_SHIFT


@kernel
def write_spheres(link: Any, state: Arrays) -> None:
    for index, sphere in enumerate(state.spheres):
        arriving = sphere.status == ARRIVING
        if arriving or sphere.status == LEAVING:
            _move_sphere(link, state, index, arriving)
            sphere.status = PRESENT if arriving else ABSENT


@routine
def _move_sphere(link: Any, state: Arrays, index: int, present: bool) -> None:
    """An absent sphere is parked, weightless, so that it falls asleep and costs almost nothing."""
    segments = len(state.segments)
    body, geom = 1 + segments + index, link.ground_geoms + segments + index
    place = FREE_POSITIONS * (1 + index) + hinge(segments, 0)
    speed = FREE_SPEEDS * (1 + index) + hinge(segments, 0)
    for axis in range(3):
        position = METRES * state.spheres[index].position[axis]
        doubles(link.qpos)[place + axis] = position if present else PARKING_DEPTH
    for axis in range(FREE_SPEEDS):
        doubles(link.qvel)[speed + axis] = 0.0
    mask = SPHERE_BIT if present else 0
    ints(link.geom_contype)[geom] = ints(link.geom_conaffinity)[geom] = mask
    ints(link.body_contype)[body] = ints(link.body_conaffinity)[body] = mask
    doubles(link.body_gravcomp)[body] = 0.0 if present else 1.0
    ints(link.tree_sleep_policy)[1 + index] = _SLEEP_NEVER if present else _SLEEP_ALLOWED
