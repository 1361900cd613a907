import numpy as np
import pytest

from exapt_evolve import Evaluator


class Holder:
    """Holds every joint at one value, and counts its episodes."""

    def __init__(self, value):
        self.behaviour_key, self.episodes = value, 0

    def reset(self):
        self.episodes += 1

    def act(self, observation):
        return np.full(32, self.behaviour_key)


def jump():
    return Evaluator("Exapt/Jump-v0", {"horizon": 5, "settling": 0})


def test_a_behaviour_is_played_once_and_keeps_its_outcome():
    evaluator, agents = jump(), [Holder(value) for value in (0.5, -0.5, 0.5, -0.5)]
    evaluator.evaluate([Holder(0.5)])
    remembered = evaluator.evaluate(agents).outcomes
    assert [agent.episodes for agent in agents] == [0, 1, 0, 0]
    np.testing.assert_array_equal(remembered, jump().evaluate(agents).outcomes)


def test_a_faulty_agent_is_named_by_its_place_among_them_all():
    evaluator = jump()
    evaluator.evaluate([Holder(0.5)])
    with pytest.raises(ValueError, match="individual 1 "):
        evaluator.evaluate([Holder(0.5), Holder(9.0)])
