"""What every encoding does with a plan that a user wrote."""

import numpy as np
import pytest

from exapt_envs.compiled.rng import new_rng
from exapt_evolve.methods.selection import COPY, CROSS, MUTATE, TWIN, copies, crossovers
from tests.evolve.methods.drive import build, data

TASKS = {"board-ga": "BallGame", "gp": "Regression", "ctrnn": "Maze", "spatial-ctrnn": "EelSwim"}


@pytest.fixture(params=TASKS)
def encoding(request):
    return build(request.param, f"Exapt/{TASKS[request.param]}-v0")[0].encoding


@pytest.mark.parametrize(
    "row", [(COPY, 2, -1), (MUTATE, -1, -1), (CROSS, 0, -1), (TWIN, 0, 1), (MUTATE, 0), (9, 0, 9)]
)
def test_an_impossible_plan_is_refused(encoding, row):
    with pytest.raises(ValueError, match="the plan names"):
        encoding.breed(encoding.random(2, new_rng(0)), np.array([row]), new_rng(0))


def test_a_list_of_agents_breeds_as_its_population_does(encoding):
    population = encoding.random(3, new_rng(0))
    for plan in crossovers([0, 1], 2), copies(np.array([2, 0])):
        whole, listed = (encoding.breed(p, plan, new_rng(1)) for p in (population, [*population]))
        assert data(whole) == data(listed)
    assert data(listed) == data([population[2], population[0]])
