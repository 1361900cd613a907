"""neat-python's genomes as plain genes, and three small changes to how it breeds them."""

from collections.abc import Iterable
from types import SimpleNamespace
from typing import Any

import neat
from neat.genes import DefaultConnectionGene, DefaultNodeGene

from exapt_evolve.neat.network import Link, Node


class Genome(neat.DefaultGenome):
    def configure_crossover(self, genome1: Any, genome2: Any, config: Any) -> None:
        # A child's links are one parent's, so the search for cycles, which takes most of a
        # generation's time, can never find one.
        super().configure_crossover(genome1, genome2, SimpleNamespace(feed_forward=False))


class Reproduction(neat.DefaultReproduction):
    @staticmethod
    def compute_spawn(
        adjusted_fitness: list[float],
        previous_sizes: list[int],
        pop_size: int,
        min_species_size: int,
    ) -> list[int]:
        """neat-python takes at most one spare child from each species, and raises if any remain."""
        sizes: list[int] = neat.DefaultReproduction.compute_spawn(
            adjusted_fitness, previous_sizes, pop_size, min_species_size
        )
        while max(sizes) > min_species_size and sum(sizes) - pop_size > sum(
            size > min_species_size for size in sizes
        ):
            sizes[sizes.index(max(sizes))] -= 1
        return sizes


class Stagnation(neat.DefaultStagnation):
    """Also ends the weakest species while there are more than `room`, where neat-python raises."""

    def __init__(self, config: Any, reporters: Any, room: int) -> None:
        super().__init__(config, reporters)
        self._room = room

    def update(self, species_set: Any, generation: int) -> list[tuple[int, Any, bool]]:
        verdicts = super().update(species_set, generation)  # the weakest first
        spared = [key for key, _, stagnant in verdicts if not stagnant][-self._room :]
        return [(key, species, key not in spared) for key, species, _ in verdicts]


def genes_of(genome: Any) -> tuple[list[Node], list[Link]]:
    nodes = [
        Node(n.key, n.bias, n.response, n.activation, n.aggregation, n.time_constant)
        for n in genome.nodes.values()
    ]
    links = [
        Link(source, target, c.weight, c.enabled, c.innovation)
        for (source, target), c in genome.connections.items()
    ]
    return nodes, links


def genome_from(key: int, nodes: Iterable[Node], links: Iterable[Link]) -> Genome:
    genome = Genome(key)
    for node in nodes:
        gene = genome.nodes[node.key] = DefaultNodeGene(node.key)
        vars(gene).update(node._asdict())
    for source, target, weight, enabled, innovation in links:
        link = DefaultConnectionGene((source, target), innovation)
        link.weight, link.enabled = weight, enabled
        genome.connections[link.key] = link
    return genome
