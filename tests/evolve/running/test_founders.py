import pytest

from exapt_evolve import run_study


def boards(task, generations, **keys):
    stages = [{"task": f"Exapt/{task}-v0", "generations": generations}]
    keys = {"runs": 2, "population": 20, "pictures": 0, "probes": ["Exapt/BallGame-v0"], **keys}
    return {"method": "board-ga", "arms": {"only": {"stages": stages}}, **keys}


@pytest.fixture(scope="module")
def earlier(tmp_path_factory):
    return run_study(boards("BallGame", 150), tmp_path_factory.mktemp("earlier"), workers=0)


def test_a_study_starts_from_the_final_populations(earlier, tmp_path):
    study = boards("BallGame", 1, seed=10, start_from={"folder": str(earlier.path)})
    later = run_study(study, tmp_path, workers=1)
    for old, new in zip(earlier.runs(), later.runs(), strict=True):
        assert new.history()["mean_fitness"][0] == old.history()["mean_fitness"][-1]


def test_a_study_starts_from_the_champions_on_another_task(earlier, tmp_path):
    study = boards("BallGameLEA", 1, start_from={"folder": str(earlier.path), "use": "champions"})
    points = run_study(study, tmp_path, workers=1).run("only", 0).history()["probe_BallGame"]
    assert points[0] in [row["fitness"] for row in earlier.results()]


def test_a_method_that_cannot_adopt_is_refused(earlier, tmp_path):
    study = boards("LEA", 1, start_from={"folder": str(earlier.path)}, method="tests.toys:Counter")
    with pytest.raises(ValueError, match="no `adopt`, which start_from needs"):
        run_study(study, tmp_path / "out")
    assert not (tmp_path / "out").exists()
