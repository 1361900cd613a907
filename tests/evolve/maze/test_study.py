import gymnasium as gym
import numpy as np
import pytest

from exapt_evolve.recorders.base import Recorder
from exapt_evolve.running.runner import run_study

CASES = [{"maze": {"rows": 6, "columns": 6}}, {"maze": {"rows": 7, "columns": 5, "loops": 1}}]


class SeedNoter(Recorder):
    def result(self):
        return {"test_seed": self.run.test_seed}


def short_run(folder, components):
    changes = {
        "options.arrows": "blocking",
        "pictures": 0,
        "recorders": [{"name": "unseen", "components": components}, f"{__name__}:SeedNoter"],
        "tasks.unseen.cases": CASES,
        "tasks.unseen.episodes": 3,
    }
    settings = {"runs": 1, "arms": ["E20"], "scale": 0.1, "overrides": changes}
    return run_study("maze-runner", folder, workers=0, quiet=True, **settings)


def test_the_champion_is_scored_on_new_mazes_under_the_studys_rules(tmp_path):
    folder = short_run(tmp_path, ["solved"])
    (row,), champion = folder.results(), folder.runs()[0].champion()
    scores = []
    for episode in range(6):
        env = gym.make("Exapt/Maze-v0", arrows="blocking", horizon=10**9, **CASES[episode // 3])
        observation, info = env.reset(seed=row["test_seed"] + episode)
        champion.reset()
        while not info:
            observation, *_, info = env.step(champion.act(observation))
        scores.append([info["fitness"], info["solved"]])
    assert [row["unseen_fitness"], row["unseen_solved"]] == pytest.approx(np.mean(scores, axis=0))
    assert champion.evaluate() == row["fitness"]


def test_an_unknown_component_is_refused(tmp_path):
    with pytest.raises(ValueError, match="did you mean 'solved'"):
        short_run(tmp_path, ["solve"])
