import csv
from pathlib import Path

import numpy as np
import pytest

from exapt_envs.creature.bodies import find_body
from exapt_evolve import load_champion, load_study, run_study
from exapt_evolve.creatures import check
from exapt_evolve.creatures.agent import Creature
from exapt_evolve.creatures.method import CreatureGA
from exapt_evolve.creatures.nodes import CREATURE_NODES, SEGMENT_NODES
from exapt_evolve.evaluation import Evaluator, arena
from exapt_evolve.methods.protocol import Setup
from exapt_evolve.running.run import Run
from tests.envs.creature.rig import bush

SHORT = {"horizon": 120, "settling": 20}


def start(task_id, population=12, options=(), **settings):
    evaluator = Evaluator(task_id, {**SHORT, **dict(options)})
    first = evaluator.arenas[0]
    setup = Setup(*first.spaces, 0, population, first.task)
    return CreatureGA(setup, **{"max_segments": 5, **settings}), evaluator


def evolve(method, evaluator, generations):
    history = []
    for generation in range(generations):
        history.append(evaluator.evaluate(method.ask(), generation))
        method.tell(history[-1])
    return history


def test_creatures_learn_to_travel():
    history = evolve(*start("Exapt/FlatTerrain-v0", 30), 8)
    assert np.median(history[-1].fitness) > 4 * np.median(history[0].fitness)
    assert history[-1].fitness.max() > history[0].fitness.max()


@pytest.mark.parametrize("name", ["RoughTerrain", "Jump"])
def test_shortcuts_save_simulations_and_change_nothing(name, monkeypatch):
    def run():
        played.clear()
        history = evolve(*start(f"Exapt/{name}-v0"), 5)
        return np.array([results.outcomes for results in history]), len(played)

    played, play = [], arena.play_compiled
    monkeypatch.setattr(arena, "play_compiled", lambda *given: played.append(1) or play(*given))
    quick, few = run()
    monkeypatch.setattr(Creature, "behaviour_key", None)
    slow, every = run()
    np.testing.assert_array_equal(quick, slow)
    assert every == 60
    assert few < (45 if name == "Jump" else 55)


def test_the_elite_is_judged_by_its_average():
    method, evaluator = start("Exapt/RoughTerrain-v0", population=1)
    distances = [results.fitness[0] for results in evolve(method, evaluator, 4)]
    assert len(set(distances)) > 1
    assert method.champion == (0, pytest.approx(np.mean(distances)))


def test_naming_a_body_evolves_only_its_brain():
    method, evaluator = start("Exapt/FlatTerrain-v0", 8, {"body": "snake"}, control_mutation=0.05)
    evolve(method, evaluator, 3)
    creatures = method.ask()
    assert all(creature.body == find_body("snake") for creature in creatures)
    assert len({creature.behaviour_key for creature in creatures}) > 4
    assert Creature.from_data(creatures[1].to_data()).wiring == creatures[1].wiring
    with pytest.raises(ValueError, match="no genes for a body"):
        start("Exapt/Jump-v0")[0].adopt(creatures)


def test_unsuitable_founders_tasks_and_settings_are_refused():
    founders = start("Exapt/Jump-v0", segment_types=3)[0].ask()
    with pytest.raises(ValueError, match="segment_types = 3"):
        start("Exapt/Jump-v0")[0].adopt(founders)
    with pytest.raises(ValueError, match="not evolved in it"):
        start("Exapt/Jump-v0", options={"body": "snake"})[0].adopt(founders)
    with pytest.raises(ValueError, match="needs a creature task"):
        CreatureGA(Setup(*Evaluator("CartPole-v1").arenas[0].spaces, 0))
    with pytest.raises(ValueError, match=r"creature_nodes: unknown primitive 'CSENSOR'"):
        start("Exapt/Jump-v0", creature_nodes=["CSENSOR"])
    with pytest.raises(ValueError, match="at least one terminal"):
        start("Exapt/Jump-v0", segment_nodes=["NEG"])


def test_a_brain_that_shares_trees_among_segments_cannot_found_a_given_bodys_population():
    method = start("Exapt/Jump-v0", 2, {"body": "snake"})[0]
    genome, body = method.ask()[0].genome, find_body("snake")
    with pytest.raises(ValueError, match="not evolved in it"):
        method.adopt([Creature(genome._replace(controls=genome.controls[:1]), body, (0,) * 8)])


def test_bodies_too_large_for_the_engine_are_refused_before_any_grows():
    pytest.importorskip("pybullet")
    with pytest.raises(ValueError, match="60 segments at most, not 61"):
        start("Exapt/Jump-v0", options={"engine": "pybullet"}, max_segments=61)


def tiny_study():
    return {
        "runs": 1,
        "population": 6,
        "pictures": 0,
        "recorders": [{"name": "creature-check", "seeds": 2}],
        "method": {"name": "creature-ga", "max_segments": 4},
        "tasks": {"rough": {"id": "Exapt/RoughTerrain-v0", "options": SHORT}},
        "arms": {"control": {"stages": [{"task": "rough", "generations": 4}]}},
    }


def test_the_check_retests_the_champion_and_the_first_best(tmp_path):
    pytest.importorskip("pybullet")
    folder = run_study(tiny_study(), tmp_path, workers=0, quiet=True).path
    (row,) = csv.DictReader((folder / "results.csv").read_text().splitlines())
    champion, run = (
        load_champion(folder / "runs/control/0/champion.json"),
        Run(load_study(tiny_study()), "control", 0),
    )
    run.advance()
    first = load_champion(folder / "runs/control/0/champion.json")
    first.with_policy(run.outcome_niche.champion)
    for column, agent, options in [
        ("unseen_fitness", champion, {}),
        ("other_engine_fitness", champion, {"engine": "pybullet"}),
        ("fine_step_fitness", champion, {"time_step": 0.001}),
        ("first_unseen_fitness", first, {}),
    ]:
        scores = [agent.evaluate(run.test_seed + index, **options) for index in range(2)]
        assert float(row[column]) == pytest.approx(np.mean(scores), rel=1e-12)
    assert int(row["segments"]) == len(champion.policy.body)


def test_the_check_leaves_a_blank_for_an_engine_that_is_not_installed(tmp_path, monkeypatch):
    monkeypatch.setattr(check, "find_spec", lambda name: None)
    folder = run_study(tiny_study(), tmp_path, workers=0, quiet=True).path
    (row,) = csv.DictReader((folder / "results.csv").read_text().splitlines())
    assert row["other_engine_fitness"] == ""
    assert float(row["unseen_fitness"]) > 0


def test_the_check_leaves_a_blank_for_a_champion_too_large_for_the_other_engine(tmp_path):
    options = {"horizon": 5, "body": bush(0, 61).to_data(), "interpenetration": True}
    changes = {"population": 2, "tasks": {"rough": {"id": "Exapt/Jump-v0", "options": options}}}
    folder = run_study(tiny_study() | changes, tmp_path, workers=0, quiet=True).path
    (row,) = csv.DictReader((folder / "results.csv").read_text().splitlines())
    assert (row["other_engine_fitness"], row["segments"]) == ("", "61")


@pytest.mark.parametrize("method", ["creature-ga", "ctrnn"])
def test_the_check_nudges_the_body_where_seeds_make_no_difference(method, tmp_path):
    options = {**SHORT, "body": "snake"}
    changes = {
        "method": {"name": method},
        "tasks": {"rough": {"id": "Exapt/Jump-v0", "options": options}},
    }
    folder = run_study(tiny_study() | changes, tmp_path, workers=0, quiet=True).path
    (row,) = csv.DictReader((folder / "results.csv").read_text().splitlines())
    assert float(row["unseen_fitness"]) != float(row["fitness"])
    assert float(row["unseen_fitness"]) == pytest.approx(float(row["fitness"]), rel=0.2)


def test_the_oscillator_example_removes_only_the_oscillators():
    study = load_study(Path(__file__).parents[3] / "examples/studies/creature-oscillators.toml")
    settings = Run(study, "without-oscillators", 0).outcome_niche.method.settings
    assert set(CREATURE_NODES.by_name) - set(settings.creature_nodes) == {"GSINE"}
    assert set(SEGMENT_NODES.by_name) - set(settings.segment_nodes) == {"GSINE", "LSINE"}
