import json
import pickle
from collections import Counter

import numpy as np
import pytest
from gymnasium import spaces

from exapt_envs.compiled.rng import new_rng
from exapt_envs.spaces import space_to_data
from exapt_evolve import Evaluator, Setup
from exapt_evolve.methods.selection import COPY, CROSS, MUTATE, TWIN, crossovers
from exapt_evolve.programs.agents import Program, Programs
from exapt_evolve.programs.encoding import GeneticProgramming, TreeEncoding
from exapt_evolve.programs.general import GeneralLanguage
from exapt_evolve.programs.recipe import CROSSOVERS, INITIALISERS, MUTATIONS

EVERY_OPERATOR = {
    "crossovers": dict.fromkeys(["koza", *CROSSOVERS], 1),
    "mutations": dict.fromkeys(MUTATIONS, 1),
}


def general(actions, inputs=2):
    return GeneralLanguage(inputs=inputs, actions=space_to_data(actions))


THREE_TREES = general(spaces.Box(-1, 1, (3,)))


def evolve(method, evaluator, generations):
    for _ in range(generations):
        results = evaluator.evaluate(method.ask(), 0)
        method.tell(results)
    return results


@pytest.mark.parametrize("initialiser", INITIALISERS)
def test_populations_stay_sound_and_within_both_limits(initialiser):
    limits = {"max_size": 15, "max_depth": 4, "initial_depths": (2, 6)}
    encoding = TreeEncoding(THREE_TREES, initialiser=initialiser, **limits, **EVERY_OPERATOR)
    rng, random = new_rng(0), np.random.default_rng(0)
    population = encoding.random(40, rng)
    for _ in range(15):
        assert population.nodes["size"].max() <= 15 and population.nodes["depth"].max() <= 4
        restored = encoding.from_state(encoding.to_state(population))
        assert (restored.nodes == population.nodes).all()
        assert (restored.starts == population.starts).all()
        plan = np.column_stack(
            [[COPY, MUTATE, CROSS, TWIN] * 10, random.integers(40, size=(40, 2))]
        )
        plan[3::4, 1:] = plan[2::4, :0:-1]
        children = encoding.breed(population, plan, rng)
        for child, (operation, first, _) in zip(children, plan, strict=True):
            trees = zip(child.text().split("\n"), population[first].text().split("\n"), strict=True)
            assert sum(new != old for new, old in trees) <= (operation != COPY)
        population = children


def test_twins_exchange_their_subtrees():
    language = general(spaces.Discrete(2))
    encoding, rng = TreeEncoding(language), new_rng(0)
    parents = encoding.gather([Program.parse(t, language) for t in ("(sin x0)", "(tanh x1)")])
    plan = np.array([[CROSS, 0, 1], [TWIN, 1, 0]])
    pairs = {tuple(map(str, encoding.breed(parents, plan, rng))) for _ in range(2000)}
    assert pairs == {
        ("(tanh x1)", "(sin x0)"),
        ("x1", "(tanh (sin x0))"),
        ("(sin (tanh x1))", "x0"),
        ("(sin x1)", "(tanh x0)"),
    }


def test_koza_crossover_prefers_functions_and_keeps_the_parent_of_a_child_too_large():
    language = general(spaces.Discrete(2))
    parents = [Program.parse(text, language) for text in ("m0", "(+ x0 (- x1 m1))")]
    children = TreeEncoding(language, max_size=3).breed(
        Programs.of(language, parents), crossovers([0] * 3000, 1), new_rng(0)
    )
    shares = {text: count / 3000 for text, count in Counter(map(str, children)).items()}
    leaves = dict.fromkeys(["x0", "x1", "m1"], 0.1 / 3)
    assert shares == pytest.approx({"m0": 0.45, "(- x1 m1)": 0.45, **leaves}, abs=0.03)


def test_a_population_is_sliced_and_assigned_to_as_a_list_is():
    encoding = TreeEncoding(THREE_TREES)
    programs, others = encoding.random(6, new_rng(0)), encoding.random(3, new_rng(1))
    texts, early = list(map(str, programs)), programs[:2]
    assert list(map(str, early)) == texts[:2]
    for index, other in zip((0, 3, -1), others, strict=True):
        programs[index], texts[index] = other, str(other)
        for part in slice(None), slice(2, 4), slice(4, 2), slice(None, None, -2):
            assert list(map(str, programs[part])) == texts[part]
    assert str(early[0]) != texts[0]


def test_a_damaged_population_is_refused():
    encoding = TreeEncoding(THREE_TREES)
    state = encoding.to_state(encoding.random(5, new_rng(0)))
    for damage in {"nodes": state["nodes"][:-16]}, {"starts": state["starts"][:-1]}:
        with pytest.raises(ValueError, match="whole tree"):
            encoding.from_state(state | damage)


def test_duplicates_are_retried():
    def distinct(retries):
        encoding = TreeEncoding(general(spaces.Discrete(2)), duplicate_retries=retries)
        return len(set(map(str, encoding.random(200, new_rng(0)))))

    assert distinct(0) < distinct(100) == 200


@pytest.mark.parametrize(
    ("space", "program", "action"),
    [
        (spaces.Box(0, 4, (3,)), "x0 9 (- (exp 999) (exp 999))", [3, 4, 2]),
        (spaces.Box(-np.inf, np.inf, (2, 1)), "9 x1", [[9], [-0.25]]),
        (spaces.Box(0, np.inf, (2,)), "9 x1", [9, 0]),
        (spaces.Discrete(2), "x1", 0),
        (spaces.Discrete(4, start=10), "x0", 13),
        (spaces.MultiDiscrete([3, 3, 3]), "-1 0 1", [0, 1, 2]),
    ],
)
def test_values_become_legal_actions(space, program, action):
    found = Program.parse(program, general(space)).act([0.5, -0.25])
    assert np.array_equal(found, action) and space.contains(found)


def test_memory_lasts_for_an_episode():
    counter = Program.parse("(set-m0 (+ m0 1))", general(spaces.Box(0, np.inf, (1,))))
    assert [counter.act([0, 0])[0] for _ in range(3)] == [1, 2, 3]
    counter.reset()
    assert counter.act([0, 0])[0] == 1


def test_knockouts_replace_each_live_subtree():
    program = Program.parse("(if 1 (* x0 (sin 0)) x1)", general(spaces.Discrete(2)))
    assert {label: str(rest) for label, rest in program.parts()} == {
        "node 0: (* x0 0.0)": "0.0",
        "node 1: x0": "(* 0.0 0.0)",
    }


def test_programs_survive_json_and_pickle():
    for program in TreeEncoding(THREE_TREES).random(5, new_rng(0)):
        action = program.act([0.3, 0.1])
        stored = json.loads(json.dumps(program.to_data()))
        for copy in (Program.from_data(stored), pickle.loads(pickle.dumps(program))):
            copy.reset()
            assert (copy.nodes == program.nodes).all() and (copy.act([0.3, 0.1]) == action).all()


@pytest.mark.parametrize(
    "damage",
    [
        {"language": "os:system"},
        {"text": "x2 x0 x0"},
        {"text": "x0"},
        {"options": None},
        {"options": {"inputs": 2, "actions": {}}},
        {"options": {"inputs": 10**9, "actions": THREE_TREES.actions}},
        {"options": {"inputs": 2, "actions": {**THREE_TREES.actions, "dtype": "x"}}},
    ],
)
def test_damaged_champions_are_refused(damage):
    with pytest.raises(ValueError):
        Program.from_data({**Program.parse("x0 x1 0", THREE_TREES).to_data(), **damage})


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"functions": ["sine"]}, "did you mean 'sin'"),
        ({"functions": ["x0"]}, "not a function"),
        ({"terminals": []}, "at least one terminal"),
        ({"crossovers": "lockstop"}, "did you mean 'lockstep'"),
        ({"mutations": {"koza": 0}}, "some weight"),
        ({"max_size": 10**6}, "30000"),
    ],
)
def test_bad_settings_are_explained(settings, message):
    with pytest.raises(ValueError, match=message):
        TreeEncoding(THREE_TREES, **settings)


def test_it_balances_someone_elses_pole_and_resumes_exactly():
    evaluator = Evaluator("CartPole-v1", {"max_episode_steps": 200})
    method, resumed = (
        GeneticProgramming(Setup(*evaluator.arenas[0].spaces, s, 60)) for s in (0, 1)
    )
    evolve(method, evaluator, 3)
    resumed.set_state(method.get_state())
    results = evolve(method, evaluator, 3)
    assert results.fitness.max() == 200
    assert (evolve(resumed, evaluator, 3).outcomes == results.outcomes).all()
