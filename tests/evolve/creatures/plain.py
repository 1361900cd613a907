"""Small genomes, and slow versions of growth and of the brain that follow the thesis's words."""

import math

import numpy as np
from scipy.spatial.transform import Rotation

from exapt_envs.compiled import entry
from exapt_envs.compiled.rng import new_rng
from exapt_envs.creature import layout
from exapt_envs.creature.body import UPRIGHT
from exapt_envs.creature.geometry import boxes_overlap
from exapt_evolve.creatures.genes import BRANCHES, JOBS, Branch, Control, Form, Oscillator, Shape
from exapt_evolve.creatures.nodes import SEGMENT_NODES, unpacked
from exapt_evolve.creatures.settings import CreatureSettings
from exapt_evolve.creatures.variation import Variation
from exapt_evolve.programs.text import labels, parse

MIRROR = np.diag([-1.0, 1.0, 1.0])


def variation(seed=0, **settings):
    return Variation(CreatureSettings.parse(settings), new_rng(seed))


def random_genomes(count, seed=0, **settings):
    operators = variation(seed, **settings)
    return [operators.random_genome() for _ in range(count)]


def branch(kind, place=(0, 0, 1), **genes):
    return Branch(*place, 0.0, 0, kind, False, False, True)._replace(**genes)


def form(*branches, **genes):
    spare = [branch(0, enabled=False)] * (BRANCHES - len(branches))
    return Form(
        Shape(1.0, 1.0, 2.0, 1.0, 0.0, 0.0, 0, 12, 0)._replace(**genes), (*branches, *spare)
    )


def control(jobs=4, phase=0.0, rate=1.0, **texts):
    trees = (parse(texts.get(job, "0"), SEGMENT_NODES).tobytes() for job in JOBS[:jobs])
    return Control(Oscillator(phase, rate), tuple(trees))


def words(tree):
    return labels(unpacked(tree), SEGMENT_NODES)


def all_trees(genome):
    return [tree for part in (*genome.controls, genome.creature) for tree in part.trees]


@entry
def _overlap(centres, rotations, sizes):
    return boxes_overlap(centres, rotations, sizes, 0, 1)


def overlap(one, other):
    return _overlap(*(np.array([one[key], other[key]]) for key in ("centre", "axes", "size")))


def turn(gene):
    place = np.array([gene.x, gene.y, gene.z], float)
    pivot = np.cross([0, 0, 1], place) if gene.x or gene.y else np.array([0.0, 1, 0])
    angle = math.acos(gene.z / np.linalg.norm(place))
    aim = Rotation.from_rotvec(angle * pivot / np.linalg.norm(pivot))
    rotation = (aim * Rotation.from_euler("YZ", [gene.tilt, gene.twist], degrees=True)).as_matrix()
    return place, rotation @ MIRROR if gene.flip else rotation


def plain_growth(forms, max_segments, max_depth):
    def add(kind, path, parent, joint, axes, scale):
        shape = forms[kind].shape
        scale *= shape.scale
        size = np.clip(scale * np.array(shape[:3]), 0.4, 10)
        offset = axes @ (size / 2 * [shape.anchor_x, shape.anchor_y, -1])
        new = {"kind": kind, "parent": parent, "size": size, "axes": axes}
        new["centre"] = joint - offset if path else joint
        others = (old for index, old in enumerate(segments) if index != parent)
        if len(segments) > max_segments or any(overlap(new, old) for old in others):
            return
        segments.append(new)
        index, path = len(segments) - 1, [*path, kind]
        for gene in forms[kind].branches if len(path) < depth else ():
            options = gene.kind, forms[gene.kind].shape.successor
            allowed = [k for k in options if path.count(k) < forms[k].shape.max_repeats]
            if gene.enabled and allowed:
                place, rotation = turn(gene)
                for side in [np.eye(3), MIRROR][: 1 + gene.mirror]:
                    joint = new["centre"] + axes @ side @ (place * size / 2)
                    add(allowed[0], path, index, joint, axes @ side @ rotation, scale)

    for depth in range(max_depth, 0, -1):  # noqa: B007
        segments = []
        add(0, [], -1, np.zeros(3), UPRIGHT, 1.0)
        if len(segments) <= max_segments:
            return segments


FUNCTIONS = {
    "SSQR": lambda x: x * abs(x),
    "SSQRT": lambda x: math.copysign(math.sqrt(abs(x)), x),
    "NEG": lambda x: -x,
    "MULT": lambda x, y: x * y,
    "BADD": lambda x, y: max(-1, min(1, x + y)),
    "BSUB": lambda x, y: max(-1, min(1, x - y)),
    "IF": lambda x, y, z: y if x < 0 else z,
}
SENSORS = "CSENSOR", "ISENSOR1", "ISENSOR2", "ANGLE1", "ANGLE2"


def evaluate(pending, values):
    word = next(pending)
    if word in FUNCTIONS:
        arity = FUNCTIONS[word].__code__.co_argcount
        return FUNCTIONS[word](*[evaluate(pending, values) for _ in range(arity)])
    if word.endswith("SINE"):
        return math.sin(values[word] + 2 * math.pi * evaluate(pending, values))
    return values[word] if word in values else float(word)


class PlainBrain:
    """Runs all 4b + 2 trees in every cycle."""

    def __init__(self, creature):
        self.body, genome = creature.body, creature.genome
        # The creature's own control, output and state come last.
        self.controls = [*(genome.controls[kind] for kind in creature.kinds), genome.creature]
        self.outputs = self.states = [0.0] * len(self.controls)

    def act(self, observation):
        def run(unit, job, axis=0):
            tree = self.controls[unit].trees[JOBS.index(job)]
            return evaluate(iter(words(tree)), {**known[unit], "AXIS": axis})

        units = range(len(self.controls))
        known = [self.inputs(unit, observation.tolist()) for unit in units]
        self.outputs, self.states = ([run(unit, job) for unit in units] for job in JOBS[:2])
        joints = [(unit, axis) for unit in units[1:-1] for axis in (0, 1)]
        return np.float32([run(unit, job, axis) for unit, axis in joints for job in JOBS[2:]])

    def inputs(self, unit, observation):
        seconds = observation[layout.CLOCK] / layout.CLOCK_TICK * 0.01
        own, shared = self.controls[unit].oscillator, self.controls[-1].oscillator
        values = {"GSTATE": self.states[-1], "COUTPUT": self.outputs[-1]}
        values |= {"ROUTPUT": self.outputs[0], "GSINE": shared.phase + shared.rate * seconds}
        if unit == len(self.body):
            return values
        start = layout.observation_size(unit)
        values |= dict(zip(SENSORS, observation[start:], strict=False))
        values |= {"LSTATE": self.states[unit], "LSINE": own.phase + own.rate * seconds}
        children = [self.outputs[child] for child in np.flatnonzero(self.body.parents == unit)]
        values["CAVG"] = sum(children) / len(children) if children else 0.0
        values["MIRROR"] = round(np.linalg.det(self.body.rotations[unit]))
        values["POUTPUT"] = self.outputs[self.body.parents[unit]]
        return values if unit else values | dict.fromkeys(("POUTPUT", "ANGLE1", "ANGLE2"), 0.0)
