"""Making, crossing and mutating genomes (Graham 2008, B.6 and B.7)."""

import math
import random
from collections.abc import Sequence
from typing import Any, TypeVar

from exapt_envs.compiled import entry
from exapt_envs.compiled.rng import Rng, uniform
from exapt_evolve.creatures.genes import (
    ANGLE,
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
from exapt_evolve.creatures.nodes import unpacked
from exapt_evolve.creatures.restructuring import copy_type, grow_stub, split_type
from exapt_evolve.creatures.settings import CreatureSettings
from exapt_evolve.programs.crossover import lockstep_crossover, uniform_crossover
from exapt_evolve.programs.growth import stepwise_tree
from exapt_evolve.programs.mutation import gradual_mutation, jiggle_real
from exapt_evolve.programs.tree import Palette, Tree

Genes = TypeVar("Genes", Shape, Branch, Oscillator)

_INITIAL_TREE_SIZE = 10
_BUSHINESS = (0.1, 0.9)  # the range of the chance that a random branch is enabled


class Variation:
    """The genetic operators, drawing on one generator."""

    def __init__(self, settings: CreatureSettings, rng: Rng) -> None:
        self._settings, self._rng = settings, rng
        self._dice = random.Random(_draw(rng))  # far quicker than `rng` from Python
        self._ranges = gene_ranges(settings.segment_types)

    def random_genome(self) -> Genome:
        bushiness, types = self._dice.uniform(*_BUSHINESS), self._settings.segment_types
        forms = tuple(self._random_form(bushiness) for _ in range(types))
        return self.random_brain(types)._replace(forms=forms)

    def random_brain(self, types: int) -> Genome:
        """A genome with no forms, for a given body."""
        controls = tuple(self._random_segment_control() for _ in range(types))
        return Genome((), controls, self._random_control(self._settings.creature_palette, ANGLE))

    def cross(self, first: Genome, second: Genome) -> Genome:
        """Each segment type's plain genes come from either parent, and its trees from both."""
        donors = [self._dice.choice((first, second)) for _ in first.controls]
        forms = tuple(donor.forms[kind] for kind, donor in enumerate(donors) if donor.forms)
        pool = [tree for control in second.controls for tree in control.trees]
        controls = tuple(
            Control(donor.controls[kind].oscillator, self._cross_trees(mine, theirs, pool))
            for kind, (donor, mine, theirs) in enumerate(
                zip(donors, first.controls, second.controls, strict=True)
            )
        )
        oscillator = self._dice.choice((first, second)).creature.oscillator
        trees = self._cross_trees(first.creature, second.creature, second.creature.trees)
        return Genome(forms, controls, Control(oscillator, trees))

    def mutate(self, genome: Genome) -> Genome:
        forms, controls = list(genome.forms), list(genome.controls)
        for kind in range(len(controls)):
            if forms:
                self._mutate_type(forms, controls, kind)
            else:
                controls[kind] = self._mutate_control(controls[kind])
        creature = self._mutate_control(genome.creature, self._settings.creature_palette)
        return Genome(tuple(forms), tuple(controls), creature)

    def _random_form(self, bushiness: float) -> Form:
        edges = {name: self._random_edge(name) for name in ("width", "height", "length")}
        branches = (
            self._on_surface(self._random(Branch, enabled=self._chance(bushiness)))
            for _ in range(BRANCHES)
        )
        return Form(self._random(Shape, **edges), tuple(branches))

    def _random_edge(self, name: str) -> float:
        """The larger of two draws that are uniform in the logarithm."""
        low, high = self._ranges[name]
        return float(low * math.pow(high / low, max(self._dice.random(), self._dice.random())))

    def _random(self, genes: type[Genes], **given: Any) -> Genes:
        return genes._make(
            given[name] if name in given else self._random_gene(name) for name in genes._fields
        )

    def _random_gene(self, name: str) -> Any:
        low, high = self._ranges[name]
        if isinstance(low, float):
            return self._dice.uniform(low, high)
        return type(low)(self._dice.randint(low, high))

    def _random_segment_control(self) -> Control:
        return self._random_control(self._settings.segment_palette, len(JOBS))

    def _random_control(self, palette: Palette, jobs: int) -> Control:
        trees = tuple(_random_tree(self._rng, palette).tobytes() for _ in range(jobs))
        return Control(self._random(Oscillator), trees)

    def _on_surface(self, branch: Branch) -> Branch:
        if branch.x or branch.y or branch.z:
            return branch
        move: dict[str, Any] = {self._dice.choice("xyz"): self._dice.choice((-1, 1))}
        return branch._replace(**move)

    def _cross_trees(
        self, first: Control, second: Control, pool: Sequence[PackedTree]
    ) -> tuple[PackedTree, ...]:
        children = []
        for tree, mate in zip(first.trees, second.trees, strict=True):
            if self._chance(self._settings.random_tree_crossover):
                mate = self._dice.choice(pool)
            lockstep = self._chance(self._settings.special_tree_crossover)
            if not (lockstep and tree == mate):
                tree = _cross_tree(self._rng, unpacked(tree), unpacked(mate), lockstep).tobytes()
            children.append(tree)
        return tuple(children)

    def _mutate_type(self, forms: list[Form], controls: list[Control], kind: int) -> None:
        rate = self._settings.body_mutation
        pair_rate = rate if len(forms) > 1 else 0.0
        if self._chance(pair_rate):
            copy_type(forms, controls, self._other_than(kind), kind)
        shape, branches = forms[kind]
        branches = tuple(self._on_surface(self._jiggled(branch, rate)) for branch in branches)
        forms[kind] = Form(self._jiggled(shape, rate), branches)
        controls[kind] = self._mutate_control(controls[kind])
        if self._chance(pair_rate):
            split_type(forms, controls, kind, self._other_than(kind))
        if self._chance(rate):
            forms[kind] = self._random_form(self._dice.uniform(*_BUSHINESS))
            controls[kind] = self._random_segment_control()
        if self._chance(pair_rate):
            grow_stub(forms, kind, self._dice.randrange(BRANCHES), self._other_than(kind))

    def _mutate_control(self, control: Control, palette: Palette | None = None) -> Control:
        rate, palette = self._settings.control_mutation, palette or self._settings.segment_palette
        trees = tuple(
            _mutate_tree(self._rng, unpacked(tree), palette, rate).tobytes()
            for tree in control.trees
        )
        return Control(self._jiggled(control.oscillator, rate), trees)

    def _jiggled(self, genes: Genes, rate: float) -> Genes:
        """`genes`, with each one changed a little with probability `rate`."""
        draw = self._dice.random
        changes = {n: self._jiggle(n, getattr(genes, n)) for n in genes._fields if draw() < rate}
        return genes._replace(**changes) if changes else genes

    def _jiggle(self, name: str, value: Any) -> Any:
        low, high = self._ranges[name]
        if isinstance(low, float):
            return _jiggle_real(self._rng, float(value), low, high)
        neighbours = [near for near in (value - 1, value + 1) if low <= near <= high]
        return type(low)(self._dice.choice(neighbours or [value]))

    def _other_than(self, kind: int) -> int:
        types = self._settings.segment_types
        return (kind + self._dice.randrange(1, types)) % types

    def _chance(self, probability: float) -> bool:
        return self._dice.random() < probability


@entry
def _draw(rng: Rng) -> float:
    return uniform(rng)


@entry
def _jiggle_real(rng: Rng, value: float, low: float, high: float) -> float:
    return jiggle_real(rng, value, low, high)


@entry
def _random_tree(rng: Rng, palette: Palette) -> Tree:
    return stepwise_tree(rng, palette, _INITIAL_TREE_SIZE)


@entry
def _cross_tree(rng: Rng, first: Tree, second: Tree, lockstep: bool) -> Tree:
    if lockstep:
        return lockstep_crossover(rng, first, second, MAX_TREE_SIZE)
    return uniform_crossover(rng, first, second, MAX_TREE_SIZE)


@entry
def _mutate_tree(rng: Rng, tree: Tree, palette: Palette, rate: float) -> Tree:
    return gradual_mutation(rng, tree, palette, MAX_TREE_SIZE, rate)
