"""Each example, at a small size."""

import math
import runpy
import subprocess
import sys
from pathlib import Path

import pytest

from exapt_evolve import StudyFolder, run_study

SMALL = {"runs": 1, "scale": 0.1, "workers": 0, "quiet": True}
SHORT = {"population": 8, "pictures": 0, "options.horizon": 30}


def example(name, *needs):
    for module in needs:
        pytest.importorskip(module)
    return runpy.run_path(f"examples/{name}.py")["main"]


def test_random_agent(capsys):
    total = example("random_agent")("Exapt/EelSwim-v0", horizon=20)
    assert f"return {total:.3f}, fitness {total:.3f}" in capsys.readouterr().out


def test_ppo_reaches_the_second_task():
    main = example("ppo_jump_to_rough_terrain", "stable_baselines3")
    assert main(steps=128, copies=2, rollout=32, horizon=50) == 1


def test_sac_keeps_only_the_second_tasks_steps():
    assert example("sac_switch", "stable_baselines3")(steps=20, horizon=5) == 10


def test_neat_gives_both_arms_one_budget(tmp_path):
    control, exaptive = example("neat_navigator")(tmp_path, overrides=SHORT, **SMALL).results()
    assert control["evaluations"] == exaptive["evaluations"] == 4 * 8


def test_cma_es_moves_the_eel():
    assert example("cma_es_eel")(generations=4, population=16) > 0.02


def test_map_elites_keeps_creatures_by_their_size():
    elites = example("map_elites_creatures", "ribs")(rounds=2, batch=6, horizon=50).data()
    assert len(elites["solution"]) > 1
    assert [len(creature.body) for creature in elites["solution"]] == list(elites["measures"][:, 0])


def test_a_task_of_ones_own_reaches_the_workers(tmp_path):
    script = tmp_path / "own_task.py"
    small = f"    main(**{SMALL | {'workers': 1}}, overrides={SHORT})"
    script.write_text(Path("examples/own_task.py").read_text().replace("    main()", small))
    subprocess.run([sys.executable, script], cwd=tmp_path, check=True)
    for row in StudyFolder(tmp_path / "runs/eel-dive").results():
        left = math.dist((6.4, 0, -12.8), (row["x"], row["y"], row["z"]))
        assert row["fitness"] == pytest.approx(math.hypot(6.4, 12.8) - left)


def test_a_study_of_someone_elses_environment(tmp_path):
    changes = {"population": 4, "test.episodes": 1}
    rows = run_study(
        "examples/studies/pendulum.toml", tmp_path, overrides=changes, **SMALL
    ).results()
    assert [row["steps"] for row in rows] == [4 * 4 * 2 * 200] * 2
