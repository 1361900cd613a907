"""A NEAT generation, against neat-python's own networks driving the same environment."""

from collections.abc import Callable, Iterator
from functools import partial
from types import SimpleNamespace

import gymnasium as gym
import neat
import numpy as np

from benchmarks.harness import Row, report, seconds
from benchmarks.peers.pymunk_navigator import PlainNavigator
from exapt_envs.navigator.cycle import replayed
from exapt_envs.task import Task
from exapt_evolve import Evaluator, Setup
from exapt_evolve.neat.method import Neat
from exapt_evolve.neat.network import NeatNetwork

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


def play_on_pymunk(task: Task, network: object) -> None:
    """This world has fewer sensors, so the paths differ, but it does the same kind of work."""
    start = task.new_state()
    task.reset(start, 0)
    world = PlainNavigator(start)
    unused = [0.0] * (task.observation_space.shape[0] - len(world.sensors()))
    for _ in range(task.horizon):
        world.cycle(*network.activate(world.sensors() + unused))


def compare(task_id: str, network: str, target: float | None = None) -> Iterator[Row]:
    """Both sides breed with neat-python, and are charged the same for it."""
    evaluator, env = Evaluator(task_id), gym.make(task_id)
    method = Neat(Setup(*evaluator.arenas[0].spaces, 0, POPULATION), network=network)
    for _ in range(EARLIER_GENERATIONS):
        method.tell(evaluator.evaluate(method.ask()))
    breeding = seconds(method.ask, repeats=1, warm_up=False)
    genomes = list(method.search.population.values())[:: POPULATION // SAMPLE]
    task = env.unwrapped.task

    def generation(episode: Callable[[object], object]) -> float:
        def sample() -> None:
            for genome in genomes:
                episode(NETWORKS[network].create(genome, method.config))

        return breeding + seconds(sample, repeats=2, warm_up=False) * POPULATION / SAMPLE

    def fresh_agents() -> list[NeatNetwork]:
        return [NeatNetwork(a.ports, a.nodes, a.links, a.dynamics) for a in method.ask()]

    ours = breeding + seconds(lambda: evaluator.evaluate(fresh_agents()))
    what = f"A {network} NEAT generation of {POPULATION} on {task_id}"
    yield Row(what, ours, "neat-python's networks", generation(partial(play, env)), target)
    if target and network == "feed-forward":
        yield Row(what, ours, "the same on plain pymunk", generation(partial(play_on_pymunk, task)))
        logs = []
        for agent in method.ask():
            agent.reset()
            play(env, SimpleNamespace(activate=lambda seen, a=agent: a.act(np.float32(seen))))
            logs.append(env.unwrapped.state.log["action"].astype(np.float32))
        floor = seconds(lambda: [replayed(task.rules, 0, actions) for actions in logs])
        yield Row(what, ours, "the world alone, replaying the actions", floor, at_most=1.2)


def rows() -> Iterator[Row]:
    for network in NETWORKS:
        yield from compare("Exapt/Navigator-v0", network, 10)
    yield from compare("Exapt/NavigatorPush-v0", "feed-forward")
    yield from compare("Exapt/NavigatorApproach-v0", "feed-forward")
    yield from compare("Exapt/EelSwim-v0", "recurrent")


if __name__ == "__main__":
    report(rows())
