"""The promises that every built-in study keeps."""

import json
import random

import numpy as np
import pytest

from exapt_evolve import load_champion, load_study, run_study
from exapt_evolve.running.run import Run
from exapt_evolve.storage import checkpoint
from exapt_evolve.study.sources import built_in_studies
from tests import folders
from tests.small_studies import small

every_study = pytest.mark.parametrize("name", built_in_studies())


def replayed(champion):
    fitnesses = []
    for episode, (seed, _) in enumerate(champion.episodes):
        env = champion.make_env(episode)
        observation, _ = env.reset(seed=seed)
        champion.reset()
        over = False
        while not over:
            observation, _, terminated, truncated, info = env.step(champion.act(observation))
            over = terminated or truncated
        fitnesses.append(float(info["fitness"]))
    return sum(fitnesses) / (len(fitnesses) if champion.task.combine == "mean" else 1)


@every_study
def test_champions_replay_and_workers_change_nothing(name, tmp_path):
    before = random.getstate(), np.random.get_state()[1].tobytes()  # noqa: NPY002
    here = run_study(small(name), tmp_path / "here", workers=0, quiet=True)
    assert before == (random.getstate(), np.random.get_state()[1].tobytes())  # noqa: NPY002
    # Four workers for two runs also gives each run two threads.
    spread = run_study(small(name), tmp_path / "spread", workers=4, quiet=True)
    assert folders.contents(here.path) == folders.contents(spread.path)
    files = list(here.path.glob("runs/*/*/champion*.json"))
    assert len(files) >= len(here.stored.arms)
    for file in files:
        assert json.loads(file.read_text())["format"] == 1
        champion = load_champion(file)
        assert replayed(champion) == champion.fitness


@every_study
def test_a_run_resumes_exactly_from_any_generation(name):
    study = small(name)
    arm = list(study.arms)[-1]

    def played(interrupt):
        run, rows = Run(study, arm, 0), []
        while not run.finished:
            run.advance()
            rows += run.journal.outbox.take(0).history.splitlines()
            if interrupt and not run.finished:
                assert run.can_checkpoint
                state = checkpoint.unpack(checkpoint.pack(run.get_state()))
                run = Run(study, arm, 0)
                run.set_state(state)
        return rows, run.journal.finish(), run.journal.outbox.files.get("champion.json")

    assert played(interrupt=True) == played(interrupt=False)


@every_study
def test_arms_have_their_controls_budget(name):
    study = load_study(name)

    def budgets(arm):
        """In generations, and in steps if no episode ends early."""
        run, generation, steps = Run(study, arm, 0), 0, 0
        for stage in study.arms[arm].stages:
            length = stage.generations or stage.until_generation - generation
            arenas = [a for task in stage.tasks.values() for a in run.evaluator(task).arenas]
            generation, steps = (
                generation + length,
                steps + length * sum(a.max_steps for a in arenas),
            )
        return generation * run.population, steps * run.population

    for arm in study.arms:
        own, control = budgets(arm), budgets(study.control_of(arm) or arm)
        assert own[0] == control[0] or own[1] == control[1], arm
