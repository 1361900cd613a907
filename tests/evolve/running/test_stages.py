"""The loop, on an environment and methods whose every number is known in advance."""

import numpy as np
import pytest

from exapt_evolve import RunsFailed, load_champion, run_study
from exapt_evolve.running.tightening import smallest_increase
from tests import folders, toys
from tests.toys import ECHO, study


@pytest.fixture
def play(tmp_path):
    def play(data, arm="a", **options):
        out = tmp_path / str(len(list(tmp_path.iterdir())))
        return run_study(data, out, workers=0, quiet=True, **options).run(arm, 0)

    return play


def lengths(run):
    return [s["last_generation"] + 1 - s["first_generation"] for s in run.record()["stages"]]


@pytest.mark.parametrize(
    ("ending", "generations"),
    [
        ({"generations": 5}, 5),
        ({"until_generation": 6}, 6),
        ({"evaluations": 9}, 3),
        ({"steps": 80, "options": {"length": 10}}, 2),
        ({"generations": 50, "threshold": {"at_least": 7}}, 8),
        ({"generations": 50, "threshold": {"at_most": -4}, "options": {"gain": -1}}, 5),
        ({"generations": 3, "evaluations": 100, "threshold": {"at_least": 7}}, 3),
    ],
)
def test_a_stage_ends_at_its_first_limit(play, ending, generations):
    run = play(study(ending, {"evaluations": 8}))
    assert lengths(run) == [generations, 2]
    assert run.record()["row"]["evaluations"] == 4 * (generations + 2)


def test_a_middle_stage_whose_time_has_passed_is_skipped(play):
    run = play(study({"until_generation": 4}, {"until_generation": 4}, {"until_generation": 7}))
    assert [stage["stage"] for stage in run.record()["stages"]] == [0, 2]
    assert lengths(run) == [4, 3]


def test_history_probes_and_milestones(play):
    tasks = {"double": {"id": ECHO, "options": {"gain": 2}}}
    outcome = {"probe": "double", "at_generations": [3], "target": 10}
    run = play(study({"generations": 8}, log_every=5, tasks=tasks, outcome=outcome))
    history, row = run.history(), run.record()["row"]
    assert history["generation"].tolist() == history["fitness"].tolist() == [0, 3, 5, 7]
    assert history["mean_fitness"].tolist() == [-1.5, 1.5, 3.5, 5.5]
    assert history["probe_double"].tolist() == history["outcome"].tolist() == [0, 6, 10, 14]
    assert (row["fitness"], row["fitness_at_3"], row["reached"], row["success"]) == (14, 6, 5, 1)
    assert row["evaluations"] == 32  # neither probes nor tests are charged


def test_tensorboard_gets_about_a_thousand_points_and_the_history_all(play):
    run = play(study({"generations": 1501}, {"generations": 1500}, population=1))
    plotted = {step for step, _ in folders.scalars(run.events_path)["fitness"]}
    assert len(run.history()["fitness"]) == 3001
    assert 1000 <= len(plotted) < 1020
    assert {0, 1500, 1501, 3000} <= plotted


def test_held_out_tests_measure_forgetting_on_unseen_seeds(play):
    first = {"generations": 10, "options": {"noise": 1}}
    run = play(study(first, {"generations": 10, "options": {"gain": -1}}, method=toys.Climber))
    history = run.history()
    tested = ~np.isnan(history["test_Echo"])
    assert {0, 9, 10, 19} <= set(history["generation"][tested])
    assert history["test_Echo"][9] > 5 > history["test_Echo"][19]
    assert history["test_Echo"][9] != history["fitness"][9]
    assert run.record()["row"]["test_fitness"] == pytest.approx(history["fitness"][19])


def test_the_best_of_the_last_stage_can_be_the_result(play):
    stages = {"generations": 2}, {"generations": 5, "options": {"gain": -1, "cost": -99}}
    run = play(study(*stages, outcome={"best_of": "last_stage", "transform": "log10"}))
    champion = load_champion(run.path / "champion.json", toys.Constant)
    assert (champion.policy.value, champion.fitness) == (-1, 100)
    assert run.record()["row"]["fitness"] == 2


@pytest.mark.parametrize("size", [2, 4, 8])
def test_changing_the_method_keeps_the_budget(play, size):
    run = play(study({"generations": 21}), method={"name": toys.Counter, "size": size})
    assert run.record()["row"]["evaluations"] == size + 20 * 4


def test_tightening_holds_the_best_to_its_ceiling(play):
    tighten = {"option": "cost", "ceiling": 10}
    tasks = {"hard": {"id": ECHO, "options": {"gain": 3.5}, "tighten": tighten}}
    history = play(study({"task": "hard", "generations": 6}, tasks=tasks)).history()
    assert history["cost"].tolist() == [0, 0, 0, 1, 4, 8]
    assert history["fitness"].tolist() == [0, 3.5, 7, 9.5, 10, 9.5]


@pytest.mark.parametrize("answer", [1, 2, 3, 1000, 10**25 + 7])
@pytest.mark.parametrize("power", [0.5, 1, 3])
def test_the_smallest_increase_is_exact(answer, power):
    def excess(increase):
        return float(max(answer - increase, 0)) ** power

    assert smallest_increase(excess, excess(0), "cost") == answer


def test_early_termination_stops_those_below_the_last_median(play):
    early = {"marks": [0.5], "after": 2}
    stage = {"generations": 3, "early_termination": early, "options": {"length": 100}}
    # Round 1 plays 1, 0, -1, -2, with median -0.5; of round 2's 2, 1, 0, -1 only the last stops.
    assert play(study(stage)).history()["steps"].tolist() == [400, 800, 1150]


def test_the_two_controls(play):
    data = study(
        {"generations": 30}, {"generations": 1, "options": {"gain": 2}}, method=toys.Climber
    )
    folder = play({**data, "controls": ["drift", "fresh-start"]}, runs=5).root
    rows = run_study({**data, "controls": ["drift", "fresh-start"]}, folder, runs=5).results()
    mean = {
        arm: np.mean([r["fitness"] for r in rows if r["arm"] == arm])
        for arm in {r["arm"] for r in rows}
    }
    assert mean["a"] > 45
    assert abs(mean["a-drift"]) < 20
    assert abs(mean["a-fresh-start"]) < 5
    assert {row["evaluations"] for row in rows} == {124}


def test_a_missing_hook_or_unequal_spaces_are_refused_before_anything_is_written(tmp_path):
    niches = study({"niches": {"x": ECHO, "y": ECHO}, "generations": 1})
    niches["arms"]["a"]["routes"] = [{"source": "x", "to": "y"}]
    with pytest.raises(ValueError, match="no `take_migrant`, which migration needs"):
        run_study(niches, tmp_path / "out")
    with pytest.raises(ValueError, match=r"(?s)spaces differ.*Box\(-1.0, 1.0.*CartPole-v1: Box"):
        run_study(
            study({"generations": 1}, {"task": "CartPole-v1", "generations": 1}), tmp_path / "out"
        )
    assert not list(tmp_path.iterdir())


def test_a_policy_that_raises_is_named_and_the_other_runs_finish(tmp_path):
    (tmp_path / "marks").mkdir()
    method = {"name": toys.Troubled, "trouble": "raise", "times": 1, "marks": tmp_path / "marks"}
    with pytest.raises(
        RunsFailed, match=r"seed 0, generation 2: individual 1 .*ZeroDivision"
    ) as caught:
        run_study(study({"generations": 4}, method=method, runs=3), tmp_path / "out", workers=0)
    assert [row["seed"] for row in caught.value.folder.results()] == [1, 2]
    assert "1 / 0" in (tmp_path / "out/runs/a/0/error.txt").read_text()


class Hoarder(toys.Counter):
    def get_state(self):
        return {"seen": {1, 2}}

    def set_state(self, state): ...


class Opaque(toys.Counter):
    def ask(self):
        agents = super().ask()
        agents[0].to_data = lambda: {"weights": object()}
        return agents


@pytest.mark.parametrize("method", [Hoarder, Opaque])
def test_what_cannot_be_stored_fails_in_the_first_generation(play, method):
    with pytest.raises(RunsFailed, match=r"generation 0: .*JSON values and arrays"):
        play(study({"generations": 100}, method=method))


def test_niches_keep_their_names_and_their_order(tmp_path):
    names = ["'quoted", "-minus"]

    def niches(order):
        return study({"niches": dict.fromkeys(order, ECHO), "generations": 1})

    folder = run_study(niches(names), tmp_path, workers=0, quiet=True)
    assert folder.run("a", 0).history()["niche"].tolist() == names
    with pytest.raises(ValueError, match=r"different study \(arms.a.niches"):
        run_study(niches(names[::-1]), tmp_path, workers=0, quiet=True)
