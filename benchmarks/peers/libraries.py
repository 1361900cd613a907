"""What a user would write without Exapt's methods and controllers.

A search does the work of one of our methods in the library that it wraps. A controller gives a
name and a function of the observation that does the work of one of our agents.
"""

import random
from collections.abc import Callable
from typing import Any

import cmaes
import gymnasium as gym
import neat
import numpy as np

from benchmarks.peers.pymunk_navigator import decide, nested
from exapt_evolve import Evaluator
from exapt_evolve.neat.config import TYPES
from exapt_evolve.neat.genomes import genome_from
from exapt_evolve.neat.network import NeatNetwork
from exapt_evolve.networks import CTRNN, Perceptron

Controller = tuple[str, Callable[[Any], Any]]


def _neat_search(method: Any, _evaluator: Evaluator, generations: int) -> None:
    def assign(genomes: Any, _config: Any) -> None:
        for _, genome in genomes:
            genome.fitness = random.random()

    config = method.config
    config.genome_type, config.reproduction_type, _, config.stagnation_type = TYPES
    neat.Population(config, seed=0).run(assign, generations - 1)


def _cma_search(method: Any, _evaluator: Evaluator, generations: int) -> None:
    ours = method.optimiser
    kind = cmaes.CMA if isinstance(ours, cmaes.CMA) else cmaes.SepCMA
    optimiser = kind(np.zeros(ours.dim), 1.0, seed=0, population_size=ours.population_size)
    for generation in range(generations):
        samples = [(optimiser.ask(), random.random()) for _ in range(ours.population_size)]
        if generation < generations - 1:
            optimiser.tell(samples)


def _ppo_search(method: Any, evaluator: Evaluator, rounds: int) -> None:
    from stable_baselines3 import PPO
    from stable_baselines3.common.vec_env import DummyVecEnv

    ours, arena = method.model, evaluator.arenas[0]
    envs = DummyVecEnv([lambda: gym.make(arena.id, **arena.options)] * ours.n_envs)
    names = "n_steps", "batch_size", "n_epochs", "policy_kwargs", "device"
    model = PPO("MlpPolicy", envs, **{name: getattr(ours, name) for name in names})
    model.learn(rounds * ours.num_timesteps)


SEARCHES = {
    "neat": ("neat-python's own breeding", _neat_search),
    "cma-es": ("the cmaes library's own `ask` and `tell`", _cma_search),
    "ppo": ("Stable-Baselines3 on `gym.make`", _ppo_search),
}


def _ctrnn(agent: CTRNN) -> Controller:
    senses, weights, threshold, time_constant, kick, motors = agent.wiring
    potential = kick / time_constant
    output = np.tanh(potential - threshold)

    def act(observation: Any) -> Any:
        nonlocal potential, output
        current = observation[: len(senses)] @ senses + output[: len(weights)] @ weights
        potential += (current - potential) / time_constant
        output = np.tanh(potential - threshold)
        return output[motors].reshape(agent.action_space.shape)

    return "NumPy", act


def _perceptron(agent: Perceptron) -> Controller:
    def act(values: Any) -> Any:
        for weights, biases in agent.layers:
            values = np.tanh(values @ weights + biases)
        return values

    return "NumPy", act


def _neat(agent: NeatNetwork, config: Any) -> Controller:
    network = neat.nn.FeedForwardNetwork.create(genome_from(0, agent.nodes, agent.links), config)
    return "neat-python's network", lambda observation: network.activate(observation.tolist())


def plain_controller(agent: Any, method: Any) -> Controller | None:
    if isinstance(agent, CTRNN):
        return _ctrnn(agent)
    if isinstance(agent, Perceptron):
        return _perceptron(agent)
    if isinstance(agent, NeatNetwork):
        return _neat(agent, method.config)
    if agent.kind == "program" and agent.language.name == "navigator":
        tree = nested(agent.text())
        return "a Python interpreter", lambda observation: decide(tree, observation[:10].tolist())
    return None
