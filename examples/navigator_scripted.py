"""Two short controllers for the navigator, which read only the thesis's sensors.

python examples/navigator_scripted.py
"""

import cmath
import math
from collections.abc import Callable

import gymnasium as gym
import numpy as np

import exapt_envs  # noqa: F401


def clip(value: float) -> float:
    return max(-1.0, min(1.0, value))


def locate(direction: float, reading: float) -> complex:
    """Where a tracker points, as ahead + left * 1j."""
    root = math.sqrt(min(reading, 0.9999))
    return cmath.rect(math.sqrt(3500 * root / (1 - root)), math.pi * direction)


def collect(observation: np.ndarray) -> list[float]:
    """Head for the target, or for the depot when loaded, and veer away from obstacles."""
    front, left, right, to_target, _, to_depot, _, _, _, carrying = observation[:10].tolist()
    if front > 0:
        return [1.0 if right >= left else -1.0, 0.3 - front, 0.0]
    direction = to_depot if carrying else to_target
    return [clip(clip(4 * direction) + 3 * (right - left)), max(0.3, 1 - 2 * abs(direction)), 0.0]


def push(observation: np.ndarray) -> list[float]:
    """Reverse round behind the target, push it with the flat end, and switch once it is home."""
    target, depot = locate(*observation[3:5].tolist()), locate(*observation[5:7].tolist())
    if abs(depot - target) < 26:
        return [0.0, 0.5, 1.0]
    off_line = cmath.phase(target / (depot - target))  # zero when right behind the target
    swing = clip(off_line) * min(1.2, 40 / abs(target))
    turn = cmath.phase(-target * cmath.rect(1, swing))
    return [clip(2 * turn), -max(0.0, 1 - 2 * abs(turn)), 0.0]


def play(task_id: str, controller: Callable[[np.ndarray], object], seed: int) -> dict[str, float]:
    """The last `info` of an episode."""
    with gym.make(task_id) as env:
        observation, info = env.reset(seed=seed)
        while "fitness" not in info:
            observation, _, _, _, info = env.step(controller(observation))
    return info


if __name__ == "__main__":
    rng = np.random.default_rng(0)
    for task_id, scripted in ("Exapt/Navigator-v0", collect), ("Exapt/NavigatorPush-v0", push):
        for name, controller in ("scripted", scripted), ("random", lambda _: rng.uniform(-1, 1, 3)):
            delivered = [int(play(task_id, controller, seed)["delivered"]) for seed in range(10)]
            print(f"{task_id}, {name}: delivered {delivered}")
