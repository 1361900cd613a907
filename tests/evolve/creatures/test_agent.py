import json
import re

import pytest

from exapt_envs.creature.body import Body
from exapt_evolve.creatures.agent import Creature
from exapt_evolve.creatures.genes import Genome
from exapt_evolve.evaluation import Evaluator
from tests.evolve.creatures.plain import branch, control, form, random_genomes


def two_legged():
    forms = form(branch(1, (1, 0, 0), mirror=True)), form(branch(2)), form()
    controls = control(), control(angle="(GSINE CAVG)"), control(output="ANGLE1")
    return Creature.grown(Genome(forms, controls, control(2)))


def test_a_creature_survives_json_exactly():
    for genome in random_genomes(5):
        creature = Creature.grown(genome)
        copy = Creature.from_data(json.loads(json.dumps(creature.to_data())))
        assert (copy.genome, copy.body, copy.kinds) == (genome, creature.body, creature.kinds)
        assert copy.behaviour_key == creature.behaviour_key


@pytest.mark.parametrize(
    ("path", "value", "message"),
    [
        ("kinds.1", 3, "needs a type from 0 to 2"),
        ("kinds.1", -1, "needs a type from 0 to 2"),
        ("kinds", [0], "each of the 5 segments"),
        ("body.segments.2.parent", 4, "segments.2.parent"),
        ("genome.forms.0.branches.0.kind", 3, "forms.0.branches.0.kind: this must be from 0 to 2"),
        ("genome.forms.0.branches.0.x", 0, "cannot all be 0"),
        ("genome.forms.0.branches", [], "forms.0.branches"),
        ("genome.forms.1.shape.successor", -1, "forms.1.shape.successor"),
        ("genome.forms.1.shape.scale", float("nan"), "forms.1.shape.scale"),
        ("genome.forms.1.shape.width", "wide", "forms.1.shape.width"),
        ("genome.controls.1.angle", "(GSIN 0)", "did you mean 'GSINE'"),
        ("genome.controls.1.angle", "2", "controls.1.angle"),
        ("genome.controls.1.angle", "(NEG " * 1000 + "0" + ")" * 1000, "at most 1,000 nodes"),
        ("genome.creature.state", "CSENSOR", "creature.state"),
        ("genome.creature.oscillator.rate", 11, "from -10 to 10"),
        ("genome", None, "genome"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_damage_is_named(path, value, message):
    data = part = two_legged().to_data()
    *steps, last = (int(step) if step.isdigit() else step for step in path.split("."))
    for step in steps:
        part = part[step]
    part[last] = value
    with pytest.raises(ValueError, match=re.escape(message)):
        Creature.from_data(data)


def test_knockouts_lose_a_limb_and_still_run():
    creature = two_legged()
    parts = dict(creature.parts())
    assert list(parts) == ["segments 1 to 2", "segment 2", "segments 3 to 4", "segment 4"]
    assert parts["segments 1 to 2"].body.parents.tolist() == [-1, 0, 1]
    assert parts["segment 2"].body.parents.tolist() == [-1, 0, 0, 2]
    assert parts["segment 2"].kinds == (0, 1, 1, 2)
    assert creature.body.parents.tolist() == [-1, 0, 1, 0, 3]
    assert all(Body.from_data(part.body.to_data()) == part.body for part in parts.values())
    results = Evaluator("Exapt/FlatTerrain-v0", {"horizon": 150}).evaluate(list(parts.values()))
    assert (results.fitness > 0).all()
