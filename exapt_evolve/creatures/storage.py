"""A genome as JSON values, with its trees as text."""

import functools
from typing import Any

from pydantic import Field

from exapt_envs.creature.body import MAX_SEGMENTS
from exapt_envs.settings import Settings
from exapt_evolve.creatures.genes import (
    BRANCHES,
    JOBS,
    MAX_TREE_SIZE,
    Branch,
    Control,
    Form,
    Genome,
    Oscillator,
    PackedTree,
    Shape,
    gene_ranges,
)
from exapt_evolve.creatures.nodes import CREATURE_NODES, SEGMENT_NODES, unpacked
from exapt_evolve.programs.primitives import PrimitiveSet
from exapt_evolve.programs.text import parse, to_text
from exapt_evolve.programs.tree import NODE


def genome_to_data(genome: Genome) -> dict[str, Any]:
    return {
        "forms": [
            {"shape": shape._asdict(), "branches": [branch._asdict() for branch in branches]}
            for shape, branches in genome.forms
        ],
        "controls": [_control_to_data(control) for control in genome.controls],
        "creature": _control_to_data(genome.creature),
    }


def _control_to_data(control: Control) -> dict[str, Any]:
    trees = zip(JOBS, map(_text, control.trees), strict=False)
    return {"oscillator": control.oscillator._asdict(), **dict(trees)}


class _CreatureControlData(Settings):
    oscillator: Oscillator
    output: str
    state: str


class _ControlData(_CreatureControlData):
    angle: str
    torque: str


class _FormData(Settings):
    shape: Shape
    branches: tuple[Branch, ...] = Field(min_length=BRANCHES, max_length=BRANCHES)


class GenomeData(Settings):
    """The layout of a stored genome."""

    forms: list[_FormData] = Field([], max_length=MAX_SEGMENTS)
    controls: list[_ControlData] = Field(min_length=1, max_length=MAX_SEGMENTS)
    creature: _CreatureControlData

    def checked(self) -> Genome:
        """The genome, or a `ValueError` that names the gene at fault."""
        if len(self.forms) not in (0, len(self.controls)):
            raise ValueError("genome: each segment type needs one form and one control")
        return Genome(
            tuple(self._form(f"forms.{kind}", form) for kind, form in enumerate(self.forms)),
            tuple(
                self._control(f"controls.{kind}", control, SEGMENT_NODES)
                for kind, control in enumerate(self.controls)
            ),
            self._control("creature", self.creature, CREATURE_NODES),
        )

    def _form(self, place: str, form: _FormData) -> Form:
        self._check_ranges(f"{place}.shape", form.shape)
        for index, branch in enumerate(form.branches):
            self._check_ranges(f"{place}.branches.{index}", branch)
            if not (branch.x or branch.y or branch.z):
                raise ValueError(f"genome.{place}.branches.{index}: x, y and z cannot all be 0")
        return Form(form.shape, form.branches)

    def _control(self, place: str, control: _CreatureControlData, nodes: PrimitiveSet) -> Control:
        self._check_ranges(f"{place}.oscillator", control.oscillator)
        trees = []
        for job in (job for job in JOBS if hasattr(control, job)):
            try:
                trees.append(_tree(getattr(control, job), nodes))
            except ValueError as error:
                raise ValueError(f"genome.{place}.{job}: {error}") from None
        return Control(control.oscillator, tuple(trees))

    def _check_ranges(self, place: str, genes: Shape | Branch | Oscillator) -> None:
        ranges = gene_ranges(len(self.controls))
        for name, value in genes._asdict().items():
            low, high = ranges[name]
            if not low <= value <= high:
                raise ValueError(
                    f"genome.{place}.{name}: this must be from {low:g} to {high:g}, not {value!r}"
                )


# A population's genomes have most of their trees in common.
@functools.lru_cache(maxsize=8192)
def _text(tree: PackedTree) -> str:
    return to_text(unpacked(tree), SEGMENT_NODES)


@functools.lru_cache(maxsize=8192)
def _tree(text: str, nodes: PrimitiveSet) -> PackedTree:
    tree = parse(text, nodes).tobytes()
    if len(tree) > MAX_TREE_SIZE * NODE.itemsize:
        raise ValueError(f"a creature's tree can have at most {MAX_TREE_SIZE:,} nodes")
    return tree
