"""Methods and environments as users really write them."""

import collections
import functools
import random
import re

import numpy as np
import pytest

from exapt_envs.task import FITNESS
from exapt_evolve import RunsFailed, load_champion, load_study, run_study
from exapt_evolve.analysis.summary import print_summary
from exapt_evolve.evaluation import Results
from exapt_evolve.running.job import Job, perform
from exapt_evolve.running.run import Run
from exapt_evolve.storage import checkpoint
from tests import folders
from tests.evolve.methods.drive import build
from tests.toys import ECHO, Constant, Counter, study


@pytest.fixture
def play(tmp_path):
    return lambda data: run_study(data, tmp_path / "out", workers=0, quiet=True)


@pytest.mark.parametrize("container", [iter, tuple, np.array, collections.deque])
def test_ask_may_return_any_iterable(play, container):
    class Other(Counter):
        def ask(self):
            return container(super().ask())

    (row,) = play(study({"generations": 3}, method=Other)).results()
    assert (row["fitness"], row["evaluations"]) == (2, 12)


@pytest.mark.parametrize(
    ("asked", "message"),
    [(None, "a list of agents, not NoneType"), (np.zeros((4, 2)), "this ndarray is neither")],
)
def test_what_is_not_agents_is_explained(play, asked, message):
    class Wrong(Counter):
        def ask(self):
            return asked

    with pytest.raises(RunsFailed, match=message):
        play(study({"generations": 1}, method=Wrong))


def test_the_champion_is_right_when_tell_sorts_the_population(play):
    class Sorter:
        def __init__(self, setup):
            self.population = [Constant(value) for value in (1, 2, 9, 3)]

        def ask(self):
            return self.population

        def tell(self, results):
            self.population.sort(key=lambda agent: -agent.value)

    run = play(study({"generations": 1}, method=Sorter)).run("a", 0)
    assert load_champion(run.path / "champion.json", Constant).policy.value == 9
    assert run.record()["row"]["test_fitness"] == 9


@pytest.mark.parametrize(
    ("source", "message"), [("def f(:", "SyntaxError.*line 1"), ("oops", "NameError.*oops")]
)
def test_a_faulty_module_is_a_mistake_in_the_study(play, tmp_path, monkeypatch, source, message):
    (tmp_path / "faulty.py").write_text(source)
    monkeypatch.syspath_prepend(tmp_path)
    with pytest.raises(ValueError, match=message):
        play(study({"generations": 1}, method="faulty:Method"))
    assert not (tmp_path / "out").exists()


def test_an_unknown_option_of_a_foreign_environment_is_named(play):
    with pytest.raises(ValueError, match="unexpected keyword argument 'gian'"):
        play(study({"generations": 1, "options": {"gian": 2}}))


@pytest.mark.parametrize("method", [functools.partial(Counter, size=2), lambda s: Counter(s, 2)])
def test_a_nameless_method_is_refused_since_it_could_be_given_anothers_results(play, method):
    with pytest.raises(ValueError, match="has no name"):
        play(study({"generations": 1}, method=method))


@pytest.mark.parametrize("generations", [2, 3, 5])
def test_a_resumed_fresh_start_is_built_as_it_was(generations):
    class Remembering(Counter):
        def __init__(self, setup):
            super().__init__(setup)
            self.seed = setup.seed

        def get_state(self):
            return self.round

        def set_state(self, state):
            self.round = state

    stages = {"generations": 2}, {"generations": 2, "fresh_start": True}, {"generations": 2}
    loaded = load_study(study(*stages, method=Remembering))
    first, resumed = Run(loaded, "a", 0), Run(loaded, "a", 0)
    for _ in range(generations):
        first.advance()
    resumed.set_state(checkpoint.unpack(checkpoint.pack(first.get_state())))
    assert vars(resumed.outcome_niche.method) == vars(first.outcome_niche.method)
    assert resumed.stage_start == first.stage_start


def test_the_table_shows_tiny_means(play, capsys):
    data = study({"generations": 1, "options": {"gain": 0, "noise": 1e-9}}, runs=3)
    folder = play(data)
    print_summary(folder)
    mean = np.mean([row["fitness"] for row in folder.results()])
    assert f"{mean:.3g} ± " in capsys.readouterr().out


def test_a_migrant_does_not_inherit_the_elites_average():
    method, evaluator = build("ctrnn", ECHO, average_elite=True, elite="oldest", hidden=1)
    for generation, fitness in enumerate([1.0, 1.0, 1.0, 7.0, 9.0]):
        agents = method.ask()
        if generation == 3:
            method.take_migrant(0, agents[1])
        results = evaluator.evaluate(agents)
        results.outcomes[:, FITNESS] = fitness * (np.arange(len(agents)) == 0)
        method.tell(Results(results.measure, results.outcomes))
    assert method.champion == (0, 8.0)


def test_an_agent_may_be_stored_as_any_json_value(play):
    class Listed(Constant):
        def act(self, observation):
            return self.value

        def to_data(self):
            return [self.value]

        @classmethod
        def from_data(cls, data):
            return cls(*data)

    class Proposer(Counter):
        def ask(self):
            return [Listed(1)]

    stage = {"task": "Exapt/Maze-v0", "options": {"horizon": 5}, "generations": 1}
    run = play(study(stage, method=Proposer)).run("a", 0)
    assert load_champion(run.path / "champion.json", Listed).policy.value == 1


class Gambler(Counter):
    """Draws from both global generators."""

    def ask(self):
        return [Constant(random.gauss() + np.random.normal()) for _ in range(4)]  # noqa: NPY002

    def get_state(self):
        return self.round

    def set_state(self, state):
        self.round = state


def test_the_global_generators_repeat_whatever_the_workers_and_across_a_resume(tmp_path):
    data, before = study({"generations": 6}, method=Gambler), random.getstate()
    here, there = (run_study(data, tmp_path / str(n), workers=n, quiet=True) for n in (0, 1))
    assert random.getstate() == before
    assert folders.contents(here.path) == folders.contents(there.path)

    whole, resumed = [], []
    perform(Job(here.stored, 0, "", checkpoint_seconds=0), whole.append)
    middle = [update.checkpoint for update in whole if update.checkpoint][2]
    perform(Job(here.stored, 0, "", checkpoint=middle), resumed.append)
    assert resumed[-1].record["row"]["fitness"] == here.results()[0]["fitness"]


@pytest.mark.parametrize("first", ["control", "first"])
@pytest.mark.parametrize("size", [4, 6])
def test_the_table_flags_unequal_budgets(play, capsys, first, size):
    data = study({"generations": 5}, population=None)
    arm = data["arms"]["a"]
    data["arms"] = {first: arm, "other": {**arm, "method": {"size": size}}}
    print_summary(play(data))
    shown = capsys.readouterr().out
    assert (f"Unequal budgets: other, against {first}." in shown) == (size == 6)
    assert bool(re.search(r"other +1 +30 +30 ", shown)) == (size == 6)
