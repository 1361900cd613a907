"""A creature as a pybullet multibody.

A universal joint is two hinges with a light, shapeless link between them. So segment `s` is
link `2 s - 1` (the base is -1), and the link before it sits at its anchor.
"""

import numpy as np
from scipy.spatial.transform import Rotation

from exapt_envs.creature.body import JOINT_RANGE, Body
from exapt_envs.creature.bullet_client import Client, pybullet
from exapt_envs.creature.state import FRICTION, KILOGRAMS, METRES, Arrays, Physics, joint_frames

UNTURNED = (0.0, 0.0, 0.0, 1.0)

_LIGHT = 1e-3  # the link between two hinges, as a share of its segment
_UNLIMITED = 1e12


def link_of(segment: int) -> int:
    return 2 * segment - 1


def add_creature(client: Client, body: Body, physics: Physics, state: Arrays) -> int:
    """Create the multibody, at rest where `state` has its root, and give its id."""
    frames = joint_frames(body, state)
    # A link's frame is at its joint, and the base's at its centre.
    centres = -frames.anchors
    centres[0] = 0
    joints = frames.centres - np.einsum("sij,sj->si", frames.rotations, centres)
    joints += centres[body.parents]
    turns = Rotation.from_matrix(frames.rotations).as_quat().tolist()
    sizes, masses = METRES * body.sizes, KILOGRAMS * body.masses
    shapes = [
        client.createCollisionShape(
            pybullet.GEOM_BOX, halfExtents=size / 2, collisionFramePosition=centre
        )
        for size, centre in zip(sizes, centres, strict=True)
    ]
    links = []
    for index in range(1, len(body)):
        parent, second_axis = body.parents[index], (0, state.segments["handedness"][index], 0)
        origin, mass = (0, 0, 0), masses[index]
        links += [
            (_LIGHT * mass, -1, joints[index], turns[index], origin, 2 * parent, (1, 0, 0)),
            (mass, shapes[index], origin, UNTURNED, centres[index], 2 * index - 1, second_axis),
        ]
    names = "Masses", "CollisionShapeIndices", "Positions", "Orientations"
    columns = (*names, "InertialFramePositions", "ParentIndices", "JointAxis")
    creature: int = client.createMultiBody(
        masses[0],
        shapes[0],
        basePosition=METRES * state.segments["position"][0],
        baseOrientation=turns[0],
        linkVisualShapeIndices=[-1] * len(links),
        linkInertialFrameOrientations=[UNTURNED] * len(links),
        linkJointTypes=[pybullet.JOINT_REVOLUTE] * len(links),
        flags=0 if physics.interpenetration else pybullet.URDF_USE_SELF_COLLISION,
        **{f"link{name}": [link[at] for link in links] for at, name in enumerate(columns)},
    )
    _set_dynamics(client, creature, body)
    return creature


def free_of_drag(client: Client, thing: int) -> None:
    """Undo pybullet's default damping and speed limit."""
    client.changeDynamics(thing, -1, linearDamping=0, angularDamping=0, maxJointVelocity=_UNLIMITED)


def _set_dynamics(client: Client, creature: int, body: Body) -> None:
    squares = (METRES * body.sizes) ** 2
    inertias = (squares.sum(1, keepdims=True) - squares) * KILOGRAMS * body.masses[:, None] / 12
    free_of_drag(client, creature)
    for index, inertia in enumerate(inertias):
        link = link_of(index)
        client.changeDynamics(
            creature, link, lateralFriction=FRICTION, localInertiaDiagonal=inertia
        )
        if index == 0:
            continue
        client.changeDynamics(creature, link - 1, localInertiaDiagonal=_LIGHT * inertia)
        client.setCollisionFilterPair(creature, creature, link, link_of(body.parents[index]), 0)
        client.enableJointForceTorqueSensor(creature, link - 1)
        for hinge in (link - 1, link):
            limits = {"jointLowerLimit": -JOINT_RANGE, "jointUpperLimit": JOINT_RANGE}
            client.changeDynamics(creature, hinge, jointLimitForce=_UNLIMITED, **limits)
