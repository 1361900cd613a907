import math

import numpy as np
import pytest

from exapt_envs.creature import layout
from exapt_evolve.creatures.agent import Creature
from exapt_evolve.creatures.genes import Genome
from exapt_evolve.creatures.nodes import SEGMENT_NODES
from tests.evolve.creatures.plain import PlainBrain, branch, control, form, random_genomes

WINGED = form(branch(1, (1, 0, 0), mirror=True)), form(), form()


def winged(root=None, creature=None, forms=WINGED, spare=None, **wing):
    controls = root or control(), control(**wing), spare or control()
    return Creature.grown(Genome(forms, controls, creature or control(2)))


def observation_at(cycle, creature):
    observation = np.zeros(creature.observation_size, np.float32)
    observation[layout.CLOCK] = cycle * layout.CLOCK_TICK
    return observation


def first_commands(creature, cycles):
    return [creature.act(observation_at(cycle, creature))[0] for cycle in range(cycles)]


def test_there_are_23_node_types():
    assert len(SEGMENT_NODES.primitives) == 23


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("(SSQR -0.5)", -0.25),
        ("(SSQRT -0.25)", -0.5),
        ("(BADD 0.75 0.5)", 1),
        ("(BSUB -0.75 0.5)", -1),
        ("(IF -0.1 0.25 0.5)", 0.25),
        ("(IF 0 0.25 0.5)", 0.5),
        ("(LSINE 0.1)", math.sin(0.3 + 4 * 0.5 + 0.2 * math.pi)),
        ("(GSINE 0)", math.sin(0.5)),
    ],
)
def test_worked_values_at_half_a_second(text, value):
    creature = winged(angle=text, phase=0.3, rate=4.0)
    assert creature.act(observation_at(50, creature))[0] == pytest.approx(value)


def test_axis_and_mirror_tell_the_four_servos_of_a_pair_apart():
    creature = winged(angle="AXIS", torque="MIRROR")
    assert creature.act(observation_at(0, creature)).tolist() == [0, 1, 1, 1, 0, -1, 1, -1]


def test_a_signal_takes_a_cycle_for_each_link_and_reset_forgets_it():
    creature = winged(control(output="GSTATE"), control(2, state="0.5"), angle="POUTPUT")
    assert first_commands(creature, 4) == [0, 0, 0.5, 0.5]
    creature.reset()
    assert first_commands(creature, 1) == [0]


def test_the_wired_brain_equals_all_the_trees_run_plainly():
    generator = np.random.default_rng(0)
    for genome in random_genomes(60):
        creature = Creature.grown(genome, 12)
        plain = PlainBrain(creature)
        for cycle in range(6):
            observation = generator.uniform(-1, 1, creature.observation_size).astype(np.float32)
            observation[layout.CLOCK] = cycle * layout.CLOCK_TICK
            np.testing.assert_array_equal(creature.act(observation), plain.act(observation))


def test_the_key_ignores_whatever_cannot_move_a_joint():
    gait = "(LSINE ANGLE1)"
    repainted = WINGED[0], form(colour=3), form(width=9.0)
    same = [
        winged(angle=gait),
        winged(angle=gait, forms=repainted, spare=control(angle="LSTATE")),
        winged(control(angle="CSENSOR"), control(2, rate=5.0), angle=gait, state="ISENSOR1"),
        winged(angle=f"(IF AXIS CSENSOR {gait})", torque="(MULT 0.5 CAVG)"),
    ]
    assert len({creature.behaviour_key for creature in same}) == 1


def test_the_key_sees_whatever_can():
    different = [
        winged(angle="(LSINE POUTPUT)"),
        winged(angle="(LSINE POUTPUT)", rate=2.0),
        winged(angle="(LSINE POUTPUT)", torque="0.1"),
        winged(angle="(LSINE POUTPUT)", forms=(WINGED[0], form(width=1.1), form())),
        winged(control(output="CAVG"), angle="(LSINE POUTPUT)"),
        winged(control(output="CAVG"), angle="(LSINE POUTPUT)", output="CSENSOR"),
    ]
    assert len({creature.behaviour_key for creature in different}) == len(different)
