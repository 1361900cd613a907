"""A creature as an agent: a brain that brings its own body."""

from collections.abc import Callable, Hashable, Iterator
from dataclasses import fields
from functools import cached_property
from typing import Any, Self

import numpy as np
from gymnasium import spaces

from exapt_envs.creature.body import Body
from exapt_envs.creature.layout import action_size, observation_size
from exapt_envs.settings import Settings
from exapt_evolve.agents import CompiledAgent
from exapt_evolve.creatures.brain import Brain, new_brain, think
from exapt_evolve.creatures.genes import Genome
from exapt_evolve.creatures.growth import grow
from exapt_evolve.creatures.storage import GenomeData, genome_to_data
from exapt_evolve.creatures.wiring import Wiring, wire


class Creature(CompiledAgent):
    """A genome and its body, in which segment `i` is of the type `kinds[i]`."""

    kind = "creature"

    def __init__(self, genome: Genome, body: Body, kinds: tuple[int, ...]) -> None:
        self.genome, self.body, self.kinds = genome, body, kinds
        self.task_options = {"body": body}

    @classmethod
    def grown(cls, genome: Genome, max_segments: int = 40, max_depth: int = 12) -> Self:
        return cls(genome, *grow(genome.forms, max_segments, max_depth))

    @cached_property
    def wiring(self) -> Wiring:
        return wire(self.genome, self.body, self.kinds)

    @property
    def behaviour_key(self) -> Hashable:
        """Blind to colours, unexpressed genes, and code that no joint depends on."""
        return self.body.key, self.wiring

    def parts(self) -> Iterator[tuple[str, Self]]:
        """The creature without each limb in turn: a segment, and all that hangs from it."""
        parents = self.body.parents
        for first in range(1, len(parents)):
            later = range(first + 1, len(parents))
            end = next((index for index in later if parents[index] < first), len(parents))
            label = f"segment {first}" if end == first + 1 else f"segments {first} to {end - 1}"
            kept = np.r_[:first, end : len(parents)]
            columns = {field.name: getattr(self.body, field.name)[kept] for field in fields(Body)}
            columns["parents"][columns["parents"] >= end] -= end - first
            kinds = self.kinds[:first] + self.kinds[end:]
            yield label, type(self)(self.genome, Body(**columns), kinds)

    @property
    def controller(self) -> Callable[..., None]:
        return think

    @cached_property
    def action_space(self) -> spaces.Box:
        return spaces.Box(-1, 1, (action_size(len(self.body)),), np.float32)

    @property
    def observation_size(self) -> int:
        return observation_size(len(self.body))

    def new_brain(self) -> Brain:
        return new_brain(self.wiring)

    def to_data(self) -> dict[str, Any]:
        genome = genome_to_data(self.genome)
        return {"body": self.body.to_data(), "kinds": list(self.kinds), "genome": genome}

    @classmethod
    def from_data(cls, data: dict[str, Any]) -> Self:
        stored = _CreatureData.parse(data)
        genome, body = stored.genome.checked(), Body.from_data(stored.body)
        types = range(len(genome.controls))
        if len(stored.kinds) != len(body) or not all(kind in types for kind in stored.kinds):
            raise ValueError(
                f"kinds: each of the {len(body)} segments needs a type from 0 to {types[-1]}"
            )
        return cls(genome, body, stored.kinds)

    def __repr__(self) -> str:
        return f"<creature of {len(self.body)} segments>"


class _CreatureData(Settings):
    body: dict[str, Any]
    kinds: tuple[int, ...]
    genome: GenomeData
