"""What users stored in format 1 opens in every later release. Never rewrite these files."""

import shutil
from pathlib import Path

import pytest

from exapt_evolve import StudyFolder, load_champion, run_study, write_report
from tests import folders

STORED = Path(__file__).with_name("format-1")


@pytest.mark.parametrize("file", sorted(STORED.glob("champions/*.json")), ids=lambda f: f.stem)
def test_a_stored_champion_earns_its_fitness(file):
    champion = load_champion(file)
    assert champion.evaluate() == pytest.approx(champion.fitness, rel=1e-3, abs=1e-4)


def test_a_stored_study_reads_resumes_and_founds_another(tmp_path, capsys):
    """It has one finished run, and one that was stopped after a checkpoint."""
    folder = StudyFolder(shutil.copytree(STORED / "study", tmp_path / "old"))
    (row,) = folder.results()
    finished = folder.run(row["arm"], row["seed"])
    assert finished.history()["outcome"][-1] == row["fitness"] == finished.champion().fitness

    run_study(folder.study, folder.path, workers=0)
    assert "starts again" not in capsys.readouterr().err
    assert [each["evaluations"] for each in folders.results(folder.path)] == [
        str(row["evaluations"])
    ] * 2
    assert write_report(folder).path.exists()

    later = run_study(
        folder.study, tmp_path / "new", overrides={"start_from.folder": str(folder.path)}
    )
    assert later.runs()[0].history()["evaluations"][0] == 10  # not the best of 100 random ones
