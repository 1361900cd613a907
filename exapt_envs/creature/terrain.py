"""Rough terrain: an endless grid of blocks, of which an engine holds only those within reach."""

import math
from typing import Any

import numpy as np

from exapt_envs.compiled import kernel, routine
from exapt_envs.compiled.rng import scramble
from exapt_envs.creature.body import Body
from exapt_envs.creature.state import Arrays

BLOCK_WIDTH = 1.5  # in body sizes
BLOCK_BITS = 28
_MAX_BLOCKS = 1024
_LOWEST_TOP = 0.01
_BOWL = 0.01
_MARGIN = 0.5  # how far a segment might move from rest before the blocks are chosen again


def block_capacity(body: Body) -> int:
    """Room for every block that the body could be near at once."""
    spans = (np.linalg.norm(body.sizes, axis=1) + 2 * _MARGIN) / (BLOCK_WIDTH * body.size)
    return min(int((np.ceil(spans + 1) ** 2).sum()) + 8, _MAX_BLOCKS)


@kernel
def block_bit(index: int) -> int:
    return 1 << (index % BLOCK_BITS)


@kernel
def block_at(world: Any, coordinate: float) -> int:
    """The column at an x, or the row at a y. Block (0, 0) is centred on the origin."""
    return math.floor(coordinate / (BLOCK_WIDTH * world.size) + 0.5)


@kernel
def noise(world: Any, first: int, second: int) -> float:
    """A number in [0, 1) that the seed and two integers fix, so a revisited block is the same."""
    bits = scramble(scramble(world.seed + np.uint64(first)) + np.uint64(second))
    return float(np.int64(bits >> np.uint64(11)) * 2.0**-53)


@kernel
def block_top(world: Any, column: int, row: int) -> float:
    bump = noise(world, column, row) * world.bumpiness * world.size
    return float(_BOWL * world.steepness * (column**2 + row**2) + _LOWEST_TOP + bump)


@kernel
def ground_height(world: Any, x: float, y: float) -> float:
    return block_top(world, block_at(world, x), block_at(world, y)) if world.rough else 0.0


@routine
def ground_beneath(world: Any, segment: Any) -> float:
    """The highest ground under a segment's bounding box."""
    top = 0.0
    if world.rough:
        for column in _blocks_along(world, segment, 0, 0.0):
            for row in _blocks_along(world, segment, 1, 0.0):
                top = max(top, block_top(world, column, row))
    return top


@kernel
def choose_blocks(state: Arrays) -> None:
    """Put in play the blocks that some segment could touch during the next cycle."""
    world = state.world[0]
    world.block_count = 0
    for segment in state.segments:
        segment.near_blocks = 0
        margin = _MARGIN + 2 * _movement(segment)
        # The cap bounds the work for a creature that is flung; a block's depth then catches it.
        sideways = min(margin, _MARGIN + BLOCK_WIDTH * world.size / 2)
        for column in _blocks_along(world, segment, 0, sideways):
            for row in _blocks_along(world, segment, 1, sideways):
                top = block_top(world, column, row)
                if top > segment.low[2] - margin:
                    segment.near_blocks |= block_bit(_put_in_play(state, column, row, top))


@kernel
def _movement(segment: Any) -> float:
    movement = 0.0
    for axis in range(3):
        movement = max(movement, abs(segment.position[axis] - segment.last_position[axis]))
    return movement


@kernel
def _blocks_along(world: Any, segment: Any, axis: int, margin: float) -> range:
    first, last = segment.low[axis] - margin, segment.high[axis] + margin
    return range(block_at(world, first), block_at(world, last) + 1)


@kernel
def _put_in_play(state: Arrays, column: int, row: int, top: float) -> int:
    world = state.world[0]
    for index in range(world.block_count):
        if state.blocks[index].column == column and state.blocks[index].row == row:
            return index
    if world.block_count < len(state.blocks):
        block = state.blocks[world.block_count]
        block.column, block.row, block.top = column, row, top
        world.block_count += 1
    return int(world.block_count - 1)
