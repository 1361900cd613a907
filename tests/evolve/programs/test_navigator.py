"""The navigator's programs against a plain interpreter that prunes nothing."""

import random

import gymnasium as gym
import numpy as np
import pytest

from benchmarks.peers.pymunk_navigator import decide, nested
from exapt_envs import task_ids
from exapt_envs.navigator.senses import OBSERVATIONS
from exapt_evolve import Evaluator, load_champion
from exapt_evolve.catalogue import shipped_champions
from exapt_evolve.programs.agents import Program, Programs
from exapt_evolve.programs.navigator import NavigatorLanguage
from exapt_evolve.programs.navigator_primitives import PRIMITIVES

LANGUAGE = NavigatorLanguage()


def program(text):
    return Program.parse(text, LANGUAGE)


def random_text(rng, depth):
    choices = [p for p in PRIMITIVES.primitives if (p.arity > 0) == (depth > rng.random() * 2)]
    chosen = rng.choice(choices + [p for p in choices if p.name in ("S", "V", "SS", "SV", "IF")])
    if chosen.arity == 0:
        return repr(rng.uniform(-1, 1)) if chosen.name == "ERC" else chosen.name
    return f"({chosen.name} {' '.join(random_text(rng, depth - 1) for _ in range(chosen.arity))})"


def observation(**values):
    return np.float32([values.get(name, 0) for name in OBSERVATIONS])


@pytest.mark.parametrize(
    ("text", "action"),
    [
        ("TDR", [0.25, -0.5, 0]),  # nothing is set, so steering and thrust hold
        ("(SS (+ TDR 0.5))", [1, -0.5, 0]),
        ("(+ (SS 0.125) (SV S))", [0.125, 0.125, 0]),
        ("(+ (SV S) (SS 0.125))", [0.125, 0.25, 0]),
        ("(SV (/ -0.000005 FA))", [0.25, -0.5, 0]),
        ("(SS (SQR V))", [-0.25, -0.5, 0]),
        ("(SS (SQRT (NEG S)))", [-0.5, -0.5, 0]),
        ("(IF V (SS 1) (SV 1))", [0.25, 1, 0]),
        ("(IF FA (SS 1) (SV 1))", [1, -0.5, 0]),
        ("(- (SW 1) (SW TDR))", [0.25, -0.5, 0.75]),
    ],
)
def test_worked_programs(text, action):
    seen = observation(steer=0.25, thrust=-0.5, target_direction=0.75)
    assert program(text).act(seen).tolist() == action


def test_the_switch_does_not_hold():
    agent = program("(IF TDR (SW 1) 0)")
    assert [agent.act(observation(target_direction=value))[2] for value in (1, -1)] == [1, 0]


def test_random_programs_act_as_the_plain_interpreter_does():
    rng, values, shrunk = random.Random(0), np.random.default_rng(0), 0
    for _ in range(1000):
        text = random_text(rng, rng.randint(1, 7))
        agent, tree = program(text), nested(text)
        shrunk += agent.pruned().size < agent.size
        for seen in values.uniform(-1, 1, (4, len(OBSERVATIONS))).astype(np.float32):
            assert np.array_equal(agent.act(seen), np.float32(decide(tree, seen[:10].tolist())))
    assert shrunk > 500


@pytest.mark.parametrize(
    ("first", "second", "same"),
    [
        ("(SS TDR)", "(* (SS (SQR DDR)) (NEG (SS TDR)))", True),
        ("(SS TDR)", "(IF 0.5 (SS TDR) (SV 1))", True),
        ("(SS TDR)", "(SS (SS TDR))", True),
        ("FA", "(+ TDR (SQR S))", True),
        ("(SS S)", "(+ (SS TDR) (SS S))", False),
        ("(IF V (SS 1) 0)", "(+ (SS TDR) (IF V (SS 1) 0))", False),
    ],
)
def test_dead_code_does_not_change_the_behaviour_key(first, second, same):
    assert (program(first).behaviour_key == program(second).behaviour_key) == same


@pytest.mark.parametrize("task_id", task_ids("navigator"))
def test_the_runner_agrees_with_gym_make(task_id):
    rng = random.Random(1)
    agents = [program(random_text(rng, 6)) for _ in range(12)]
    results = Evaluator(task_id, {"horizon": 150}).evaluate(Programs.of(LANGUAGE, agents), seed=7)
    env = gym.make(task_id, horizon=150)
    for row, agent in enumerate(agents):
        seen, info = env.reset(seed=7)
        while not info:
            seen, _, _, _, info = env.step(agent.act(seen))
        found = {name: values[row] for name, values in results.components.items()}
        assert info == {"fitness": results.fitness[row], **found}


def test_a_constant_outside_the_action_range_is_refused():
    with pytest.raises(ValueError, match=r"1\.5|too large"):
        program("(SV 1.5)")


@pytest.mark.parametrize(("name", "delivered"), [("collector", 13), ("pusher", 6)])
def test_the_shipped_champions_repeat_their_scores(name, delivered):
    champion = load_champion(shipped_champions()[f"navigator-{name}"])
    assert champion.evaluate() == champion.fitness
    assert champion.components["delivered"] == delivered
