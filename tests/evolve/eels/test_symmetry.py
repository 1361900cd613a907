import csv

import numpy as np
import pytest
from PIL import Image

from exapt_evolve import load_champion, run_study
from exapt_evolve.eels.gait import Gait

SMALL = {"arms": ["max"], "runs": 1, "scale": 0.06, "workers": 0, "quiet": True}
SHORT = {"options.horizon": 40, "population": 20}


def test_only_motors_that_keep_beating_oscillate():
    time = np.arange(200)
    beat, fading = np.sin(time / 5), np.sin(time) * np.exp(-time / 10)
    traces = [beat, fading, time / 200, 0.5 + beat / 100, beat - 1, np.ones(200), -beat, time * 0]
    gait = Gait(np.stack([np.transpose(traces), *[np.zeros((200, 8))] * 3], axis=2), None)
    assert np.argwhere(gait.oscillating).tolist() == [[0, 0], [6, 0]]
    assert gait.used.tolist() == [True, False, False, False]


def test_the_study_records_each_improvement_and_draws_four_figures(tmp_path):
    folder = run_study("eel-symmetry", tmp_path, overrides=SHORT, **SMALL)
    run, (row,) = folder.run("max", 0), folder.results()
    improvements = list(csv.DictReader((run.path / "improvements.csv").read_text().splitlines()))
    history = run.history()
    assert [float(line["fitness"]) for line in improvements] == pytest.approx(
        sorted(set(history["fitness"]))
    )
    assert improvements[-1]["symmetry"] == row["symmetry"] == run.champion().policy.symmetry
    assert history["symmetry"][-1] == row["symmetry"]
    for name in "path", "innovations", "network", "motors":
        assert np.asarray(Image.open(run.path / f"{name}.png").convert("L")).std() > 10


def test_another_method_is_judged_by_the_motors_that_it_uses(tmp_path):
    folder = run_study(
        "eel-symmetry", tmp_path, method="ctrnn", overrides=SHORT | {"pictures": 0}, **SMALL
    )
    assert folder.results()[0]["motors"] == "top+right+bottom+left"


def test_other_worlds_are_refused(tmp_path):
    with pytest.raises(ValueError, match="needs a task of the eel world"):
        run_study("examples/studies/cartpole.toml", tmp_path, overrides={"recorders": ["symmetry"]})


def test_the_shipped_swimmer_is_bilateral_and_swims_as_far_as_it_says():
    champion = load_champion("exapt_envs/eel/champions/eel-swimmer.json")
    assert champion.policy.symmetry == "bilateral"
    assert champion.evaluate() == pytest.approx(champion.fitness, rel=1e-6)
    assert champion.fitness > 2 * 6.4
