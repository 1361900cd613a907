"""The pybullet engine, which Python drives between the compiled halves of a cycle."""

import math
from typing import Any

import numpy as np

from exapt_envs.creature.body import Body
from exapt_envs.creature.bullet_client import Client, pybullet
from exapt_envs.creature.bullet_model import UNTURNED, add_creature, free_of_drag, link_of
from exapt_envs.creature.bullet_motion import drag, take_poses
from exapt_envs.creature.layout import AXES, CYCLE_SECONDS
from exapt_envs.creature.state import (
    ABSENT,
    ARRIVING,
    BLOCK_DEPTH,
    FRICTION,
    KILOGRAMS,
    LEAVING,
    METRES,
    PRESENT,
    SPHERE_DENSITY,
    SPHERE_RADIUS,
    Physics,
    State,
)
from exapt_envs.creature.terrain import BLOCK_WIDTH
from exapt_envs.spaces import Floats

_SPHERE_MASS = KILOGRAMS * SPHERE_DENSITY * 4 / 3 * math.pi * SPHERE_RADIUS**3
# With pybullet's defaults, a servo at full strength drives one segment deep into another.
_SOLVER = {"numSolverIterations": 150, "contactERP": 0.2}
# Where pybullet's tuples keep what we read.
_OTHER_BODY, _OWN_LINK, _GAP, _FORCE = 2, 3, 8, 9
_ANGLE, _REACTION, _MOTOR = 0, 2, 3
_POSITION, _TURN, _VELOCITY, _SPIN = 0, 1, 6, 7


class BulletEngine:
    def __init__(self, body: Body, physics: Physics, state: State) -> None:
        self._body, self._physics = body, physics
        self._time_step = CYCLE_SECONDS / physics.substeps
        self._hinges = list(range(AXES * (len(body) - 1)))
        self._links = [link_of(index) for index in range(len(body))]
        self.client = Client()

    def reset(self, state: State) -> None:
        client = self.client
        client.resetSimulation()  # anything less makes an episode depend on those before
        client.setPhysicsEngineParameter(
            fixedTimeStep=self._time_step, deterministicOverlappingPairs=1, **_SOLVER
        )
        client.setGravity(0, 0, -METRES * self._physics.gravity)
        self.creature = add_creature(client, self._body, self._physics, state)
        self._blocks: dict[tuple[int, int], int] = {}
        self._spheres: dict[int, int] = {}
        self._sphere_shape = client.createCollisionShape(
            pybullet.GEOM_SPHERE, radius=METRES * SPHERE_RADIUS
        )
        if len(state.blocks):
            width = BLOCK_WIDTH * self._body.size
            halves = [METRES * edge / 2 for edge in (width, width, BLOCK_DEPTH)]
            self._block_shape = client.createCollisionShape(pybullet.GEOM_BOX, halfExtents=halves)
        else:
            self._plane = self._add_ground(client.createCollisionShape(pybullet.GEOM_PLANE))

    def advance(self, state: State) -> None:
        if len(state.blocks):
            self._place_blocks(state)
        if len(state.spheres):
            self._place_spheres(state)
        if self._hinges:
            self._drive_servos(state.segments[1:])
        for _ in range(self._physics.substeps):
            if self._physics.water:
                self._apply_drag(state)
            self.client.stepSimulation()
        self._read(state)

    def __getstate__(self) -> None:
        raise TypeError("a pybullet episode cannot be copied exactly: use engine='mujoco'")

    def close(self) -> None:
        self.client.close()

    def _drive_servos(self, segments: Floats) -> None:
        self.client.setJointMotorControlArray(
            self.creature,
            self._hinges,
            pybullet.POSITION_CONTROL,
            targetPositions=segments["target"].ravel().tolist(),
            forces=segments["torque"].ravel().tolist(),
            positionGains=(self._time_step * segments["gain"]).ravel().tolist(),
            velocityGains=[1.0] * len(self._hinges),
        )

    def _add_ground(self, shape: int) -> int:
        ground: int = self.client.createMultiBody(0, shape, useMaximalCoordinates=True)
        self.client.changeDynamics(ground, -1, lateralFriction=FRICTION)
        return ground

    def _place_blocks(self, state: State) -> None:
        """Move spare blocks to where they are needed. The rest stay, and keep their contacts."""
        blocks = state.blocks[: state.world["block_count"][0]].tolist()
        needed = {(column, row): top for column, row, top in blocks}
        for (column, row), top in needed.items():
            if (column, row) in self._blocks:
                continue
            spare = next((cell for cell in self._blocks if cell not in needed), None)
            block = self._blocks.pop(spare) if spare else self._add_ground(self._block_shape)
            width = METRES * BLOCK_WIDTH * self._body.size
            place = width * column, width * row, METRES * (top - BLOCK_DEPTH / 2)
            self.client.resetBasePositionAndOrientation(block, place, UNTURNED)
            self._blocks[column, row] = block

    def _place_spheres(self, state: State) -> None:
        for index, status in enumerate(state.spheres["status"].tolist()):
            if status == ARRIVING:
                self._spheres[index] = self._add_sphere(state.spheres["position"][index])
                state.spheres["status"][index] = PRESENT
            elif status == LEAVING:
                self.client.removeBody(self._spheres.pop(index))
                state.spheres["status"][index] = ABSENT

    def _add_sphere(self, position: Floats) -> int:
        client = self.client
        sphere: int = client.createMultiBody(
            _SPHERE_MASS, self._sphere_shape, basePosition=METRES * position
        )
        free_of_drag(client, sphere)
        client.changeDynamics(sphere, -1, lateralFriction=FRICTION)
        client.setCollisionFilterPair(sphere, self._plane, -1, -1, 0)  # it vanishes there
        return sphere

    def _motions(self) -> Floats:
        """For each segment: its position, quaternion, velocity and spin, end to end."""
        client, creature = self.client, self.creature
        position, turn = client.getBasePositionAndOrientation(creature)
        velocity, spin = client.getBaseVelocity(creature)
        values = [*position, *turn, *velocity, *spin]
        if self._hinges:
            for link in client.getLinkStates(creature, self._links[1:], 1, 1):
                values += link[_POSITION] + link[_TURN] + link[_VELOCITY] + link[_SPIN]
        return np.array(values).reshape(len(self._links), -1)

    def _apply_drag(self, state: State) -> None:
        wrenches = drag(state.segments, self._motions()).tolist()
        client, creature, frame = self.client, self.creature, pybullet.LINK_FRAME
        for link, (force, torque) in zip(self._links, wrenches, strict=True):
            client.applyExternalForce(creature, link, force, (0, 0, 0), frame)
            client.applyExternalTorque(creature, link, torque, frame)

    def _read(self, state: State) -> None:
        client, segments = self.client, state.segments
        take_poses(segments, self._motions())
        if self._hinges:
            hinges = client.getJointStates(self.creature, self._hinges)
            segments["angle"][1:] = np.reshape([hinge[_ANGLE] for hinge in hinges], (-1, AXES))
            segments["load"][1:] = [_load(hinge) for hinge in hinges[::AXES]]
        touching = segments["touching"]
        touching[:] = False
        for point in client.getContactPoints(self.creature):
            if point[_OTHER_BODY] != self.creature and (point[_GAP] <= 0 or point[_FORCE] > 0):
                touching[(point[_OWN_LINK] + 1) // 2] = True
        for index, sphere in self._spheres.items():
            position = client.getBasePositionAndOrientation(sphere)[0]
            state.spheres["position"][index] = [value / METRES for value in position]


def _load(hinge: Any) -> float:
    """The torque through a joint's first hinge, whose reaction leaves out its own motor."""
    x, y, z = hinge[_REACTION][3:]
    return math.hypot(x + hinge[_MOTOR], y, z)
