"""The settings of `creature-ga` (Graham 2008, B.5). The defaults are those of table B.2."""

from functools import cached_property
from typing import Literal

from pydantic import Field, ValidationInfo, field_validator

from exapt_envs.creature.body import MAX_SEGMENTS
from exapt_evolve.creatures.nodes import CREATURE_NODES, SEGMENT_NODES
from exapt_evolve.methods.ga import GASettings
from exapt_evolve.programs.tree import Palette

_ALL_NODES = {"creature_nodes": CREATURE_NODES, "segment_nodes": SEGMENT_NODES}


class CreatureSettings(GASettings):
    tournament: int = Field(5, ge=1, le=10_000)
    elite: Literal["newest", "oldest"] = "oldest"
    average_elite: bool = True

    # How often a tree is crossed with any of the other parent's, rather than its counterpart.
    random_tree_crossover: float = Field(0.05, ge=0, le=1)
    special_tree_crossover: float = Field(0.5, ge=0, le=1)  # how often trees cross in lockstep
    control_mutation: float = Field(0.0001, ge=0, le=1)  # for each node and oscillator gene
    body_mutation: float = Field(0.001, ge=0, le=1)  # for each gene and segment operator

    segment_types: int = Field(10, ge=1, le=MAX_SEGMENTS)
    max_segments: int = Field(40, ge=1, le=MAX_SEGMENTS)
    max_depth: int = Field(12, ge=1, le=MAX_SEGMENTS)  # segments on a path from the root

    # The node types that evolution may use, by name.
    creature_nodes: tuple[str, ...] = tuple(CREATURE_NODES.by_name)
    segment_nodes: tuple[str, ...] = tuple(SEGMENT_NODES.by_name)

    @field_validator(*_ALL_NODES)
    @classmethod
    def _check_nodes(cls, names: tuple[str, ...], info: ValidationInfo) -> tuple[str, ...]:
        return tuple(_ALL_NODES[str(info.field_name)].only(names).by_name)

    @cached_property
    def creature_palette(self) -> Palette:
        return CREATURE_NODES.only(self.creature_nodes).palette

    @cached_property
    def segment_palette(self) -> Palette:
        return SEGMENT_NODES.only(self.segment_nodes).palette
