"""The method `board-ga`: Table 6.1's genetic algorithm."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from pydantic import Field

from exapt_envs.board.grid import MAX_BOXES
from exapt_envs.board.tasks import BoardTask
from exapt_envs.compiled.rng import Rng
from exapt_evolve.boards import genome
from exapt_evolve.boards.agents import Chromosome, Chromosomes
from exapt_evolve.methods.ga import GASettings, GeneticAlgorithm
from exapt_evolve.methods.protocol import Setup
from exapt_evolve.methods.selection import Plan


class BoardSettings(GASettings):
    crossover: float = Field(0.1, ge=0, le=1)
    initial_best_of: int = Field(10, ge=1, le=1000)
    initial_length: int = Field(50, ge=1, le=MAX_BOXES)  # the longest random chromosome


class BoardEncoding:
    """Variable-length chromosomes of boxes."""

    def __init__(self, initial_length: int = 50, max_length: int = MAX_BOXES) -> None:
        self.max_length = min(max_length, MAX_BOXES)
        self.initial_length = min(initial_length, self.max_length)

    def random(self, count: int, rng: Rng) -> Chromosomes:
        genomes = np.zeros(count, genome.GENOME)
        genome.randomise(rng, genomes, self.initial_length)
        return Chromosomes(genomes)

    def breed(self, population: Sequence[Any], plan: Plan, rng: Rng) -> Chromosomes:
        if type(population) is not Chromosomes:
            population = self.gather(population)
        children = np.empty(len(plan), genome.GENOME)
        genome.breed(rng, population.genomes, plan, children, self.max_length)
        return Chromosomes(children)

    def gather(self, agents: Sequence[Any]) -> Chromosomes:
        if not all(isinstance(agent, Chromosome) and len(agent.boxes) for agent in agents):
            raise ValueError("board-ga can only take board chromosomes that hold a box")
        return Chromosomes(np.concatenate([agent.record for agent in agents], dtype=genome.GENOME))

    def to_state(self, population: Chromosomes) -> Any:
        return population.genomes.view(np.uint8)

    def from_state(self, state: Any) -> Chromosomes:
        genomes = np.array(state, np.uint8).view(genome.GENOME)
        lengths, columns = genomes["length"], genomes["genes"] >> genome.COLUMN_SHIFT
        if lengths.min() < 1 or lengths.max() > MAX_BOXES or columns.max() >= genome.COLUMNS:
            raise ValueError("the stored chromosomes are damaged")
        return Chromosomes(genomes)


class BoardGA(GeneticAlgorithm):
    def __init__(self, setup: Setup, **settings: Any) -> None:
        if not isinstance(setup.task, BoardTask):
            raise ValueError("board-ga evolves boards, so it needs a board task")
        chosen = BoardSettings.parse(settings)
        encoding = BoardEncoding(chosen.initial_length, setup.task.horizon)
        super().__init__(encoding, chosen, setup.population or 50, setup.seed)
