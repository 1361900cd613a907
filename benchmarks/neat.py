"""A NEAT generation, against neat-python's own networks driving the same environment."""

import time
from collections.abc import Iterator

import gymnasium as gym
import neat
import numpy as np

from benchmarks.harness import Row, report, seconds
from exapt_evolve import Evaluator, Setup
from exapt_evolve.neat.method import Neat

POPULATION, EARLIER_GENERATIONS = 100, 10
SAMPLE = 20  # how many of the peer's episodes are timed
NETWORKS = {"feed-forward": neat.nn.FeedForwardNetwork, "recurrent": neat.nn.RecurrentNetwork}


def play(env: gym.Env, network: object) -> float:
    observation, over = env.reset(seed=0)[0], False
    while not over:
        action = np.array(network.activate(observation.tolist()), np.float32)  # tanh is in range
        observation, _, terminated, truncated, info = env.step(action)
        over = terminated or truncated
    return info["fitness"]


def compare(task: str, network: str, target: float | None) -> Row:
    """Both sides breed with neat-python, and are charged the same for it."""
    evaluator, env = Evaluator(task), gym.make(task)
    method = Neat(Setup(*evaluator.arenas[0].spaces, 0, POPULATION), network=network)
    breeding, playing = [], []
    for _ in range(EARLIER_GENERATIONS + 3):
        start = time.perf_counter()
        agents = method.ask()
        asked = time.perf_counter()
        method.tell(evaluator.evaluate(agents))
        breeding.append(asked - start)
        playing.append(time.perf_counter() - asked)
    genomes = list(method.search.population.values())[:: POPULATION // SAMPLE]
    theirs = seconds(
        lambda: [play(env, NETWORKS[network].create(genome, method.config)) for genome in genomes],
        repeats=2,
        warm_up=False,
    )
    breed = min(breeding[-3:])
    what = f"A {network} NEAT generation of {POPULATION} on {task}"
    theirs *= POPULATION / SAMPLE
    return Row(what, breed + min(playing[-3:]), "neat-python's networks", breed + theirs, target)


def rows() -> Iterator[Row]:
    for network in NETWORKS:
        yield compare("Exapt/Navigator-v0", network, 10)
    yield compare("Exapt/NavigatorApproach-v0", "feed-forward", None)
    yield compare("Exapt/EelSwim-v0", "recurrent", None)


if __name__ == "__main__":
    report(rows())
