"""Can each world be learned from its observations? python -m benchmarks.learning [LESSON...]

Each learner is trained once, from seed 0. It is then scored through `gym.make` on seeds
that it never met, beside an agent that acts at random and one that does nothing.
"""

import sys
import time
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import gymnasium as gym
import numpy as np
from scipy import stats

from exapt_evolve import Evaluator, Setup
from exapt_evolve.neat.method import Neat

TEST_SEEDS = range(10**9, 10**9 + 20)


def neat(
    task: str, options: dict, generations: int, size: int = 100, **settings: Any
) -> tuple[str, Any]:
    evaluator = Evaluator(task, options)
    method = Neat(Setup(*evaluator.arenas[0].spaces, seed=0, population=size), **settings)
    for generation in range(generations):
        agents = method.ask()
        results = evaluator.evaluate(agents, seed=generation)
        method.tell(results)
    return f"NEAT, {generations} generations of {size}", agents[results.best()]


def ppo(task: str, options: dict, steps: int) -> tuple[str, Any]:
    import torch
    from stable_baselines3 import PPO
    from stable_baselines3.common.env_util import make_vec_env

    torch.set_num_threads(1)
    envs = make_vec_env(lambda: gym.make(task, **options), 16, seed=0)
    model = PPO("MlpPolicy", envs, n_steps=512, batch_size=512, seed=0, device="cpu").learn(steps)
    return f"PPO, {steps:,} steps", lambda observation: model.predict(observation)[0]


class Lesson(NamedTuple):
    task: str
    learn: Callable[..., tuple[str, Any]]
    options: dict[str, Any] = {}  # noqa: RUF012
    nothing: Any = None  # the action that does nothing, if that is not zero


FINISH, STOP = [0, 0, 4], 10
LESSONS = {
    "board": Lesson("BallGame", partial(ppo, steps=600_000), {"min_boxes": 400}, FINISH),
    "board-default": Lesson("BallGame", partial(ppo, steps=200_000), {}, FINISH),
    "board-neat": Lesson(
        "BallGame", partial(neat, generations=40, network="recurrent"), {}, FINISH
    ),
    "board-area": Lesson(
        "LEA", partial(neat, generations=60, network="recurrent"), {"relaxed": True}, FINISH
    ),
    "maze": Lesson("MazeExplore", partial(neat, generations=30), {}, STOP),
    "regression": Lesson("Regression", partial(neat, generations=100)),
    "navigator": Lesson("Navigator", partial(neat, generations=40)),
    "eel": Lesson("EelSwim", partial(neat, generations=40, network="recurrent")),
    "creature": Lesson("RoughTerrain", partial(ppo, steps=400_000)),
    "creature-neat": Lesson(
        "RoughTerrain", partial(neat, generations=15, size=40, network="ctrnn")
    ),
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
    name, learn, options, nothing = LESSONS[world]
    task = f"Exapt/{name}-v0"
    start = time.process_time()
    learner, agent = learn(task, options)
    cost = f"{time.process_time() - start:.0f} s"
    env = gym.make(task, **options)
    env.action_space.seed(0)
    idle = np.zeros(env.action_space.shape) if nothing is None else nothing
    scores = (score(env, a) for a in (agent, lambda _: env.action_space.sample(), lambda _: idle))
    label = ", ".join([name, *(f"{key}={value}" for key, value in options.items())])
    return f"| {' | '.join([label, learner, cost, *scores])} |"


if __name__ == "__main__":
    print("| Task | Learner | Processor time | Return (fitness) | At random | Doing nothing |")
    print("|---|---|---|---|---|---|")
    for world in sys.argv[1:] or LESSONS:
        print(row(world), flush=True)
