"""MuJoCo's bare stepping of a creature: no senses, programs, measures or choice of terrain.

It begins each cycle from the pose, motor settings and blocks of a recorded episode, so that the
engine meets the same problems.
"""

from typing import Any, NamedTuple

import numpy as np

from exapt_envs.compiled import entry
from exapt_envs.compiled.foreign import call, function_address, pointer
from exapt_envs.creature.mujoco_engine import library
from exapt_envs.creature.mujoco_step import SERVO_IMPEDANCE
from exapt_envs.spaces import Floats


class Inputs(NamedTuple):
    """What the model is told in one cycle; or in each, with a leading axis."""

    pose: Floats
    speeds: Floats
    torques: Floats
    places: Floats
    affinities: Floats
    blocks: Floats


def _inputs(state: Any) -> Inputs:
    model = state.engine.model
    affinities = model.geom_conaffinity[len(state.blocks) :]
    told = model.dof_frictionloss, model.geom_pos.ravel(), affinities, model.body_geomnum
    return Inputs(state.engine.data.qpos, state.engine.data.qvel, *told)


class Replay:
    def __init__(self, task: Any, actions: Floats) -> None:
        self.task, self.state = task, task.new_state()
        state, cycles = self.state, []
        task.reset(state, 0)
        observation = task.observe(state)
        for action in actions:
            motion = [array.copy() for array in _inputs(state)[:2]]
            task.advance(state, action, observation)
            servos = (state.segments[name][1:].flatten() for name in ("target", "gain"))
            cycles.append([*servos, *motion, *(array.copy() for array in _inputs(state)[2:])])
        self._targets, self._gains, *inputs = map(np.array, zip(*cycles, strict=True))
        self._recorded = Inputs(*inputs)
        self._types = state.engine.model.geom_contype.copy()
        self._halves = tuple(function_address(library(), f"mj_step{half}") for half in (1, 2))
        end = state.engine.data.qpos.copy()
        self.play()
        if not np.allclose(state.engine.data.qpos, end, atol=0.05):
            raise RuntimeError("the replay left the recorded path")

    def play(self) -> None:
        state = self.state
        self.task.reset(state, 0)
        state.engine.model.geom_contype[:] = self._types
        servos = self._targets, self._gains, state.engine.data.qpos[7:]
        _replay(state.link, self._halves, _inputs(state), self._recorded, *servos)


@entry
def _replay(
    links: Floats,
    halves: tuple[int, int],
    live: Inputs,
    recorded: Inputs,
    targets: Floats,
    gains: Floats,
    angles: Floats,
) -> None:
    link = links[0]
    per_step = 1 / (SERVO_IMPEDANCE * link.time_step)
    for cycle in range(len(targets)):
        live.blocks[0] = recorded.blocks[cycle, 0]
        for index in range(3 * live.blocks[0]):
            live.places[index] = recorded.places[cycle, index]
        for index in range(len(live.pose)):
            live.pose[index] = recorded.pose[cycle, index]
        for index in range(len(live.torques)):
            live.speeds[index] = recorded.speeds[cycle, index]
            live.torques[index] = recorded.torques[cycle, index]
        for index in range(len(live.affinities)):
            live.affinities[index] = recorded.affinities[cycle, index]
        for _ in range(link.substeps):
            call(halves[0], (link.model, link.data))
            wanted = pointer(pointer(link.efc_aref, np.int64)[0], np.float64)
            for index in range(len(angles)):
                error = targets[cycle, index] - angles[index]
                wanted[index] += gains[cycle, index] * error * per_step
            call(halves[1], (link.model, link.data))
