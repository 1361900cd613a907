"""Holding a creature to the conservation laws, on MuJoCo.

A step in joint coordinates conserves neither momentum, spin nor energy, and evolution finds bodies
that fly on the error. So all three are tallied here from the forces. Before each step, the joints
are slowed if they hold energy that nothing paid for, and the whole creature is given the small
rigid motion that restores its momentum and its spin about the centre of mass.
"""

import math
from typing import Any

from exapt_envs.compiled import kernel
from exapt_envs.compiled.foreign import call
from exapt_envs.compiled.vectors import (
    Matrix,
    Vector,
    add_at,
    cross,
    dot,
    minus,
    plus,
    times,
    transform,
    transform_inverse,
    transform_transposed,
    vector_at,
)
from exapt_envs.creature.mujoco_link import ROOT, SLIDES, doubles

_INERTIA = 10  # the length of a body's entry in `crb`


@kernel
def tally_step(link: Any, seconds: float) -> None:
    """Take in a solved step's impulses and work. Forces between segments cancel at the root."""
    rising = link.momentum[2]
    for address in link.qfrc_constraint, link.qfrc_passive:
        force, torque = _about_centre(link, doubles(address))
        add_at(link.momentum, 0, times(force, seconds))
        add_at(link.spin, 0, times(torque, seconds))
        for at in range(link.creature_freedoms):
            midway = doubles(link.qvel)[at] + doubles(link.qacc)[at] * seconds / 2
            link.energy += doubles(address)[at] * midway * seconds
    link.momentum[2] -= link.mass * link.gravity * seconds
    link.energy -= link.gravity * seconds * (rising + link.momentum[2]) / 2


@kernel
def conserve(link: Any) -> None:
    """Correct the velocities, once MuJoCo has worked out the new pose."""
    speeds, momenta = doubles(link.qvel), doubles(link.qfrc_inverse)  # spare in forward dynamics
    call(link.mj_mulM, (link.model, link.data, link.qfrc_inverse, link.qvel))
    momentum, spin = _about_centre(link, momenta)
    slide, turn, rigid_energy = _rigid_motion(link, momentum, spin)
    true_slide, true_turn, true_rigid_energy = _rigid_motion(
        link, vector_at(link.momentum, 0), vector_at(link.spin, 0)
    )
    flexing = -rigid_energy
    for at in range(link.creature_freedoms):
        flexing += speeds[at] * momenta[at] / 2
    affordable = max(link.energy - true_rigid_energy, 0.0)
    share = math.sqrt(affordable / flexing) if flexing > affordable else 1.0
    link.energy = true_rigid_energy + share**2 * flexing
    for at in range(link.creature_freedoms):
        speeds[at] *= share
    slide, turn = minus(true_slide, times(slide, share)), minus(true_turn, times(turn, share))
    add_at(speeds, 0, plus(slide, cross(turn, _root_offset(link))))
    add_at(speeds, SLIDES, transform_transposed(_root_rotation(link), turn))


@kernel
def _rigid_motion(link: Any, momentum: Vector, spin: Vector) -> tuple[Vector, Vector, float]:
    """The velocity, rate of turning and energy of the creature, were its joints locked."""
    xx, yy, zz = vector_at(doubles(link.crb), _INERTIA * ROOT)
    xy, xz, yz = vector_at(doubles(link.crb), _INERTIA * ROOT + 3)
    slide = times(momentum, 1 / link.mass)
    turn = transform_inverse(((xx, xy, xz), (xy, yy, yz), (xz, yz, zz)), spin)
    return slide, turn, (dot(slide, momentum) + dot(turn, spin)) / 2


@kernel
def _about_centre(link: Any, at_root: Any) -> tuple[Vector, Vector]:
    """A force or momentum on the root's free joint, in world axes about the centre of mass."""
    linear = vector_at(at_root, 0)
    angular = transform(_root_rotation(link), vector_at(at_root, SLIDES))
    return linear, plus(angular, cross(_root_offset(link), linear))


@kernel
def _root_offset(link: Any) -> Vector:
    """From the creature's centre of mass to the root."""
    centre = vector_at(doubles(link.subtree_com), 3 * ROOT)
    return minus(vector_at(doubles(link.xpos), 3 * ROOT), centre)


@kernel
def _root_rotation(link: Any) -> Matrix:
    values, start = doubles(link.xmat), 9 * ROOT
    return vector_at(values, start), vector_at(values, start + 3), vector_at(values, start + 6)
