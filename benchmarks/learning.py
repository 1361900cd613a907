"""Can each world be learned from its observations? python -m benchmarks.learning [WORLD...]

Each learner has its default settings and seed 0. It is then scored through `gym.make` on seeds
that it never met, beside an agent that acts at random and one that does nothing.
"""

import sys
import time
from collections.abc import Callable
from typing import Any

import gymnasium as gym
import numpy as np
from scipy import stats

from exapt_evolve import Evaluator, Setup
from exapt_evolve.neat.method import Neat

TEST_SEEDS = range(10**9, 10**9 + 20)
FINISH, STOP = [0, 0, 4], 10  # doing nothing, on a board and in a maze


def neat(task: str, generations: int, episodes: int = 1, **settings: Any) -> tuple[str, Any]:
    evaluator = Evaluator(task, episodes=episodes)
    method = Neat(Setup(*evaluator.arenas[0].spaces, seed=0, population=100), **settings)
    for generation in range(generations):
        agents = method.ask()
        results = evaluator.evaluate(agents, generation * episodes)
        method.tell(results)
    return f"NEAT, {generations} generations of 100", agents[results.best()]


def ppo(task: str, steps: int) -> tuple[str, Any]:
    import torch
    from stable_baselines3 import PPO
    from stable_baselines3.common.env_util import make_vec_env

    torch.set_num_threads(1)
    envs = make_vec_env(lambda: gym.make(task), 16, seed=0)
    model = PPO("MlpPolicy", envs, n_steps=512, batch_size=512, seed=0, device="cpu").learn(steps)
    return f"PPO, {steps:,} steps", lambda observation: model.predict(observation)[0]


# The task, how to learn it, and the action that does nothing if that is not zero.
LESSONS: dict[str, tuple[str, Callable[[str], tuple[str, Any]], Any]] = {
    "board": ("Exapt/BallGame-v0", lambda task: neat(task, 40, network="recurrent"), FINISH),
    "maze": ("Exapt/MazeExplore-v0", lambda task: neat(task, 30), STOP),
    "regression": ("Exapt/Regression-v0", lambda task: neat(task, 100), None),
    "navigator": ("Exapt/Navigator-v0", lambda task: neat(task, 40), None),
    "eel": ("Exapt/EelSwim-v0", lambda task: neat(task, 40, network="recurrent"), None),
    "creature": ("Exapt/RoughTerrain-v0", lambda task: ppo(task, 400_000), None),
}


def score(env: gym.Env, agent: Any) -> str:
    """The mean return with its 95% interval, and the mean fitness."""
    returns, fitnesses = [], []
    for seed in TEST_SEEDS:
        getattr(agent, "reset", lambda: None)()
        observation, total, over = env.reset(seed=seed)[0], 0.0, False
        while not over:
            action = getattr(agent, "act", agent)(observation)
            observation, reward, terminated, truncated, info = env.step(action)
            total, over = total + reward, terminated or truncated
        returns.append(total)
        fitnesses.append(info["fitness"])
    margin = stats.t.ppf(0.975, len(returns) - 1) * np.std(returns, ddof=1) / len(returns) ** 0.5
    return f"{np.mean(returns):.3g} ± {margin:.2f} ({np.mean(fitnesses):.4g})"


def row(world: str) -> str:
    task, learn, nothing = LESSONS[world]
    start = time.process_time()
    learner, agent = learn(task)
    cost = f"{time.process_time() - start:.0f} s"
    env = gym.make(task)
    env.action_space.seed(0)
    idle = np.zeros(env.action_space.shape) if nothing is None else nothing
    scores = (score(env, a) for a in (agent, lambda _: env.action_space.sample(), lambda _: idle))
    return f"| {' | '.join([task, learner, cost, *scores])} |"


if __name__ == "__main__":
    print("| Task | Learner | Processor time | Return (fitness) | At random | Doing nothing |")
    print("|---|---|---|---|---|---|")
    for world in sys.argv[1:] or LESSONS:
        print(row(world), flush=True)
