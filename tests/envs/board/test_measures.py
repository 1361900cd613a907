import json
import math
import random
from pathlib import Path

import gymnasium as gym
import pytest

import exapt_envs  # noqa: F401
from tests.envs.board import plain

CASES = json.loads(Path(__file__).with_name("cases.json").read_text())


def fitness(name, boxes, **options):
    env = gym.make(f"Exapt/{name}-v0", **options)
    env.reset(seed=0)
    for action in [*boxes, (0, 0, 4)]:
        *_, terminated, _, info = env.step(action)
        if terminated:
            return info["fitness"]


def random_boxes(seed):
    """Scattered boxes, a lattice of holes, or rings, so that every measure is often not 0."""
    rng = random.Random(seed)
    density = rng.choice([0.2, 0.5, 0.7, 0.9])
    cells = [cell for cell in plain.CELLS if rng.random() < density]
    if seed % 2:
        cells = [(r, c) for r, c in plain.CELLS if r % 2 or c % 2 or rng.random() < 0.3]
    if seed % 4 == 3:
        rings = {
            (r + dr, c + dc) for r, c in rng.sample(plain.CELLS, 14) for dr, dc in plain.AROUND
        }
        cells = [cell for cell in plain.CELLS if cell in rings]
    weights = rng.choice([[1, 1, 1, 1], [5, 6, 1, 1], [1, 9, 1, 1]])
    return [(*cell, rng.choices(range(4), weights)[0]) for cell in cells][:400]


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["name"])
def test_worked_boards_score_exactly(case):
    boxes = plain.actions(case["rows"])
    assert len(boxes) == case["length"]
    for name in ("BallGame", "LEA", "PLCR", "Sieve", "CRD"):
        assert fitness(name, boxes) == case[name]
    assert fitness("LEA", boxes, relaxed=True) == case["LEA_relaxed"]
    combined = math.log10(max(1, case["BallGame"])) * case["LEA_relaxed"]
    assert fitness("BallGameLEA", boxes) == pytest.approx(combined, rel=1e-14)


def test_random_boards_match_the_plain_scorer():
    scored = set()
    for seed in range(40):
        boxes = random_boxes(seed)
        rows, length = plain.board(boxes), len(boxes)
        points = plain.points(rows)
        expected = [
            ("BallGame", {}, max(0, points)),
            ("BallGame", {"penalty": 3}, max(0, points - 3 * length)),
            ("LEA", {}, plain.lea(rows)),
            ("LEA", {"relaxed": True}, plain.area(rows) + 1),
            ("PLCR", {}, plain.plcr(rows)),
            ("Sieve", {}, plain.sieve(rows)),
            ("CRD", {}, plain.crd(rows, length)),
            ("CRD", {"edge_rings": False}, plain.crd(rows, length, edge_rings=False)),
            (
                "BallGameLEA",
                {"relaxed": False, "logarithm": False},
                pytest.approx(max(0, points) * plain.lea(rows), rel=1e-14),
            ),
        ]
        for index, (name, options, value) in enumerate(expected):
            found = fitness(name, boxes, **options)
            assert found == value, (seed, name, options)
            scored.add(index if found else None)
    assert scored >= set(range(9))


def test_a_small_difference_of_huge_numbers_is_exact():
    case = CASES[-1]
    penalty, remainder = divmod(case["BallGame"], case["length"])
    boxes = plain.actions(case["rows"])
    assert penalty > 2**64
    assert fitness("BallGame", boxes, penalty=penalty) == remainder
    assert fitness("BallGame", boxes, penalty=penalty - 1) == remainder + case["length"]
    assert fitness("BallGame", boxes, penalty=penalty + 1) == 0


def test_a_huge_score_is_rounded_once_for_the_runner():
    env = gym.make("Exapt/BallGame-v0").unwrapped
    env.reset()
    for action in plain.actions(CASES[-1]["rows"]):
        env.step(action)
    assert env.task.judge(env.state)[0] == float(CASES[-1]["BallGame"])


def test_hugely_negative_points_score_nothing():
    boxes = [(*cell, 0) for cell in plain.CELLS]
    assert plain.points(plain.board(boxes)) < -(2**100)
    assert fitness("BallGame", boxes, horizon=420) == 0
