import pytest
import tomli_w

from exapt_evolve import load_study
from exapt_evolve.storage.study_writer import to_toml
from exapt_evolve.study import inputs
from exapt_evolve.study.sources import built_in_studies
from tests.toys import ECHO, study


@pytest.mark.parametrize("name", built_in_studies())
def test_a_resolved_study_reads_back_as_itself(name, tmp_path):
    loaded = load_study(name, scale=0.3)
    (tmp_path / "again.toml").write_text(to_toml(loaded))
    assert load_study(tmp_path / "again.toml") == loaded


@pytest.mark.parametrize("scale", [0.0131, 0.1, 0.3333, 7])
def test_scaling_keeps_equal_arms_equal(scale):
    arms = load_study("board-combination", scale=scale).arms.values()
    assert {arm.planned_generations for arm in arms} == {round(5000 * scale)}


def test_a_sweep_makes_an_arm_for_each_combination():
    data = study({"generations": 1})
    data["arms"]["a"]["sweep"] = {"stages.0.generations": [2, 3], "method.size": [0.5]}
    arms = load_study(data, overrides={"arms.a.stages.0.options.gain": 9}).arms
    assert list(arms) == ["a-2-0.5", "a-3-0.5"]
    assert arms["a-3-0.5"].stages[0].generations == 3
    assert arms["a-3-0.5"].method.name == "tests.toys:Counter"
    assert "sweep" in data["arms"]["a"]


def test_an_arm_adds_to_the_method_or_replaces_it():
    data = study({"generations": 1}, method={"name": "one", "x": 1, "y": 2})
    stages = data["arms"]["a"]["stages"]
    data["arms"] = {
        "a": {"stages": stages, "method": {"y": 3}},
        "b": {"stages": stages, "method": "two"},
    }
    arms = load_study(data).arms
    assert (arms["a"].method.name, arms["a"].method.settings) == ("one", {"x": 1, "y": 3})
    assert (arms["b"].method.name, arms["b"].method.settings) == ("two", {})
    replaced = load_study(data, method="three")
    assert (replaced.method.settings, replaced.arms["b"].method) == ({}, None)


@pytest.mark.parametrize(
    ("method", "settings"),
    [
        ("one", [{"x": 1, "y": 3}, {"x": 1}, {"x": 1}]),
        ("two", [{}, {"z": 4}, {}]),
    ],
)
def test_a_method_replaces_every_arms_and_keeps_only_its_own_settings(method, settings):
    data = study({"generations": 1}, method={"name": "one", "x": 1})
    own = {"a": {"y": 3}, "b": {"name": "two", "z": 4}, "c": "one"}
    data["arms"] = {arm: {**data["arms"]["a"], "method": value} for arm, value in own.items()}
    loaded = load_study(data, method=method)
    assert {loaded.method_of(arm).name for arm in own} == {method}
    assert [loaded.method_of(arm).settings for arm in own] == settings


def test_runs_and_seed_can_be_set_like_any_key():
    data, overrides = study({"generations": 1}), {"runs": 3, "seed": 5}
    assert load_study(data, overrides=overrides).seeds == range(5, 8)
    assert load_study(data, overrides=overrides, runs=2).seeds == range(5, 7)


def test_a_config_with_no_suffix_is_an_input_but_other_words_are_not(tmp_path):
    method = {"name": "neat", "config": "config-recurrent", "network": "recurrent"}
    (tmp_path / "s.toml").write_text(tomli_w.dumps(study({"generations": 1}, method=method)))
    for name in ("config-recurrent", "recurrent"):
        (tmp_path / name).write_text(name)
    stored, files = inputs.collect(load_study(tmp_path / "s.toml"))
    assert files == {stored.method.settings["config"]: b"config-recurrent"}


def test_options_are_layered_from_task_to_study_to_arm():
    data = study({"generations": 1, "options": {"a": 1, "b": 1, "c": 1}}, options={"b": 2, "c": 2})
    data["arms"]["a"]["options"] = {"c": 3}
    assert load_study(data).task_in("a", "Echo").options == {"a": 1, "b": 2, "c": 3}


def test_a_methods_task_options_go_with_it():
    assert load_study("maze-runner").task_in("E0", "solve").options["horizon"] == 10**9
    assert "horizon" not in load_study("maze-runner", method="neat").task_in("E0", "solve").options


@pytest.mark.parametrize(
    "resave",
    [
        lambda text: text.replace("\n", "\r\n").encode(),
        lambda text: text.encode("utf-8-sig"),
        lambda text: text.replace("\n", "  \n\n").encode(),
    ],
)
def test_a_study_as_editors_save_it(resave, tmp_path):
    path = tmp_path / "board-combination.toml"
    path.write_bytes(resave(built_in_studies()["board-combination"].read_text()))
    assert load_study(path) == load_study("board-combination")


def test_a_file_is_found_beside_its_study(tmp_path):
    (tmp_path / "points.csv").write_text("1")
    data = study({"generations": 1, "options": {"data": "points.csv", "other": "not.here"}})
    (tmp_path / "mine.toml").write_text(tomli_w.dumps(data))
    options = load_study(tmp_path / "mine.toml").tasks["Echo"].options
    assert options == {"data": str(tmp_path / "points.csv"), "other": "not.here"}


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (study({"generation": 1}), r"arms.a.stages.0: unknown key 'generation'.*'generations'"),
        (study({"generations": 0}), "greater than or equal to 1, not 0"),
        (study({"threshold": {"at_least": 1}}), "must end even if no threshold is met"),
        (study({"generations": 1, "selection": "randon"}), "did you mean 'random'"),
        (study({"generations": 1}, population=10**9), "less than or equal to 100000"),
        (study({"generations": 1}, controls=["drif"]), "did you mean 'drift'"),
        (study({"generations": 1}, outcome={"control": "A"}), "control arm 'A'; did you mean 'a'"),
        (study({"generations": 1}, format=2), "upgrade exapt"),
        (study({"generations": 1}, {"niches": {"x": ECHO}, "generations": 1}), "same niches"),
        ({"arms": {}}, "at least 1 item"),
    ],
)
def test_mistakes_are_named(data, message):
    with pytest.raises(ValueError, match=message):
        load_study(data)


def test_a_task_with_further_options_is_named_after_the_whole_of_its_name():
    stage = {"task": "high-value", "options": {"gain": 2}, "generations": 1}
    loaded = load_study(study(stage, {"generations": 1}, tasks={"high-value": {"id": ECHO}}))
    assert list(loaded.tasks) == ["high-value", "high-value-2", "Echo"]
