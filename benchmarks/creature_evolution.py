"""Whole runs of `creature-ga` against simulating every child, and our own share of a generation.

The runs have the published method, but few and small creatures, so that they take seconds.
"""

from collections.abc import Iterator
from unittest import mock

import numpy as np

from benchmarks.harness import Row, report, seconds
from exapt_envs.compiled import entry
from exapt_envs.spaces import Floats, action_buffer
from exapt_evolve.creatures.agent import Creature
from exapt_evolve.creatures.brain import Brain, think
from exapt_evolve.creatures.method import CreatureGA
from exapt_evolve.evaluation import Evaluator
from exapt_evolve.methods.protocol import Setup

POPULATION, GENERATIONS, MAX_SEGMENTS, CYCLES = 30, 30, 5, 1000


def start(name: str, population: int, horizon: int, segments: int) -> tuple[CreatureGA, Evaluator]:
    evaluator = Evaluator(f"Exapt/{name}-v0", {"horizon": horizon})
    arena = evaluator.arenas[0]
    setup = Setup(*arena.spaces, 0, population, arena.task)
    return CreatureGA(setup, max_segments=segments), evaluator


def timed_run(name: str, generations: int = GENERATIONS) -> tuple[float, Floats]:
    method, evaluator = start(name, POPULATION, CYCLES, MAX_SEGMENTS)
    outcomes = []

    def run() -> None:
        for generation in range(generations):
            results = evaluator.evaluate(method.ask(), generation)
            method.tell(results)
            outcomes.append(results.outcomes)

    return seconds(run, 1, warm_up=False), np.array(outcomes)


def shortcut_row(name: str) -> Row:
    ours, outcomes = timed_run(name)
    with mock.patch.object(Creature, "behaviour_key", None):
        theirs, expected = timed_run(name)
    np.testing.assert_array_equal(outcomes, expected)
    what = f"{GENERATIONS} generations of {POPULATION} creatures, {name}"
    return Row(what, ours, "simulating every child", theirs, at_least=2)


@entry
def _think(brain: Brain, observation: Floats, action: Floats) -> None:
    for _ in range(CYCLES):
        think(brain, observation, action)


def thinking_seconds(creature: Creature) -> float:
    brain, action = creature.new_brain(), action_buffer(creature.action_space)
    observation = np.random.default_rng(0).uniform(-1, 1, creature.observation_size)
    return seconds(lambda: _think(brain, observation.astype(np.float32), action))


def overhead_rows(segments: int) -> Iterator[Row]:
    """The second generation, in which nearly every body is new."""
    method, evaluator = start("RoughTerrain", POPULATION, CYCLES, segments)
    method.tell(start("RoughTerrain", POPULATION, 150, segments)[1].evaluate(method.ask()))
    breeding = seconds(lambda: [child.wiring for child in method.ask()], 1, warm_up=False)
    children = list({child.behaviour_key: child for child in method.ask()}.values())
    playing = seconds(lambda: evaluator.evaluate(children), 1, warm_up=False)
    size, peer = f"up to {segments} segments", f"simulating them for {CYCLES} cycles"
    yield Row(f"Breeding, growing and wiring {POPULATION}, {size}", breeding, peer, playing)
    yield Row(f"Running their brains, {size}", sum(map(thinking_seconds, children)), peer, playing)


def rows() -> Iterator[Row]:
    timed_run("RoughTerrain", 2)
    for segments in 10, 40:
        yield from overhead_rows(segments)
    yield from map(shortcut_row, ("Jump", "FlatTerrain", "RoughTerrain"))


if __name__ == "__main__":
    report(rows())
