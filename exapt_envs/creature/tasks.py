"""The six creature tasks."""

from typing import Any

from pydantic import Field

from exapt_envs.creature.state import GRAVITY, Physics
from exapt_envs.creature.task import CreatureTask, Horizon, Weights
from exapt_envs.creature.terrain import block_capacity

_OPEN_WATER = 4.0  # body sizes between a swimmer and the sea floor


class FlatTerrain(CreatureTask):
    """Travel as far as possible over flat ground, in any direction.

    Actions: a target angle and a strength for each axis of each joint, in [-1, 1].
    Observations: the creature's progress, motion and surroundings; then each segment's contact,
        inclines, joint angles and joint speeds. `layout` gives the places.
    Reward: the gain in the record distance, in body lengths, from where the creature settled.
    Ending: at the horizon; or at an explosion, which forfeits everything.
    """


class Jump(CreatureTask):
    """Jump as high as possible.

    Actions: as FlatTerrain.
    Observations: as FlatTerrain.
    Reward: the gain in the record rise of the centre of mass from an earlier low, in body lengths.
    Ending: at the horizon; or at an explosion, which forfeits everything.
    """

    horizon: Horizon = 1000
    weights: Weights = {"max_height": 1.0}  # noqa: RUF012


class RoughTerrain(CreatureTask):
    """Travel over a shallow bowl of uneven blocks, which are scaled to the creature.

    Actions: as FlatTerrain.
    Observations: as FlatTerrain.
    Reward: the gain in the record distance, in body lengths, from where the creature settled.
    Ending: at the horizon; or at an explosion, which forfeits everything.
    """

    seeded = True

    bumpiness: float = Field(0.3, ge=0, le=2)  # the tallest bump, in body sizes
    steepness: float = Field(1.0, ge=0, le=20)  # of the bowl

    def set_scenery(self, world: Any) -> int:
        world["rough"], world["bumpiness"], world["steepness"] = (
            True,
            self.bumpiness,
            self.steepness,
        )
        return block_capacity(self.phenotype)


class SphereCatch(CreatureTask):
    """Keep off the ground as many as possible of the spheres that fall, one a second.

    Actions: as FlatTerrain.
    Observations: as FlatTerrain.
    Reward: 0.01 for each sphere that is off the ground, in each cycle after settling.
    Ending: at the horizon; or at an explosion, which forfeits everything.
    """

    seeded = True
    drops_spheres = True
    reward_scale = 0.01

    horizon: Horizon = 2000
    weights: Weights = {"spheres": 1.0}  # noqa: RUF012


class SphereTransport(CreatureTask):
    """Catch a falling sphere, and carry it as far as possible.

    Actions: as FlatTerrain.
    Observations: as FlatTerrain.
    Reward: the change in the best sphere's distance from the origin less its distance from the
        creature. Dropping a sphere takes back what it earned.
    Ending: at the horizon; or at an explosion, which forfeits everything.
    """

    seeded = True
    drops_spheres = True

    horizon: Horizon = 2000
    weights: Weights = {"transport": 1.0}  # noqa: RUF012


class Water(CreatureTask):
    """Swim as far as possible, in any level direction.

    Actions: as FlatTerrain.
    Observations: as FlatTerrain.
    Reward: the gain in the record distance, in body lengths, from where the creature settled.
    Ending: at the horizon; or at an explosion, which forfeits everything.
    """

    buoyancy: float = Field(1.0, ge=0, le=1)  # the share of its weight that the water bears

    def physics(self) -> Physics:
        gravity = GRAVITY * (1 - self.buoyancy)
        return (
            super().physics()._replace(substeps=self.substeps(0.001), gravity=gravity, water=True)
        )

    def set_scenery(self, world: Any) -> int:
        world["clearance"] = _OPEN_WATER * self.phenotype.size
        return 0
