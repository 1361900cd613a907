"""The method `neat`: neat-python's population, turned inside out into ask and tell."""

import contextlib
import gc
import itertools
import random
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import neat
import numpy as np
from pydantic import ConfigDict, Field

from exapt_envs.settings import Settings
from exapt_evolve.evaluation import Results
from exapt_evolve.methods.protocol import Setup, check_told
from exapt_evolve.neat.config import adapt, load_config
from exapt_evolve.neat.genomes import Genome, genes_of, genome_from
from exapt_evolve.neat.network import Dynamics, Link, NeatNetwork, Node
from exapt_evolve.networks.ports import Ports

SCORE_LIMIT = 1e100  # so that neat-python's means stay finite


@contextlib.contextmanager
def _without_collecting() -> Iterator[None]:
    """Genes are many and form no cycles. Searching them for garbage would double their cost."""
    collecting = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if collecting:
            gc.enable()


class NeatSettings(Settings):
    """Any other key is one of neat-python's, from whichever section."""

    model_config = ConfigDict(extra="allow")

    network: Dynamics | None = None  # by default, as the config's `feed_forward` says
    config: Path | None = None  # a neat-python config file
    time_step: float = Field(1.0, gt=0)  # a CTRNN's time for each action


class Neat:
    """`search` is the `neat.Population`. Its species outlive a switch, but their records do not."""

    def __init__(self, setup: Setup, **values: Any) -> None:
        settings = NeatSettings.parse(values)
        self.ports = Ports(setup.observation_space, setup.action_space)
        size = {"pop_size": setup.population} if setup.population else {}
        changes = {**(settings.model_extra or {}), **size}
        self.config = load_config(self.ports, settings.config, settings.network, changes)
        adapt(self.config)
        acyclic = self.config.genome_config.feed_forward
        self.dynamics: Dynamics = settings.network or ("feed-forward" if acyclic else "recurrent")
        self.time_step = settings.time_step
        self.parents = np.full((self.config.pop_size, 2), -1, np.int64)
        self._random_state = random.Random(setup.seed).getstate()
        self._search: neat.Population | None = None
        self._agents: list[NeatNetwork] | None = None  # between `ask` and `tell`
        self._told = self._switched = False

    @property
    def search(self) -> neat.Population:
        if self._search is None:
            with self._own_random():
                self._search = neat.Population(self.config)
        return self._search

    @_without_collecting()
    def ask(self) -> list[NeatNetwork]:
        if self._agents is None:
            if self._told:
                self._next_generation()
            self._told = self._switched = False
            self._agents = [
                NeatNetwork(self.ports, *genes_of(genome), self.dynamics, self.time_step)
                for genome in self.search.population.values()
            ]
        return self._agents

    def tell(self, results: Results) -> None:
        check_told(self._agents, results)
        usable = results.viable & np.isfinite(results.score)
        scores = results.score.clip(-SCORE_LIMIT, SCORE_LIMIT)
        worst = scores[usable].min() if usable.any() else 0.0
        scores[~usable] = worst - max(1.0, 1e-9 * abs(worst))
        for genome, score in zip(self.search.population.values(), scores.tolist(), strict=True):
            genome.fitness = score
        self._agents, self._told = None, True

    def task_switched(self) -> None:
        self._switched = True

    def adopt(self, agents: Sequence[Any]) -> None:
        search, innovations = self.search, self._innovations()
        for key, agent in zip(list(search.population), itertools.cycle(agents), strict=False):
            search.population[key] = self._naturalised(key, agent, innovations)
        search.species = neat.DefaultSpeciesSet(self.config.species_set_config, search.reporters)
        search.species.speciate(self.config, search.population, search.generation)

    def take_migrant(self, index: int, agent: Any) -> None:
        """The migrant takes the place, and until the next generation the species, of a genome."""
        resident = list(self.search.population.values())[index]
        vars(resident).update(vars(self._naturalised(resident.key, agent, self._innovations())))
        self.ask()[index], self.parents[index] = agent, -1

    @_without_collecting()
    def get_state(self) -> dict[str, Any]:
        search, version, words, gauss = self.search, *self._random_state
        indexers = self.config.genome_config.node_indexer, search.species.indexer
        return {
            "random": [version, np.array(words, np.uint32), gauss],
            "generation": search.generation,
            "switched": self._switched,
            "next_keys": list(map(_peek, (*indexers, search.reproduction.genome_indexer))),
            "innovation": search.reproduction.innovation_tracker.global_counter,
            "genomes": [
                [key, genome.fitness, *([*map(list, genes)] for genes in genes_of(genome))]
                for key, genome in search.population.items()
            ],
            "species": [
                [
                    s.key,
                    s.created,
                    s.last_improved,
                    s.fitness_history,
                    s.representative.key,
                    [*s.members],
                ]
                for s in search.species.species.values()
            ],
        }

    @_without_collecting()
    def set_state(self, state: dict[str, Any]) -> None:
        genomes = {}
        for key, fitness, nodes, links in state["genomes"]:
            genomes[key] = genome_from(key, map(Node._make, nodes), map(Link._make, links))
            genomes[key].fitness = fitness
            NeatNetwork(self.ports, *genes_of(genomes[key]), self.dynamics).check()
        groups = neat.DefaultSpeciesSet(self.config.species_set_config, None)
        for key, created, last_improved, history, representative, members in state["species"]:
            species = groups.species[key] = neat.species.Species(key, created)
            species.last_improved, species.fitness_history = last_improved, list(history)
            species.update(genomes[representative], {key: genomes[key] for key in members})
            groups.genome_to_species.update(dict.fromkeys(members, key))
        search = self._search = neat.Population(self.config, (genomes, groups, state["generation"]))
        counters = (itertools.count(start) if start else None for start in state["next_keys"])
        self.config.genome_config.node_indexer, groups.indexer = next(counters), next(counters)
        search.reproduction.genome_indexer = next(counters)
        search.reproduction.innovation_tracker.global_counter = state["innovation"]
        version, words, gauss = state["random"]
        self._random_state = version, tuple(words.tolist()), gauss
        self._agents, self._told, self._switched = None, True, state["switched"]

    def _next_generation(self) -> None:
        search = self.search
        places = {key: index for index, key in enumerate(search.population)}
        search.reproduction.ancestors.clear()
        if self._switched:
            # Records from the old task would make every species look stagnant on the new one.
            for species in search.species.species.values():
                species.fitness_history, species.last_improved = [], search.generation
            search.best_genome = None
        else:
            self._reproduce()
        couples = (search.reproduction.ancestors.get(key, [key]) for key in search.population)
        self.parents = np.array([[*map(places.get, couple), -1, -1][:2] for couple in couples])

    def _reproduce(self) -> None:
        try:
            with self._own_random():
                self.search.run(lambda *_: None, 1)  # `tell` has set the fitnesses
        except neat.CompleteExtinctionException:
            raise RuntimeError(
                "every species stagnated and died; set reset_on_extinction or species_elitism"
            ) from None

    def _innovations(self) -> dict[tuple[int, int], int]:
        genomes = self.search.population.values()
        return {key: c.innovation for genome in genomes for key, c in genome.connections.items()}

    def _naturalised(self, key: int, agent: Any, innovations: dict[tuple[int, int], int]) -> Genome:
        """A genome from another population, whose innovations were numbered differently."""
        same_kind = isinstance(agent, NeatNetwork) and agent.dynamics == self.dynamics
        if not (same_kind and self.ports.fit(agent.ports)):
            raise ValueError(
                f"this {type(agent).__name__} is no {self.dynamics} NEAT network for these spaces"
            )
        tracker, links = self.search.reproduction.innovation_tracker, []
        for link in agent.links:
            ends = link.source, link.target
            if ends not in innovations:
                innovations[ends] = tracker.get_innovation_number(*ends, "migration")
            links.append(link._replace(innovation=innovations[ends]))
        genome_config = self.config.genome_config
        unused = max(_peek(genome_config.node_indexer), *(node.key + 1 for node in agent.nodes))
        genome_config.node_indexer = itertools.count(unused)
        return genome_from(key, agent.nodes, links)

    @contextlib.contextmanager
    def _own_random(self) -> Iterator[None]:
        """neat-python draws from the global generator, so lend it this run's state."""
        outside = random.getstate()
        random.setstate(self._random_state)
        try:
            yield
        finally:
            self._random_state = random.getstate()
            random.setstate(outside)


def _peek(counter: "itertools.count[int] | None") -> int:
    """A counter's next value, or 0 for none. Only its text tells that without using it up."""
    return int(repr(counter).removeprefix("count(").removesuffix(")")) if counter else 0
