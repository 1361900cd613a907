"""Lineage and knockouts, on pedigrees and agents small enough to work out by hand."""

import json

import numpy as np
import pytest
from gymnasium.spaces import Box

from exapt_evolve import Champion, load_study, run_study
from exapt_evolve.analysis.knockouts import knock_out
from exapt_evolve.running.run import Run
from exapt_evolve.study.schema import TaskSpec
from tests import toys

UP, DOWN = {"options": {"gain": 1.0}}, {"options": {"gain": -1.0}}


class Dynasty(toys.Counter):
    """In every round the first is a child of 0 and 1, the second of 3 alone, and one a migrant."""

    parents = ((0, 1), (3, -1), (-1, -1), (3, -1))


def test_lineage_follows_a_known_pedigree(tmp_path):
    stages = {"generations": 2, **DOWN}, {"generations": 1, **DOWN}, {"generations": 1, **UP}
    study = toys.study(*stages, method=Dynasty, recorders=["lineage"])
    folder = run_study(study, tmp_path, workers=0, quiet=True)
    first, last = json.loads((folder.run("a", 0).path / "lineage.json").read_text())["switches"]
    assert last["shares"] == [0.5, 0.5, 0, 0]
    assert first["shares"] == [0.25, 0.25, 0, 0.5]
    assert last["old_ranks"] == pytest.approx([0, 1 / 3, 2 / 3, 1])
    row = folder.results()[0]
    assert row["ancestors"] == 2
    assert (row["ancestor_old_rank"], row["ancestor_new_rank"]) == pytest.approx((1 / 6, 5 / 6))


def test_lineage_needs_a_method_that_names_parents(tmp_path):
    with pytest.raises(ValueError, match="no `parents`"):
        run_study(toys.study({"generations": 1}, recorders=["lineage"]), tmp_path, workers=0)


def test_lineage_survives_a_resume_and_changes_nothing():
    def outcome(recorders, pause=None):
        changes = {"recorders": recorders, "pictures": 0}
        study = load_study("board-combination", scale=0.01, arms=["E1200"], overrides=changes)
        run = Run(study, "E1200", 0)
        while not run.finished:
            run.advance()
            if run.generation == pause:
                state, run = run.get_state(), Run(study, "E1200", 0)
                run.set_state(state)
        return run.journal.finish()["row"]

    traced = outcome(["lineage"])
    assert traced["ancestors"] >= 1
    assert outcome(["lineage"], pause=30) == outcome(["lineage"], pause=3) == traced
    assert outcome([]).items() < traced.items()


class Sum(toys.Constant):
    def __init__(self, *terms):
        super().__init__(sum(terms))
        self.terms = terms

    def parts(self):
        for index, term in enumerate(self.terms):
            yield str(term), Sum(*self.terms[:index], *self.terms[index + 1 :])


def dissect(agent, old_gain, **settings):
    old, new = (TaskSpec(id="Toy/Echo-v0", options={"gain": gain}) for gain in (old_gain, 1.0))
    champion = Champion(kind="sum", agent=None, task=new, seed=0, fitness=None).with_policy(agent)
    return knock_out(champion, old, new, **settings)


def test_knockouts_tell_which_task_each_part_serves():
    found = dissect(Sum(12, -2.25, 0.25), -1.0)
    assert found.intact.tolist() == [-10, 10]
    np.testing.assert_allclose(found.losses, [[-1, 1], [0.225, -0.225], [-0.025, 0.025]])
    assert found.roles == ["new only", "old only", "neither"]
    assert dissect(Sum(12, -2), 3.0).roles == ["both", "neither"]


def test_a_forgotten_skill_is_credited_to_no_part():
    assert dissect(Sum(12, -2), 0.001, old_best=30).roles == ["new only", "neither"]


def test_costly_champions_lose_an_even_sample_of_parts():
    found = dissect(Sum(*range(100)), 1.0, budget=50)
    assert (found.total, found.parts) == (100, [str(term) for term in range(0, 100, 4)])


def test_a_step_of_a_large_body_counts_as_several():
    large = Sum(*range(100))
    large.action_space = Box(-1, 1, (96,))
    assert len(dissect(large, 1.0, budget=150).parts) == 25
