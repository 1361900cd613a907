"""The board measures, written plainly from their definitions. A board is a list of strings."""

import itertools
import math
from collections import Counter

ROWS, COLUMNS = 30, 14
CELLS = list(itertools.product(range(ROWS), range(COLUMNS)))
SIDES = [(0, 1), (1, 0), (0, -1), (-1, 0)]
AROUND = [*SIDES, (1, 1), (1, -1), (-1, 1), (-1, -1)]


def actions(rows):
    return [(r, c, "SALR".index(rows[r][c])) for r, c in CELLS if rows[r][c] != "."]


def board(boxes):
    cells = {(row, column): "SALR"[kind] for row, column, kind in boxes}
    return ["".join(cells.get((r, c), ".") for c in range(COLUMNS)) for r in range(ROWS)]


def points(rows):
    """Moves every ball one cell at a time, counting alike balls together."""
    balls, total = Counter({(0, 5, "down", 15): 1}), 0
    while balls:
        moved = Counter()
        for (row, column, heading, value), count in balls.items():
            box = rows[row][column]
            value += {"A": 1, "S": -1}.get(box, 0)
            if heading == "down":
                exits = {"S": ["east", "west"], "L": ["east"], "R": ["west"]}.get(box, ["down"])
            else:
                exits = {"S": [heading, "down"], "A": [heading]}.get(box, ["down"])
            for leaving in exits:
                beside = column + {"east": 1, "west": -1, "down": 0}[leaving]
                if leaving != "down" and 0 <= beside < COLUMNS:
                    moved[row, beside, leaving, value] += count
                elif row + 1 < ROWS:
                    moved[row + 1, column, "down", value] += count
                elif column == 8:
                    total += value * count
        balls = moved
    return total


def regions(rows, letters, steps):
    left = {(r, c) for r, c in CELLS if rows[r][c] in letters}
    while left:
        region = [left.pop()]
        for r, c in region:
            joined = {(r + dr, c + dc) for dr, dc in steps} & left
            left -= joined
            region.extend(joined)
        yield region


def spans(rows):
    return any({0, ROWS - 1} <= {r for r, _ in part} for part in regions(rows, "SALR", AROUND))


def area(rows):
    inner = (
        len(region)
        for region in regions(rows, ".", SIDES)
        if all(0 < r < ROWS - 1 and 0 < c < COLUMNS - 1 for r, c in region)
    )
    return max(inner, default=0)


def lea(rows):
    return area(rows) if spans(rows) and area(rows) >= 2 else 0


def plcr(rows):
    largest = (max(map(len, regions(rows, box, SIDES)), default=0) for box in "SALR")
    return math.prod(largest) if spans(rows) else 0


def sieve(rows):
    holes = list(regions(rows, ".", AROUND))
    return len(holes) if all(len(hole) <= 5 for hole in holes) else 0


def crd(rows, length, edge_rings=True):
    rings = []
    for r, c in CELLS:
        near = [(r + dr, c + dc) for dr, dc in AROUND]
        boxes = [rows[a][b] for a, b in near if 0 <= a < ROWS and 0 <= b < COLUMNS]
        whole = "." not in boxes and (edge_rings or len(boxes) == 8)
        if rows[r][c] == "." and whole and len(set(boxes)) >= 2:
            rings.append((r, c))
    distances = {abs(a - c) + abs(b - d) for (a, b), (c, d) in itertools.combinations(rings, 2)}
    return max(0, len(distances) ** 2 - 4 * length)
