"""The chromosome and its operators (sections 6.1.2 to 6.1.5.2).

A genome carries the board that it decodes to. A mutation changes at most two cells, so only
those are decoded again.
"""

from typing import Any

import numpy as np

from exapt_envs.board.grid import BLANK, BOARD_FIELD, COLUMNS, KINDS, MAX_BOXES, ROWS, clear, place
from exapt_envs.compiled import entry, kernel, routine
from exapt_envs.compiled.rng import Rng, below, bits
from exapt_evolve.methods.selection import (
    COPY,
    FIRST,
    MUTATE,
    OPERATION,
    SECOND,
    Plan,
    require_sound,
)

# A gene packs its three strands: the column, the row, and the kind in the lowest bits.
ROW_SHIFT, COLUMN_SHIFT = 2, 7
KIND_MASK, ROW_MASK = 3, 31

GENOME = np.dtype(
    [
        ("length", np.int64),
        ("board", *BOARD_FIELD),
        # The true parent's, which copies of an elite keep. A length of 0 is no parent.
        ("parent_length", np.int64),
        ("parent_board", *BOARD_FIELD),
        ("genes", np.uint16, (MAX_BOXES,)),
    ],
    align=True,
)

POINT, DELETION, INSERTION = range(3)
FIRST_ROW, LAST_ROW, FIRST_COLUMN, LAST_COLUMN = 2, 15, 3, 10  # where random boxes start


@kernel
def pack(row: Any, column: Any, kind: Any) -> Any:
    return column << COLUMN_SHIFT | row << ROW_SHIFT | kind


@kernel
def unpack(gene: Any) -> Any:
    """A gene's row, column and kind."""
    return gene >> ROW_SHIFT & ROW_MASK, gene >> COLUMN_SHIFT, gene & KIND_MASK


@routine
def _decode(genome: Any) -> None:
    clear(genome.board)
    for index in range(genome.length):
        row, column, kind = unpack(np.int64(genome.genes[index]))
        place(genome.board, row, column, kind)


@routine
def _decode_cell(genome: Any, gene: Any) -> None:
    """Give the cell that `gene` names the last box that the chromosome puts there."""
    cell, last = np.uint16(gene | KIND_MASK), np.int16(-1)
    # A fixed count and 16-bit values let this loop compile to a few vector instructions.
    length = np.int16(genome.length)
    for index in range(MAX_BOXES):
        here = (np.uint16(genome.genes[index] | KIND_MASK) == cell) & (np.int16(index) < length)
        last = max(last, np.int16(index) if here else np.int16(-1))
    row, column, _ = unpack(gene)
    place(genome.board, row, column, BLANK if last < 0 else genome.genes[last] & KIND_MASK)


@kernel
def _another(rng: Rng, value: int, choices: int) -> int:
    other = below(rng, choices - 1)
    return other + (other >= value)


@kernel
def _changed_gene(rng: Rng, gene: Any) -> int:
    row, column, kind = unpack(gene)
    strand = below(rng, 3)
    if strand == 0:
        row = _another(rng, row, ROWS)
    elif strand == 1:
        column = _another(rng, column, COLUMNS)
    else:
        kind = _another(rng, kind, KINDS)
    return int(pack(row, column, kind))


@kernel
def _copy_genes(child: Any, start: int, parent: Any, first: int, count: int) -> None:
    # Unsigned indices need no check for wrapping round, which would stop vectorisation.
    for offset in range(count):
        child.genes[np.uint64(start + offset)] = parent.genes[np.uint64(first + offset)]


@kernel
def _mutate(rng: Rng, child: Any, parent: Any, longest: int) -> None:
    """Mutate `child`, which is a copy of `parent`."""
    length, operator = parent.length, below(rng, 3)
    while (operator == DELETION and length <= 1) or (operator == INSERTION and length >= longest):
        operator = below(rng, 3)
    index = below(rng, length + (operator == INSERTION))
    if operator == INSERTION:
        _copy_genes(child, index + 1, parent, index, length - index)
        child.genes[index] = pack(below(rng, ROWS), below(rng, COLUMNS), below(rng, KINDS))
        child.length += 1
    elif operator == DELETION:
        _copy_genes(child, index, parent, index + 1, length - index - 1)
        child.length -= 1
    else:
        child.genes[index] = _changed_gene(rng, np.int64(parent.genes[index]))
    if operator != INSERTION:
        _decode_cell(child, np.int64(parent.genes[index]))
    if operator != DELETION:
        _decode_cell(child, np.int64(child.genes[index]))


@kernel
def _cross(rng: Rng, child: Any, first: Any, second: Any) -> None:
    """Uniform crossover. Each gene that has no counterpart is kept half of the time."""
    longer, shorter = (first, second) if first.length >= second.length else (second, first)
    for start in range(0, shorter.length, 64):
        coins = bits(rng)
        for offset in range(min(64, shorter.length - start)):
            index = np.uint64(start + offset)
            own, other = first.genes[index], second.genes[index]
            child.genes[index] = other if coins >> np.uint64(offset) & np.uint64(1) else own
    length = shorter.length
    for unmatched in range(shorter.length, longer.length):
        child.genes[length] = longer.genes[unmatched]
        length += below(rng, 2)
    child.length = length
    _decode(child)


@entry
def breed(rng: Rng, parents: Any, plan: Plan, children: Any, longest: int) -> None:
    require_sound(plan, len(parents))
    for row in range(len(plan)):
        parent = parents[plan[row, FIRST]]
        children[row] = parent
        child = children[row]
        if plan[row, OPERATION] == COPY:
            continue
        child.parent_length = parent.length
        for plane in range(3):
            for column in range(COLUMNS):
                child.parent_board[plane, column] = parent.board[plane, column]
        if plan[row, OPERATION] == MUTATE:
            _mutate(rng, child, parent, longest)
        else:
            _cross(rng, child, parent, parents[plan[row, SECOND]])


@entry
def randomise(rng: Rng, genomes: Any, longest: int) -> None:
    for genome in genomes:
        genome.length = 1 + below(rng, longest)
        for index in range(genome.length):
            row = FIRST_ROW + below(rng, LAST_ROW - FIRST_ROW + 1)
            column = FIRST_COLUMN + below(rng, LAST_COLUMN - FIRST_COLUMN + 1)
            genome.genes[index] = pack(row, column, below(rng, KINDS))
        _decode(genome)


@entry
def decode(genomes: Any) -> None:
    for genome in genomes:
        _decode(genome)


@entry
def knock_out(genomes: Any, cells: Any) -> None:
    """Remove from each genome every gene that names its cell, given as a packed gene."""
    for row in range(len(genomes)):
        genome, length = genomes[row], 0
        for index in range(genome.length):
            genome.genes[length] = genome.genes[index]
            length += genome.genes[index] | KIND_MASK != cells[row] | KIND_MASK
        genome.length = length
        _decode_cell(genome, cells[row])
