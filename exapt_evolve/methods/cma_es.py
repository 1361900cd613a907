"""The method `cma-es`: the cmaes library, searching the genes of a direct CTRNN."""

import math
from collections.abc import Sequence
from typing import Any, Literal

import cmaes
import numpy as np
from pydantic import Field

from exapt_envs.settings import Settings
from exapt_envs.spaces import Floats
from exapt_evolve.evaluation import Results
from exapt_evolve.methods.protocol import Setup, check_told
from exapt_evolve.networks.direct import MAX_HIDDEN, DirectCTRNN, DirectEncoding

FULL_BY_DEFAULT, FULL_AT_MOST = 200, 1000  # genes; each generation costs the cube of their number
# The library holds a full covariance's products of two genes for every sample, in 16 bytes each.
MOST_PRODUCTS = 10**8
SMALLEST_POPULATION = 4


class CmaSettings(Settings):
    hidden: int = Field(8, ge=0, le=MAX_HIDDEN)  # neurons, besides one for each output
    sigma: float = Field(1.0, gt=0, le=1000)  # the first step size
    covariance: Literal["auto", "full", "diagonal"] = "auto"
    # "restart" begins again, with the first step size, at the sample that suits the new task best.
    at_switch: Literal["keep", "restart"] = "keep"


class _FullCma(cmaes.CMA):
    def _sample_solution(self) -> Floats:
        """The library's sample, without its product of two matrices for each."""
        axes, lengths = self._eigen_decomposition()
        step = np.multiply(axes, lengths, order="C").dot(self._rng.randn(self.dim))
        return np.asarray(self.mean + self._sigma * step)


class CmaEs:
    """Starts at zero, and restarts from its mean whenever the library says that it has stalled.

    After a switch the last samples are evaluated again, on the new task, before they are used.
    """

    def __init__(self, setup: Setup, **values: Any) -> None:
        settings = self.settings = CmaSettings.parse(values)
        self.encoding = DirectEncoding(setup.observation_space, setup.action_space, settings.hidden)
        genes = self.encoding.size
        if setup.population and setup.population < SMALLEST_POPULATION:
            raise ValueError(f"it needs a population of at least {SMALLEST_POPULATION}")
        full = _is_full(settings.covariance, genes, setup.population or 1)
        self._library_class = _FullCma if full else cmaes.SepCMA
        self._size, self._seed, self._generation = setup.population, setup.seed, 0
        self._start(np.zeros(genes))
        self._samples: list[DirectCTRNN] = []
        self._costs: Floats | None = None  # None until the samples have been judged
        self._asked = self._switched = False
        self._foreign = False  # whether the samples come from another distribution
        self._migrants: list[int] = []  # the places of those that came from another niche
        self.parents = np.full((self.optimiser.population_size, 2), -1, np.int64)

    def ask(self) -> list[DirectCTRNN]:
        if self._switched and self._costs is not None:
            self.parents[:, 0] = np.arange(len(self.parents))
            self._foreign |= self.settings.at_switch == "restart"
        elif self._costs is not None or not self._samples:
            self._update()
            self._sample()
        self._asked, self._switched, self._costs = True, False, None
        return self._samples

    def tell(self, results: Results) -> None:
        check_told(self._samples if self._asked else None, results)
        worst = np.finfo(float).max / 2
        self._costs = np.where(results.viable, -results.score, worst).clip(-worst, worst)
        self._asked = False

    def task_switched(self) -> None:
        self._switched = True

    def adopt(self, agents: Sequence[Any]) -> None:
        """These are the first generation, and the search goes on around the best of them."""
        chosen = [agents[index % len(agents)] for index in range(len(self.parents))]
        self._samples, self._foreign = self.encoding.gather(chosen), True

    def take_migrant(self, index: int, agent: Any) -> None:
        (self._samples[index],) = self.encoding.gather([agent])
        self._migrants.append(index)
        self.parents[index] = -1

    def get_state(self) -> dict[str, Any]:
        held = vars(self.optimiser).items()
        return {
            "optimiser": {
                name: value.item() if isinstance(value, np.generic) else value
                for name, value in held
                if name != "_rng"  # which is reseeded each generation
            },
            "samples": self.encoding.to_state(self._samples),
            "costs": self._costs,
            "progress": [self._generation, self._switched, self._foreign, list(self._migrants)],
        }

    def set_state(self, state: dict[str, Any]) -> None:
        for name in vars(self.optimiser).keys() - {"_rng"}:
            value = state["optimiser"][name]
            setattr(self.optimiser, name, value.copy() if isinstance(value, np.ndarray) else value)
        self._samples, self._costs = self.encoding.from_state(state["samples"]), state["costs"]
        self._generation, self._switched, self._foreign, migrants = state["progress"]
        self._migrants = list(migrants)

    def _start(self, mean: Floats) -> None:
        self.optimiser = self._library_class(
            mean.copy(), self.settings.sigma, seed=0, population_size=self._size
        )
        self.optimiser._funhist_values[:] = 0  # left uninitialised, and would reach checkpoints

    def _update(self) -> None:
        if self._costs is None:
            return
        if self._foreign:
            self._start(self._samples[int(self._costs.argmin())].genes)
            return
        vectors = [agent.genes for agent in self._samples]
        for index in self._migrants:
            vectors[index] = self._within_reach(vectors[index])
        self.optimiser.tell(list(zip(vectors, self._costs.tolist(), strict=True)))
        if self.optimiser.should_stop():
            self._start(self.optimiser.mean)

    def _within_reach(self, genes: Floats) -> Floats:
        """Drawn in to where a sample might lie, since a far one would blow up the step size."""
        mean, covariance = self.optimiser.mean, self.optimiser._C
        step = (genes - mean) / self.optimiser._sigma
        scaled = step / covariance if covariance.ndim == 1 else np.linalg.solve(covariance, step)
        excess = math.sqrt(abs(step @ scaled)) / (math.sqrt(len(step)) + 2)
        return np.asarray(mean + (genes - mean) / max(1.0, excess))

    def _sample(self) -> None:
        self._generation += 1
        self.optimiser.reseed_rng(
            int(np.random.SeedSequence([self._seed, self._generation]).generate_state(1)[0])
        )
        self._samples = [self.encoding.network(self.optimiser.ask()) for _ in self.parents]
        self.parents[:], self._foreign, self._migrants = -1, False, []


def _is_full(wanted: str, genes: int, population: int) -> bool:
    most = min(FULL_AT_MOST, math.isqrt(MOST_PRODUCTS // population))
    if wanted == "full" and genes > most:
        raise ValueError(
            f"at this population a full covariance is for up to {most} genes, not {genes}"
        )
    return wanted == "full" or (wanted == "auto" and genes <= min(most, FULL_BY_DEFAULT))
