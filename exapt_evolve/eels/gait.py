"""One episode of any agent in an eel, kept for study."""

from typing import Any, NamedTuple

import numpy as np

from exapt_envs.eel.anatomy import BLOCKS, CORNERS, FACES
from exapt_envs.eel.picture import vertices
from exapt_envs.env import TaskEnv
from exapt_envs.spaces import Floats
from exapt_envs.task import Task

SWING = 0.1  # the least change of activation that counts as a beat
SETTLING = 0.25  # the share of an episode in which a network may still be settling


class Gait(NamedTuple):
    actions: Floats  # (steps, blocks, faces)
    shapes: Floats  # (steps + 1, points, 3)

    @property
    def used(self) -> Floats:
        """Shape (faces,): whether the motor ever pulls, in any block."""
        return self.actions.max(axis=(0, 1)) > 0

    @property
    def oscillating(self) -> Floats:
        """Shape (blocks, faces): whether the motor beats at least twice, once settled."""
        pull = self.actions[int(SETTLING * len(self.actions)) :].clip(0, None)
        low, high = pull.min(axis=0), pull.max(axis=0)
        tense = pull > (low + high) / 2
        return ((tense[1:] & ~tense[:-1]).sum(axis=0) >= 2) & (high - low >= SWING)


def watch(task: Task, agent: Any, seed: int) -> Gait:
    env = TaskEnv(type(task), **task.given_options())
    getattr(agent, "reset", lambda: None)()
    observation, _ = env.reset(seed=seed)
    actions, shapes, over = [], [vertices(env.state[0])], False
    while not over:
        actions.append(np.array(getattr(agent, "act", agent)(observation)))
        observation, _, over, _, _ = env.step(actions[-1])
        shapes.append(vertices(env.state[0]))
    return Gait(np.reshape(actions, (-1, BLOCKS, CORNERS)), np.array(shapes))


def face_names(faces: Any) -> str:
    return "+".join(name for name, chosen in zip(FACES, faces, strict=True) if chosen) or "none"
