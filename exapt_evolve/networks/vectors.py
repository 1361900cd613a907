"""Breeding agents whose genes are one array."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any

import numpy as np

from exapt_envs.compiled.rng import Rng
from exapt_envs.spaces import Floats
from exapt_evolve.methods.selection import COPY, CROSS, OPERATION, TWIN, Plan, check_plan


class VectorEncoding(ABC):
    """An `Encoding` whose agents have `genes`, an array with one gene to each column.

    A crossover swaps each gene with the chance `swap`, and its children are then mutated too.
    """

    swap: float

    @abstractmethod
    def random_genes(self, count: int, generator: np.random.Generator) -> Floats:
        """The genes of `count` agents, stacked."""

    @abstractmethod
    def mutate(self, genes: Floats, generator: np.random.Generator) -> None:
        """Change each of the stacked genomes, in place."""

    @abstractmethod
    def network(self, genes: Any) -> Any:
        """The agent with these genes."""

    @abstractmethod
    def fits(self, agent: Any) -> bool:
        """Whether `agent` is one of this encoding's."""

    def random(self, count: int, rng: Rng) -> list[Any]:
        return self.from_state(self.random_genes(count, _generator(rng)))

    def breed(self, population: Sequence[Any], plan: Plan, rng: Rng) -> list[Any]:
        check_plan(plan, len(population))
        generator, new = _generator(rng), plan[plan[:, OPERATION] != COPY].tolist()
        children = np.array([population[first].genes for _, first, _ in new])
        for child, (kind, _, second) in zip(children, new, strict=True):
            if kind == CROSS:
                swapped = generator.random(child.shape[-1]) < self.swap
            if kind in (CROSS, TWIN):
                child[:] = np.where(swapped, population[second].genes, child)
        if new:
            self.mutate(children, generator)
        born = map(self.network, children)
        return [population[p] if kind == COPY else next(born) for kind, p, _ in plan.tolist()]

    def gather(self, agents: Sequence[Any]) -> list[Any]:
        for agent in agents:
            if not self.fits(agent):
                raise ValueError(
                    f"this {type(agent).__name__} is of another kind or size than the networks "
                    f"of this {type(self).__name__}"
                )
        return list(agents)

    def to_state(self, population: Sequence[Any]) -> Floats:
        return np.array([agent.genes for agent in population])

    def from_state(self, state: Floats) -> list[Any]:
        return [self.network(genes) for genes in state]


def _generator(rng: Rng) -> np.random.Generator:
    """A NumPy generator drawn from `rng`, which moves on."""
    generator = np.random.default_rng(int(rng[0]))
    rng[0] = generator.integers(2**64, dtype=np.uint64)
    return generator
