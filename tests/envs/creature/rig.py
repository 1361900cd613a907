"""Small bodies, and a way to play them with a fixed command."""

import importlib.util
import itertools

import numpy as np
import pytest

from exapt_envs.creature import tasks
from exapt_envs.creature.body import Body
from exapt_envs.env import TaskEnv

needs_pybullet = pytest.mark.skipif(not importlib.util.find_spec("pybullet"), reason="no pybullet")
on_both_engines = pytest.mark.parametrize(
    "engine", ["mujoco", pytest.param("pybullet", marks=needs_pybullet)]
)

ALONG_X = [[0, 1, 0], [0, 0, 1], [1, 0, 0]]  # its first joint axis is then level


def box(*size, axes=None):
    segment = {"parent": -1, "size": size, "centre": [0, 0, 0]}
    return Body.from_data({"segments": [{**segment, "axes": axes} if axes else segment]})


def crane(arm=(1, 1, 4)):
    """A heavy cube with a level arm on its side. A positive first angle lowers the arm."""
    base = {"parent": -1, "size": [10, 10, 10], "centre": [0, 0, 0]}
    limb = {"size": arm, "centre": [5 + arm[2] / 2, 0, 2], "axes": ALONG_X, "anchor": [5, 0, 2]}
    return Body.from_data({"segments": [base, {"parent": 0, **limb}]})


def bush(seed, segments=25):
    """Rods of mixed sizes on a random tree, crowded enough to press on each other."""
    rng, rods, path = np.random.default_rng(seed), [], [0]
    rods.append({"parent": -1, "size": [3, 3, 3], "centre": [0, 0, 0]})
    for index in range(1, segments):
        path = path[: rng.integers(1, len(path) + 1)]
        axes, length = np.linalg.qr(rng.normal(size=(3, 3)))[0], rng.uniform(3, 7)
        anchor = np.array(rods[path[-1]]["centre"])
        rod = {"size": [*rng.uniform(0.4, 1, 2), length], "axes": axes.tolist()}
        centre = anchor + axes[2] * length / 2
        rods.append({**rod, "parent": path[-1], "anchor": [*anchor], "centre": [*centre]})
        path.append(index)
    return Body.from_data({"segments": rods})


def tilted(angle):
    """The axes of a box that leans this many radians towards x."""
    return [[np.cos(angle), 0, -np.sin(angle)], [0, 1, 0], [np.sin(angle), 0, np.cos(angle)]]


def start(task, seed=0, **options):
    env = TaskEnv(getattr(tasks, task), **options)
    env.reset(seed=seed)
    return env


def lift(env, height):
    env.state.segments["position"][:, 2] += height
    env.state.engine.reset(env.state)


def command(env, target=0.0, strength=0.0):
    """The same command for every servo; `target` may be a pair, one for each axis."""
    joint = np.column_stack([np.broadcast_to(target, 2), [strength] * 2])
    return np.tile(joint.ravel(), len(env.task.phenotype) - 1).astype(np.float32)


def hold(env, cycles, target=0.0, strength=0.0):
    action = command(env, target, strength)
    for _ in range(cycles):
        result = env.step(action)
    return result


def gait(env, cycles, seed=0, size=0.6):
    phases = np.random.default_rng(seed).uniform(0, 2 * np.pi, env.action_space.shape)
    return (size * np.sin(phases + 0.07 * np.arange(cycles)[:, None])).astype(np.float32)


def corners(env):
    segments = env.state.segments
    signs = np.array(list(itertools.product((-1, 1), repeat=3)))
    offsets = np.einsum("sij,skj->ski", segments["rotation"], signs * segments["half"][:, None])
    return (segments["position"][:, None] + offsets).reshape(-1, 3)
