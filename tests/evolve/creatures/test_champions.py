"""Contacts are chaotic, so a different rounding of one sine gives a different path.

Only a machine that rounds as the champion's did can repeat its episode. Any machine must repeat
its distribution of scores over new seeds and bodies that differ by a millionth.
"""

import platform
from pathlib import Path

import gymnasium as gym
import llvmlite.binding
import mujoco
import numpy as np
import pytest

from exapt_envs import task_ids
from exapt_envs.creature.bodies import CHAMPIONS
from exapt_evolve import load_champion
from exapt_evolve.champions import make_evaluator
from exapt_evolve.creatures.agent import Creature
from exapt_evolve.creatures.check import nudged
from exapt_evolve.creatures.growth import grow

FILES = sorted(CHAMPIONS.glob("*.json"))
every_champion = pytest.mark.parametrize("file", FILES, ids=lambda file: file.stem)


def arithmetic():
    processor, library = llvmlite.binding.get_host_cpu_name(), " ".join(platform.libc_ver())
    return f"{processor}, {library}, MuJoCo {mujoco.__version__}, NumPy {np.__version__}"


def unseen_scores(champion, seeds, **options):
    """On the task's defaults, but for its horizon."""
    spec = champion.task.model_copy(
        update={"options": {"horizon": champion.task.options["horizon"]}}
    )
    evaluator, creature = make_evaluator(spec, **options), champion.policy
    twins = (Creature(creature.genome, nudged(creature.body, s), creature.kinds) for s in seeds)
    return np.array(
        [evaluator.evaluate([t], s).fitness[0] for t, s in zip(twins, seeds, strict=True)]
    )


def test_every_task_has_a_champion():
    assert sorted(load_champion(file).task.id for file in FILES) == sorted(task_ids("creature"))


@every_champion
def test_its_body_grows_from_its_genome_and_goes_by_its_name(file):
    champion = load_champion(file)
    body = champion.policy.body
    assert gym.make("Exapt/Jump-v0", body=file.stem).unwrapped.task.phenotype == body
    regrown = grow(champion.policy.genome.forms, len(body)).body
    np.testing.assert_allclose(regrown.centres, body.centres, atol=1e-9)
    assert champion.origin["command"].startswith("exapt run ")


@every_champion
def test_its_episode_repeats_exactly_with_the_same_arithmetic(file):
    champion = load_champion(file)
    if champion.origin["arithmetic"] != arithmetic():
        pytest.skip("this machine may round differently")
    assert champion.evaluate() == champion.fitness


@every_champion
def test_its_unseen_score_repeats_on_any_machine(file):
    champion = load_champion(file)
    stated, scores = champion.origin["unseen"], unseen_scores(champion, range(1000, 1008))
    error = stated["deviation"] * np.sqrt(1 / stated["trials"] + 1 / len(scores))
    assert scores.mean() == pytest.approx(stated["mean"], abs=4 * error, rel=0.01)


@pytest.mark.parametrize("name", ["tumbler", "whirler"])
def test_a_creature_evolved_to_fly_on_the_error_of_a_plain_step_is_grounded(name):
    """Each file's fitness is what it scored on MuJoCo's own 5 ms step."""
    cheat = load_champion(Path(__file__).with_name("cheats") / f"{name}.json")
    assert unseen_scores(cheat, range(8)).max() < cheat.fitness / 8
