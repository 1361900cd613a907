"""The board world's rules: placing boxes, and judging a board."""

import math
from typing import Any

import numpy as np

from exapt_envs.board import wide
from exapt_envs.board.ball_game import TALLIES_FIELD, points_collected
from exapt_envs.board.grid import (
    BOARD_FIELD,
    COLUMNS,
    FINISH,
    KINDS,
    ROWS,
    Board,
    clear,
    kind_at,
    place,
)
from exapt_envs.board.regions import (
    LINES_FIELD,
    enclosed_area,
    product_of_regions,
    sieve_holes,
    spans_the_board,
)
from exapt_envs.board.rings import CENTRES_FIELD, ring_distances
from exapt_envs.board.wide import Wide
from exapt_envs.compiled import entry, kernel, routine
from exapt_envs.spaces import Floats
from exapt_envs.task import COMPONENTS, FITNESS, RUNNING, STEPS, TERMINATED, VIABLE

BALL_GAME, LEA, PLCR, SIEVE, CRD, BALL_GAME_LEA = range(6)
SMALLEST_ENCLOSURE = 2
COST_OF_A_BOX = 4  # in CRD

RULES = np.dtype(
    [
        ("measure", np.int64),
        ("horizon", np.int64),
        ("min_boxes", np.int64),
        ("penalty", np.uint64, (2,)),
        ("relaxed", np.bool_),
        ("logarithm", np.bool_),
        ("edge_rings", np.bool_),
    ],
    align=True,
)

STATE = np.dtype(
    [
        ("board", *BOARD_FIELD),
        ("boxes", np.int64),
        ("turns", np.int64),
        ("rewarded", np.float64),
        # Working space for the measures.
        ("lines", *LINES_FIELD),
        ("tallies", *TALLIES_FIELD),
        ("centres", *CENTRES_FIELD),
    ],
    align=True,
)


@kernel
def _ball_game(rules: Any, board: Board, boxes: int, space: Any) -> Wide:
    cost = wide.multiply((rules.penalty[0], rules.penalty[1]), boxes)
    return wide.at_least_zero(wide.subtract(points_collected(board, space.tallies), cost))


@kernel
def _lea(rules: Any, board: Board, space: Any) -> int:
    if not rules.relaxed and not spans_the_board(board, space.lines):
        return 0
    area = enclosed_area(board, space.lines)
    if rules.relaxed:
        return area + 1
    return area if area >= SMALLEST_ENCLOSURE else 0


@routine
def board_fitness(rules: Any, board: Board, boxes: int, space: Any) -> float:
    """The measure of a board that took `boxes` boxes to make. `space` is any STATE record."""
    if rules.measure == PLCR:
        spans = spans_the_board(board, space.lines)
        return float(product_of_regions(board, space.lines)) if spans else 0.0
    if rules.measure == SIEVE:
        return float(sieve_holes(board, space.lines))
    if rules.measure == CRD:
        distances = ring_distances(board, space.centres, rules.edge_rings)
        return float(max(0, distances * distances - COST_OF_A_BOX * boxes))
    area = 1.0 if rules.measure == BALL_GAME else float(_lea(rules, board, space))
    if rules.measure == LEA or area == 0:
        return area
    points = wide.to_float(_ball_game(rules, board, boxes, space))
    return area * (math.log10(points) if rules.logarithm and points >= 1 else points)


@kernel
def write_outcome(outcome: Floats, fitness: float, boxes: int, turns: int) -> None:
    outcome[FITNESS], outcome[VIABLE] = fitness, fitness > 0
    outcome[STEPS], outcome[COMPONENTS] = turns, boxes


@kernel
def reset(rules: Any, state: Any, seed: int) -> None:
    game = state[0]
    clear(game.board)
    game.boxes = game.turns = game.rewarded = 0


@kernel
def step(rules: Any, state: Any, action: Floats) -> tuple[float, int]:
    rule, game = rules[0], state[0]
    row, column, kind = int(action[0]), int(action[1]), int(action[2])
    game.turns += 1
    if kind != FINISH:
        place(game.board, row, column, kind)
        game.boxes += 1
    worth = math.log1p(board_fitness(rule, game.board, game.boxes, game))
    reward, game.rewarded = worth - game.rewarded, worth
    finished = kind == FINISH and game.boxes >= rule.min_boxes
    return reward, TERMINATED if finished or game.turns >= rule.horizon else RUNNING


@kernel
def observe(rules: Any, state: Any, observation: Floats) -> None:
    game = state[0]
    for row in range(ROWS):
        for column in range(COLUMNS):
            # Blank is 0, and the kinds S, A, L and R are quarters up to 1.
            shade = (kind_at(game.board, row, column) + 1) % (KINDS + 1)
            observation[row * COLUMNS + column] = np.float32(shade) * np.float32(1 / KINDS)
    observation[ROWS * COLUMNS] = 1 - game.turns / rules[0].horizon


@kernel
def judge(rules: Any, state: Any, outcome: Floats) -> None:
    game = state[0]
    fitness = board_fitness(rules[0], game.board, game.boxes, game)
    write_outcome(outcome, fitness, game.boxes, game.turns)


@entry
def exact_ball_game(rules: Any, state: Any) -> Wide:
    return _ball_game(rules[0], state[0].board, state[0].boxes, state[0])


@entry
def start(rules: Any, state: Any) -> None:
    reset(rules, state, 0)
