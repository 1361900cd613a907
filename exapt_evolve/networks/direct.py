"""The direct encoding: a gene for each weight, threshold and time constant, on any spaces."""

from functools import cached_property
from typing import Any, ClassVar, Self

import numpy as np
from gymnasium import spaces
from pydantic import Field

from exapt_envs.spaces import Floats
from exapt_evolve.methods.ga import GASettings, GeneticAlgorithm
from exapt_evolve.methods.protocol import Setup
from exapt_evolve.networks.ctrnn import CTRNN, Wiring
from exapt_evolve.networks.ports import Ports, checked, reading
from exapt_evolve.networks.vectors import VectorEncoding

# With these, standard normal genes make a network that is neither dead nor saturated.
WEIGHT_GAIN, THRESHOLD_GAIN = 2.0, 0.25
GENE_LIMIT = 1e6  # genes act as if clipped to this
MAX_HIDDEN, MAX_GENES = 1000, 2_000_000


def gene_count(ports: Ports, hidden: int) -> int:
    if not 0 <= hidden <= MAX_HIDDEN:
        raise ValueError(f"hidden must be from 0 to {MAX_HIDDEN}, not {hidden}")
    count = (ports.inputs + hidden + 2) * (hidden + ports.outputs)
    if count > MAX_GENES:
        raise ValueError(f"this network would have {count} genes, and the limit is {MAX_GENES}")
    return count


class DirectCTRNN(CTRNN):
    """The inputs and the hidden neurons feed every neuron, hidden or output.

    As a matrix, the genes have a column for each neuron, the hidden ones first. The rows are the
    weights from each input, those from each hidden neuron, the thresholds, and the time constants.
    """

    kind: ClassVar[str] = "direct-ctrnn"

    def __init__(self, ports: Ports, hidden: int, genes: Any) -> None:
        self.ports, self.hidden = ports, hidden
        self.genes = checked("the vector", genes, (gene_count(ports, hidden),))

    @cached_property
    def wiring(self) -> Wiring:
        inputs, hidden, neurons = self.ports.inputs, self.hidden, self.hidden + self.ports.outputs
        genes = self.genes.clip(-GENE_LIMIT, GENE_LIMIT).astype(np.float32)
        rows = genes.reshape(inputs + hidden + 2, neurons)
        return Wiring(
            senses=rows[:inputs] * (WEIGHT_GAIN / max(inputs, 1) ** 0.5),
            weights=rows[inputs:-2] * (WEIGHT_GAIN / max(hidden, 1) ** 0.5),
            threshold=rows[-2] * THRESHOLD_GAIN,
            time_constant=1 + rows[-1] ** 2,
            kick=np.zeros(neurons, np.float32),
            motors=np.arange(hidden, neurons, dtype=np.int64),
        )

    def to_data(self) -> dict[str, Any]:
        return {"ports": self.ports.to_data(), "hidden": self.hidden, "genes": self.genes.tolist()}

    @classmethod
    def from_data(cls, data: dict[str, Any]) -> Self:
        with reading("direct CTRNN"):
            return cls(Ports.from_data(data["ports"]), int(data["hidden"]), data["genes"])


class DirectEncoding(VectorEncoding):
    """`network(vector)` turns any `size` real numbers into a compiled network for these spaces."""

    def __init__(
        self,
        observation_space: spaces.Space[Any],
        action_space: spaces.Space[Any],
        hidden: int = 8,
        *,
        mutation: float = 0.1,
        sigma: float = 0.5,
        swap: float = 0.5,
    ) -> None:
        self.ports, self.hidden = Ports(observation_space, action_space), hidden
        self.size = gene_count(self.ports, hidden)
        self.mutation, self.sigma, self.swap = mutation, sigma, swap

    def network(self, genes: Any) -> DirectCTRNN:
        return DirectCTRNN(self.ports, self.hidden, genes)

    def random_genes(self, count: int, generator: np.random.Generator) -> Floats:
        return generator.standard_normal((count, self.size))

    def mutate(self, genes: Floats, generator: np.random.Generator) -> None:
        hit = np.flatnonzero(generator.random(genes.size, np.float32) < self.mutation)
        genes.flat[hit] += generator.normal(0, self.sigma, len(hit))

    def fits(self, agent: Any) -> bool:
        same_kind = isinstance(agent, DirectCTRNN) and agent.hidden == self.hidden
        return same_kind and self.ports.fit(agent.ports)


class DirectSettings(GASettings):
    tournament: int = Field(4, ge=1, le=10_000)
    hidden: int = Field(8, ge=0, le=MAX_HIDDEN)  # neurons, besides one for each output
    mutation: float = Field(0.1, ge=0, le=1)  # the chance for each gene
    sigma: float = Field(0.5, ge=0, le=1000)  # the size of a mutation
    swap: float = Field(0.5, ge=0, le=1)  # the chance that a crossover swaps each gene


class DirectGA(GeneticAlgorithm):
    """The method `ctrnn`."""

    def __init__(self, setup: Setup, **values: Any) -> None:
        settings = DirectSettings.parse(values)
        encoding = DirectEncoding(
            setup.observation_space,
            setup.action_space,
            **settings.model_dump(include={"hidden", "mutation", "sigma", "swap"}),
        )
        super().__init__(encoding, settings, setup.population or 100, setup.seed)
