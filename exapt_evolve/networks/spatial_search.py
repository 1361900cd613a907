"""The search of Jones et al. (2008), whose mutations adapt their own size."""

from typing import Any

import numpy as np
from pydantic import Field

from exapt_envs.spaces import Floats
from exapt_evolve.methods.ga import GASettings, GeneticAlgorithm
from exapt_evolve.methods.protocol import Setup
from exapt_evolve.networks.spatial import (
    KICKED,
    MAX_INTERNEURONS,
    PORTS,
    SIGMA,
    VALUE,
    SpatialCTRNN,
    layout,
)
from exapt_evolve.networks.vectors import VectorEncoding

FIRST_SIGMA = 0.2  # as a share of the gene's range


class SpatialEncoding(VectorEncoding):
    def __init__(self, interneurons: int = 6, mutation: float = 0.02, swap: float = 0.2) -> None:
        self.interneurons, self.mutation, self.swap = interneurons, mutation, swap
        groups, self._low, self._high, self._is_bit = layout(interneurons)
        self._span = np.where(self._is_bit, 0, self._high - self._low)
        self._sizes = [group.stop - group.start for group in groups.values()]
        dimension = np.repeat(self._sizes, self._sizes)
        self._shared_rate = 1 / np.sqrt(2 * dimension)
        self._own_rate = 1 / np.sqrt(2 * np.sqrt(dimension))

    def network(self, genes: Any) -> SpatialCTRNN:
        return SpatialCTRNN(genes, self.interneurons)

    def random_genes(self, count: int, generator: np.random.Generator) -> Floats:
        values = generator.uniform(self._low, self._high, (count, len(self._low)))
        sigmas = np.broadcast_to(FIRST_SIGMA * self._span, values.shape)
        return np.stack([np.where(self._is_bit, values.round(), values), sigmas], axis=1)

    def mutate(self, genes: Floats, generator: np.random.Generator) -> None:
        """Equations 10 to 12: a gene that mutates first adapts its sigma, and then uses it."""
        values, sigmas = genes[:, VALUE], genes[:, SIGMA]
        hit = generator.random(values.shape) < self.mutation
        shared = generator.standard_normal((len(genes), len(self._sizes))).repeat(self._sizes, 1)
        own, stride = generator.standard_normal((2, *values.shape))
        sigmas = sigmas * np.exp(self._shared_rate * shared + self._own_rate * own)
        sigmas = np.minimum(sigmas, self._span)
        moved = np.clip(values + sigmas * stride, self._low, self._high)
        changed = np.stack([np.where(self._is_bit, 1 - values, moved), sigmas], axis=1)
        np.copyto(genes, changed, where=hit[:, None])

    def fits(self, agent: Any) -> bool:
        return isinstance(agent, SpatialCTRNN) and agent.interneurons == self.interneurons


class SpatialSettings(GASettings):
    """The defaults are the paper's."""

    crossover: float = Field(1.0, ge=0, le=1)
    twins: bool = True
    elites: int = Field(6, ge=1)
    upset: float = Field(0.1, ge=0, le=1)
    interneurons: int = Field(6, ge=KICKED, le=MAX_INTERNEURONS)  # in each block
    mutation: float = Field(0.02, ge=0, le=1)  # the chance for each gene
    swap: float = Field(0.2, ge=0, le=1)  # the chance that a crossover swaps each gene


class SpatialGA(GeneticAlgorithm):
    """The method `spatial-ctrnn`."""

    def __init__(self, setup: Setup, **values: Any) -> None:
        settings = SpatialSettings.parse(values)
        if (
            setup.task is None
            or setup.task.world != "eel"
            or setup.action_space != PORTS.action_space
        ):
            raise ValueError("spatial-ctrnn grows inside an eel; on other tasks use 'ctrnn'")
        encoding = SpatialEncoding(settings.interneurons, settings.mutation, settings.swap)
        super().__init__(encoding, settings, setup.population or 100, setup.seed)
