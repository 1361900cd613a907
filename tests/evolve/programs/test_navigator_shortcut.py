"""The population's shortcut must give exactly what playing every program gives."""

import numpy as np
import pytest

from exapt_envs.compiled.rng import new_rng
from exapt_envs.navigator.tasks import NavigatorApproach
from exapt_evolve import Evaluator, Setup
from exapt_evolve.catalogue import METHODS, look_up
from exapt_evolve.evaluation import Trial
from exapt_evolve.programs import navigator_shortcut
from exapt_evolve.programs.agents import Program, Programs
from exapt_evolve.programs.encoding import TreeEncoding
from exapt_evolve.programs.navigator import NavigatorLanguage
from exapt_evolve.running.early_termination import MedianCutoffs
from exapt_evolve.study.schema import EarlyTermination


@pytest.fixture
def played(monkeypatch):
    """The rows that the shortcut really simulated."""
    rows, play = [], navigator_shortcut.play_compiled
    monkeypatch.setattr(
        navigator_shortcut, "play_compiled", lambda *given: rows.append(given[-1]) or play(*given)
    )
    return rows


@pytest.mark.parametrize("threads", [1, 3])
@pytest.mark.parametrize("early", [False, True])
@pytest.mark.parametrize(
    "name", ["NavigatorChase", "Navigator", "NavigatorPushTiers", "NavigatorPush"]
)
def test_evolution_is_scored_as_it_would_be_one_program_at_a_time(name, early, threads, played):
    evaluator = Evaluator(f"Exapt/{name}-v0", {"horizon": 80}, threads=threads)
    task = evaluator.arenas[0].task
    method = look_up("method", "gp", METHODS)(Setup(*evaluator.arenas[0].spaces, 3, 30, task))
    settings = EarlyTermination(marks=[0.25, 0.5, 0.75], after=2)
    medians = [MedianCutoffs(settings, evaluator) for _ in range(2)]
    for generation in range(12):
        programs, seed = method.ask(), generation // 8
        ours, theirs = (median.for_generation(30) if early else None for median in medians)
        results = evaluator.evaluate(programs, seed, ours)
        expected = evaluator.evaluate(list(programs), seed, theirs)
        assert np.array_equal(results.outcomes, expected.outcomes)
        assert not early or np.array_equal(ours[0].scores, theirs[0].scores, equal_nan=True)
        method.tell(results)
    assert 30 < len(played) < 0.9 * 12 * 30


def test_only_new_behaviour_is_simulated(played):
    texts = [
        "(IF TDS (SV 1) (SS DDR))",
        "(IF TDS (SV 1) (SS (NEG TDR)))",  # a distance is never negative
        "(IF TDS (SV 0.5) (SS DDR))",
        "(IF TDS (SV (+ 1 FA)) (SV V))",  # an antenna reads 0 in the open
        "(IF TDR (SV 1) (SS DDR))",
        "(+ (SV (+ 1 TDS)) (SW 0.4))",  # saturated, and too low to switch
    ]
    language = NavigatorLanguage()
    programs = Programs.of(language, [Program.parse(text, language) for text in texts])
    evaluator = Evaluator("Exapt/NavigatorPush-v0", {"horizon": 50})
    evaluator.evaluate(programs, seed=1)
    evaluator.evaluate(programs, seed=1)
    assert played == [0, 2, 4]
    evaluator.evaluate(programs, seed=2)
    assert played == [0, 2, 4] * 2


def test_a_large_population_is_scored_exactly_past_the_shortcuts_bounds(played, monkeypatch):
    monkeypatch.setattr(navigator_shortcut, "_CYCLES_REMEMBERED", 40 * 60)
    evaluator = Evaluator("Exapt/NavigatorPush-v0", {"horizon": 40})
    programs = TreeEncoding(NavigatorLanguage()).random(600, new_rng(0))
    expected = evaluator.evaluate(list(programs)).outcomes
    for _ in range(2):
        assert np.array_equal(evaluator.evaluate(programs).outcomes, expected)
    assert 2 * 150 < len(played) < 2 * 500


def test_a_task_that_starts_in_its_own_way_is_played_in_full():
    class Elsewhere(NavigatorApproach):
        shift: int

        def reset(self, state, seed):
            super().reset(state, seed + self.shift)

    programs = TreeEncoding(NavigatorLanguage()).random(4, new_rng(0))
    assert programs.play(NavigatorApproach(), Trial(0)) is not None
    assert programs.play(Elsewhere(shift=1), Trial(0)) is None
