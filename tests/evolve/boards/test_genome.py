from collections import Counter

import gymnasium as gym
import numpy as np
import pytest

from exapt_envs.board.grid import to_text
from exapt_envs.board.tasks import BallGame
from exapt_envs.compiled.rng import new_rng
from exapt_evolve import Evaluator, Setup
from exapt_evolve.boards.agents import Chromosome
from exapt_evolve.boards.method import BoardEncoding, BoardGA
from exapt_evolve.evaluation import Trial
from exapt_evolve.methods.selection import CROSS, MUTATE
from tests.envs.board import plain

ENCODING = BoardEncoding()


def chromosome(boxes):
    rows, columns, kinds = zip(*boxes, strict=True)
    letters = "".join("SALR"[kind] for kind in kinds)
    return Chromosome.from_data({"rows": rows, "columns": columns, "boxes": letters})


def children(operation, *parents, count=3000):
    plan = np.array([[operation, 0, len(parents) - 1]] * count)
    population = ENCODING.breed(ENCODING.gather([*map(chromosome, parents)]), plan, new_rng(0))
    return [list(map(tuple, child.boxes.tolist())) for child in population]


def test_random_chromosomes_stay_in_the_middle_of_the_board():
    population = ENCODING.random(1000, new_rng(0))
    boxes = np.vstack([agent.boxes for agent in population])
    assert (boxes.min(axis=0).tolist(), boxes.max(axis=0).tolist()) == ([2, 3, 0], [15, 10, 3])
    assert {len(agent.boxes) for agent in population} == set(range(1, 51))


def test_a_mutation_is_one_of_three_equally_likely_edits():
    parent = [(1, 2, 3), (4, 5, 0), (7, 8, 1)]
    kinds = Counter()
    for child in children(MUTATE, parent):
        kinds[len(child)] += 1
        if len(child) == 3:
            assert (np.array(child) != parent).sum() == 1
        else:
            short, long = sorted([parent, child], key=len)
            assert any(long[:i] + long[i + 1 :] == short for i in range(len(long)))
    assert [kinds[length] / 3000 for length in (2, 3, 4)] == pytest.approx([1 / 3] * 3, abs=0.03)


@pytest.mark.parametrize(("length", "allowed"), [(1, {1, 2}), (400, {399, 400})])
def test_mutation_keeps_the_length_limits(length, allowed):
    assert set(map(len, children(MUTATE, [(0, 0, 0)] * length, count=100))) == allowed


def test_crossover_takes_each_gene_half_of_the_time():
    short, long = [(0, 0, 0)] * 70, [(1, 1, 1)] * 70 + [(row, 2, 2) for row in range(10)]
    found = children(CROSS, short, long, count=1000)
    from_long = np.mean([[box == (1, 1, 1) for box in child[:70]] for child in found], axis=0)
    assert from_long == pytest.approx(0.5, abs=0.06)
    assert all(child[70:] == sorted(set(child[70:])) for child in found)
    assert np.mean([len(child) - 70 for child in found]) == pytest.approx(5, abs=0.2)


def test_the_board_that_a_genome_carries_is_the_one_its_genes_decode_to():
    rng = new_rng(1)
    population = BoardEncoding(initial_length=400).random(20, rng)
    plan = np.array([[CROSS if row % 5 == 0 else MUTATE, row, 19 - row] for row in range(20)])
    for _ in range(300):
        population = ENCODING.breed(population, plan, rng)
    for agent in population:
        assert to_text(agent.record["board"][0]) == plain.board(agent.boxes.tolist())


@pytest.mark.parametrize("options", [{}, {"min_boxes": 30}, {"horizon": 50}, {"horizon": 20}])
def test_judging_boards_whole_equals_playing_them(options):
    population = ENCODING.random(150, new_rng(2))
    evaluator = Evaluator("Exapt/BallGameLEA-v0", options)
    whole, played = evaluator.evaluate(population), evaluator.evaluate(list(population))
    assert whole.viable.any()
    np.testing.assert_array_equal(whole.outcomes, played.outcomes)


def test_a_task_with_rules_of_its_own_is_not_judged_by_the_usual_ones():
    class Renamed(BallGame):
        measure_name = "mine"

    class Rejudged(BallGame):
        kernels = BallGame.kernels._replace(judge=None)

    population = ENCODING.random(3, new_rng(0))
    assert population.play(Renamed(), Trial(0)) is not None
    assert population.play(Rejudged(), Trial(0)) is None


def test_a_knockout_removes_every_gene_for_its_cell():
    parts = dict(chromosome([(0, 5, 2), (3, 3, 0), (0, 5, 1)]).parts())
    assert parts["box at row 0, column 5"].boxes.tolist() == [[3, 3, 0]]
    assert parts["box at row 3, column 3"].boxes.tolist() == [[0, 5, 2], [0, 5, 1]]


def thesis_ga(**settings):
    env = gym.make("Exapt/BallGame-v0").unwrapped
    return BoardGA(Setup(env.observation_space, env.action_space, 0, 50, env.task), **settings)


@pytest.mark.parametrize("elite", ["newest", "oldest"])
def test_only_the_viable_breed_and_the_elite_is_kept(elite):
    method, evaluator = thesis_ga(elite=elite, initial_best_of=2), Evaluator("Exapt/BallGame-v0")
    method.tell(evaluator.evaluate(method.ask()))
    ties = 0
    for _ in range(30):
        results = evaluator.evaluate(method.ask())
        method.tell(results)
        method.ask()
        assert results.viable[method.parents[method.parents >= 0]].all()
        best = np.flatnonzero(results.score == results.score.max())
        assert method.parents[0, 0] == best[-1 if elite == "newest" else 0]
        ties += len(best) > 1
    assert ties


def test_nobody_is_selected_on_the_old_tasks_fitness():
    method = thesis_ga(initial_best_of=1)
    before = method.ask()
    method.tell(Evaluator("Exapt/BallGame-v0").evaluate(before))
    method.task_switched()
    assert [agent.to_data() for agent in method.ask()] == [agent.to_data() for agent in before]


def test_misuse_is_named():
    method, evaluator = thesis_ga(), Evaluator("Exapt/BallGame-v0")
    three = evaluator.evaluate(ENCODING.random(3, new_rng(0)))
    with pytest.raises(RuntimeError, match=r"tell\(\) came before ask\(\)"):
        method.tell(three)
    method.ask()
    with pytest.raises(ValueError, match="3 results came for 500 agents"):
        method.tell(three)
