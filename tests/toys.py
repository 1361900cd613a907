"""A user's own environment and methods, whose results can be worked out by hand."""

import os
import signal
import time
from pathlib import Path

import gymnasium as gym
import numpy as np


class Echo(gym.Env):
    """Each of `length` steps pays `gain` times the action, less `cost`."""

    observation_space = gym.spaces.Box(-1, 1, (1,))
    action_space = gym.spaces.Box(-1e6, 1e6, (1,))

    def __init__(self, gain=1.0, cost=0, length=1, noise=0.0):
        self.gain, self.cost, self.length, self.noise = gain, cost, length, noise

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.left = self.length
        return np.zeros(1, np.float32), {}

    def step(self, action):
        self.left -= 1
        reward = self.gain * action[0] - self.cost + self.noise * self.np_random.random()
        return np.zeros(1, np.float32), reward, self.left == 0, False, {}


ECHO = "tests.toys:Toy/Echo-v0"
if "Toy/Echo-v0" not in gym.registry:
    gym.register("Toy/Echo-v0", "tests.toys:Echo", max_episode_steps=100)


class Constant:
    kind = "constant"

    def __init__(self, value):
        self.value = value

    def act(self, observation):
        return np.array([self.value], np.float64)

    def to_data(self):
        return {"value": self.value}

    @classmethod
    def from_data(cls, data):
        return cls(data["value"])


class Counter:
    """Round r proposes r, r - 1, r - 2 and so on, whatever it is told."""

    def __init__(self, setup, size=None):
        self.size, self.round = size or setup.population or 4, 0

    def ask(self):
        return [Constant(self.round - index) for index in range(self.size)]

    def tell(self, results):
        self.round += 1


class Climber:
    """Samples around the best of the last generation."""

    def __init__(self, setup):
        self.rng, self.centre, self.size = np.random.default_rng(setup.seed), 0.0, setup.population

    def ask(self):
        self.agents = [Constant(v) for v in self.rng.normal(self.centre, 1, self.size).tolist()]
        return self.agents

    def tell(self, results):
        self.centre = self.agents[int(np.argmax(results.score))].value


class Troubled(Counter):
    """Crashes, hangs or raises in round 2, the first `times` times that any run gets there."""

    def __init__(self, setup, trouble, times, marks):
        super().__init__(setup)
        self.trouble, self.times, self.marks = trouble, times, Path(marks)

    def ask(self):
        if self.round == 2 and len(list(self.marks.iterdir())) < self.times:
            (self.marks / str(time.time_ns())).touch()
            if self.trouble == "crash":
                os.kill(os.getpid(), signal.SIGKILL)
            if self.trouble == "hang":
                time.sleep(120)
            return [Constant(0), lambda observation: 1 / 0]
        return super().ask()


def study(*stages, method="tests.toys:Counter", **keys):
    """A one-arm study of Echo."""
    stages = [stage if "niches" in stage else {"task": ECHO, **stage} for stage in stages]
    return {"runs": 1, "population": 4, "method": method, "arms": {"a": {"stages": stages}}, **keys}
