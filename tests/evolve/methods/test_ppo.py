import numpy as np
import pytest
from gymnasium import spaces

from exapt_evolve import Evaluator, run_study
from tests.evolve.methods.drive import build, play

torch = pytest.importorskip("torch")
pytest.importorskip("stable_baselines3")

TINY = {"copies": 2, "n_steps": 16, "batch_size": 32, "n_epochs": 1}


@pytest.mark.parametrize("task", ["Exapt/LEA-v0", "Pendulum-v1", "Blackjack-v1"])
def test_the_agent_acts_as_ppo_predicts(task):
    before = torch.get_rng_state()
    method, evaluator = build("ppo", task, **TINY, learning_rate=0.01)
    (agent,), _ = play(method, evaluator)
    assert torch.equal(torch.get_rng_state(), before)
    observed = evaluator.arenas[0].spaces[0]
    observed.seed(0)
    for observation in (observed.sample() for _ in range(20)):
        predicted, _ = method.model.predict(
            spaces.flatten(observed, observation), deterministic=True
        )
        np.testing.assert_allclose(agent.act(observation), predicted, atol=1e-5)


def test_practice_is_dealt_over_the_cases_and_counted():
    method, _ = build("ppo", "Exapt/EelSwim-v0", **TINY)
    evaluator = Evaluator("Exapt/EelSwim-v0", cases=[{"horizon": 4}, {"horizon": 30}])
    assert method.practise(evaluator) == (8 + 1, 2 * 32)


def test_a_study_charges_its_steps_and_keeps_a_champion(tmp_path):
    stages = [{"task": f"Exapt/{name}-v0", "steps": 96} for name in ("EelSwim", "EelSeek")]
    study = {"method": {"name": "ppo", **TINY}, "options": {"horizon": 16}, "pictures": 0}
    folder = run_study(
        study | {"arms": {"a": {"stages": stages}}}, tmp_path, runs=1, workers=0, quiet=True
    )
    (row,) = folder.results()
    assert row["steps"] == 2 * 48 + 16 + 2 * 48
    assert folder.run("a", 0).champion().evaluate() == row["fitness"]


def test_a_misspelt_setting_is_named():
    with pytest.raises(ValueError, match="did you mean 'learning_rate'"):
        build("ppo", learnig_rate=1)


def test_practice_on_an_id_that_has_its_own_vector_env():
    method, _ = build("ppo", "CartPole-v1", **TINY)
    episodes, steps = method.practise(Evaluator("CartPole-v1", {"max_episode_steps": 4}))
    assert episodes == steps / 4 > 0
