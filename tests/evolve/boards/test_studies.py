"""The board studies' own records, checked against the plain scorer."""

import math

import numpy as np
import pytest

from exapt_envs.task import COMPONENTS, SCORE, VIABLE
from exapt_evolve import load_study
from exapt_evolve.running.migration import _vacancy
from exapt_evolve.running.run import Run
from tests.envs.board import plain


def advanced(study, arm, generations, seed=1):
    run = Run(load_study(study), arm, seed)
    for _ in range(generations):
        run.advance()
    return run


def f1(boxes, penalty):
    return max(0, plain.points(plain.board(boxes)) - len(boxes) * penalty)


def test_the_penalty_is_the_least_that_holds_the_best_to_1000():
    run, penalty, rises = advanced("board-interlock", "single-niche", 0), 0, 0
    while rises < 5:
        run.advance()
        niche, before = run.outcome_niche, penalty
        penalty = niche.spec.options["penalty"]
        if penalty != before:
            boards = [agent.boxes.tolist() for agent in niche.agents]
            assert niche.results.fitness.tolist() == [f1(boxes, penalty) for boxes in boards]
            assert niche.results.fitness.max() <= 1000 < max(f1(b, penalty - 1) for b in boards)
            rises += 1


@pytest.mark.parametrize("generations", [100, 700])
def test_interlocking_boards_need_every_box(generations):
    run = advanced("board-interlock", "single-niche", generations)
    niche, expected = run.outcome_niche, 0
    penalty = niche.spec.options["penalty"]
    for index in np.flatnonzero(niche.results.viable):
        boxes = niche.agents[index].boxes.tolist()
        cells = {(row, column) for row, column, _ in boxes}
        knockouts = ([box for box in boxes if tuple(box[:2]) != cell] for cell in cells)
        expected += len(cells) >= 5 and not any(f1(mutant, penalty) for mutant in knockouts)
    assert run.recorders[0].history(niche) == {"interlocking": expected}
    assert (expected > 0) == (generations == 700)


def test_the_elite_is_compared_with_its_true_parent():
    def measures(agent):
        rows = plain.board(agent.boxes.tolist())
        area = plain.area(rows) + 1
        return np.array([area, area * math.log10(max(1, plain.points(rows)))])

    run = advanced("board-combination", "E1200", 1)
    niche, true_parents, seen = run.outcome_niche, [None] * 500, set()
    for _ in range(200):
        before = niche.agents
        run.advance()
        parents = niche.method.parents[:, 0]
        true_parents = [true_parents[parents[0]], *(before[index] for index in parents[1:])]
        if (parent := true_parents[niche.best]) is not None:
            expected = np.sign(measures(niche.champion) - measures(parent)).tolist()
            assert list(run.recorders[0].history(niche).values()) == expected
            seen.add(tuple(expected))
    assert seen >= {(0, 0), (0, 1), (1, 1)}


@pytest.mark.parametrize(
    ("residents", "pioneer", "place"),
    [([0, 0, 0], 1, 0), ([5, 0, 3], 4, 1), ([5, 0, 3], 3, -1), ([5, 2, 3], 3, 1), ([0, 0], 0, -1)],
)
def test_a_migrant_must_beat_a_viable_resident_and_replaces_the_worst(residents, pioneer, place):
    def outcomes(scores):
        table = np.zeros((len(scores), COMPONENTS))
        table[:, SCORE], table[:, VIABLE] = scores, np.array(scores) > 0
        return table

    assert _vacancy(outcomes(residents), outcomes([pioneer])) == place


def test_a_pioneer_seeds_the_second_niche_and_the_two_diverge():
    run = advanced("board-speciation", "two-niches", 1)
    niche = run.niches["lea"]
    while not run.migrants[0]:
        assert not niche.results.viable.any()
        run.advance()
    assert niche.best_fitness == plain.lea(plain.board(niche.champion.boxes.tolist())) > 0
    assert run.recorders[0].result()["seeded_lea"] == run.generation
    for _ in range(1000):
        run.advance()
    assert run.recorders[1].history(niche) == {"hybrid_viable": 0}
