import gymnasium as gym
import numpy as np
import pytest

from exapt_envs.compiled.rng import new_rng
from exapt_envs.regression.tasks import Regression
from exapt_envs.task import FITNESS
from exapt_evolve import Evaluator, Setup, load_champion, run_study
from exapt_evolve.programs import regression_shortcut
from exapt_evolve.programs.agents import Program, Programs
from exapt_evolve.programs.encoding import GeneticProgramming, TreeEncoding
from exapt_evolve.programs.regression import RegressionLanguage

ID = "Exapt/Regression-v0"
XYZ = RegressionLanguage(inputs=("x", "y", "z"))
FUNCTIONS = [primitive.name for primitive in XYZ.primitives.primitives if primitive.arity]
POINTS = np.random.default_rng(0).normal(size=(300, 3))


def by_columns_and_by_episodes(evaluator, programs, seed):
    return (evaluator.evaluate(agents, seed).outcomes for agents in (programs, list(programs)))


@pytest.mark.parametrize("cache_bytes", [0, regression_shortcut.CACHE_BYTES])
@pytest.mark.parametrize(
    ("options", "settings"),
    [
        ({"target": "f3", "derivative": True}, {}),
        ({"target": "four-terms"}, {"functions": FUNCTIONS, "reproduction": 0}),
        ({"data": (POINTS, POINTS.prod(axis=1))}, {}),
        ({"data": (POINTS, POINTS.prod(axis=1)), "horizon": 7}, {"functions": FUNCTIONS}),
    ],
)
def test_columns_equal_episodes_throughout_a_run(options, settings, cache_bytes, monkeypatch):
    monkeypatch.setattr(regression_shortcut, "CACHE_BYTES", cache_bytes)
    evaluator = Evaluator(ID, options)
    arena = evaluator.arenas[0]
    method = GeneticProgramming(Setup(*arena.spaces, 1, 30, arena.task), **settings)
    for generation in range(25):
        programs, seed = method.ask(), generation // 10
        assert np.array_equal(*by_columns_and_by_episodes(evaluator, programs, seed))
        method.tell(evaluator.evaluate(programs, seed))


def test_huge_trees_of_any_shape_fit_the_smallest_shelf(monkeypatch):
    monkeypatch.setattr(regression_shortcut, "CACHE_BYTES", 0)
    combs = [
        "(+ (sin x) " * 3000 + "y" + ")" * 3000,
        "(if (sin x) (cos z) " * 900 + "y" + ")" * 900,
    ]
    bushes = TreeEncoding(
        XYZ, functions=["if", "-"], initial_depths=(11, 12), max_size=30_000, duplicate_retries=0
    ).random(4, new_rng(0))
    programs = Programs.of(XYZ, [*(Program.parse(text, XYZ) for text in combs), *bushes])
    evaluator = Evaluator(ID, {"target": "two-terms"})
    assert np.array_equal(*by_columns_and_by_episodes(evaluator, programs, 0))


def test_overflow_and_nan_are_worst_and_the_target_is_best():
    huge = "(* 1e30 (* 1e30 x))"
    texts = [
        huge,
        f"(- {huge} {huge})",
        "1e300",
        "1e30",
        "0",
        "(* x (+ (* 2.4 (* x z)) (* 1.1 y)))",
    ]
    programs = Programs.of(XYZ, [Program.parse(text, XYZ) for text in texts])
    for outcomes in by_columns_and_by_episodes(Evaluator(ID, {"target": "two-terms"}), programs, 0):
        *broken, absurd, constant, exact = outcomes[:, FITNESS]
        assert broken == [0, 0, 0] and 0 < absurd < constant < 0.1 and exact > 0.9999


def test_a_program_replays_through_gym_make():
    program = Program.parse("(- (* x x) 0.3)", RegressionLanguage())
    env = gym.make(ID, target="f4", **program.task_options)
    observation, info = env.reset(seed=5)
    while not info:
        observation, _, _, _, info = env.step(program.act(observation))
    population = Programs.of(program.language, [program])
    assert info["fitness"] == Evaluator(ID, {"target": "f4"}).evaluate(population, 5).fitness[0]
    with pytest.raises(ValueError, match="task_options"):
        program.act(gym.make(ID).reset()[0])


@pytest.mark.parametrize("names", ["yxzt", "xyt"])
def test_columns_that_differ_from_the_programs_are_refused(names):
    evaluator = Evaluator(ID, {"data": {name: [1, 2] for name in names}})
    with pytest.raises(ValueError, match="these programs read x, y, z, but"):
        evaluator.evaluate(Programs.of(XYZ, [Program.parse("z", XYZ)]))


def test_a_study_of_a_file_tests_on_held_out_rows_and_records_sizes(tmp_path):
    np.savetxt(tmp_path / "table.txt", POINTS, header="a b c")
    options = {"data": str(tmp_path / "table.txt"), "holdout": 0.25}
    study = {"runs": 1, "pictures": 0, "method": {"name": "gp"}, "recorders": ["program-sizes"]}
    study["arms"] = {"fit": {"stages": [{"task": ID, "options": options, "generations": 5}]}}
    (run,) = run_study(study, tmp_path / "out", workers=0, quiet=True).runs()
    row, champion = run.record()["row"], load_champion(run.path / "champion.json")
    assert row["test_fitness"] == champion.evaluate(rows="testing") > 2 * row["fitness"]
    assert row["size"] == champion.policy.size
    assert (run.path / "champion.txt").read_text().strip() == str(champion.policy.pruned())


def test_the_cache_is_bounded(monkeypatch):
    monkeypatch.setattr(regression_shortcut, "CACHE_BYTES", 500_000)
    language = RegressionLanguage()
    programs, evaluator = TreeEncoding(language).random(30, new_rng(0)), Evaluator(ID)
    for seed in range(20):
        evaluator.evaluate(programs, seed)
    assert 0 < regression_shortcut._for_populations.bytes <= 500_000


def test_a_champions_tests_draw_their_samples_once_and_keep_the_populations(monkeypatch):
    seeds, reset = [], Regression.reset
    monkeypatch.setattr(Regression, "reset", lambda *given: seeds.append(given[2]) or reset(*given))
    programs, evaluator = TreeEncoding(RegressionLanguage()).random(30, new_rng(0)), Evaluator(ID)
    for row in range(3):
        evaluator.evaluate(programs, 0)
        for seed in range(1, 17):
            evaluator.evaluate(programs[row : row + 1], seed)
    assert seeds == list(range(17))


def test_any_column_names_become_distinct_words():
    language = RegressionLanguage(inputs=("mass (kg)", "sin", "2", "a b", "a;b", "", "größe"))
    assert language.inputs == ("mass_kg", "sin_", "x_2", "a_b", "a_b_", "x", "größe")
    program = Program.parse("(+ a_b_ (sin sin_))", language)
    assert Program.from_data(program.to_data()).language.inputs == language.inputs


def test_formulae_read_as_mathematics():
    program = Program.parse("(* (- x (- y -0.5)) (+ (sin (+ x y)) (/ z (* 2 x))))", XYZ)
    assert program.formula() == "(x - (y - (-0.5))) * (sin(x + y) + z / (2 * x))"
