"""Play one episode of any task with random actions: python examples/random_agent.py [ID]"""

import sys

import gymnasium as gym

import exapt_envs  # noqa: F401  (registers the ids)


def main(task: str = "Exapt/RoughTerrain-v0", **options: int) -> float:
    env = gym.make(task, **options)
    env.reset(seed=0)
    env.action_space.seed(0)
    total, over = 0.0, False
    while not over:
        _, reward, terminated, truncated, info = env.step(env.action_space.sample())
        total, over = total + float(reward), terminated or truncated
    env.close()
    print(f"{task}: return {total:.3f}, fitness {info['fitness']:.3f}")
    return total


if __name__ == "__main__":
    main(*sys.argv[1:])
