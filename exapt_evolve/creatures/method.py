"""The method `creature-ga`."""

from collections.abc import Sequence
from typing import Any

from exapt_envs.compiled.rng import Rng
from exapt_envs.creature.body import Body
from exapt_envs.creature.task import CreatureTask
from exapt_evolve.creatures.agent import Creature
from exapt_evolve.creatures.genes import Genome
from exapt_evolve.creatures.settings import CreatureSettings
from exapt_evolve.creatures.variation import Variation
from exapt_evolve.methods.ga import GeneticAlgorithm
from exapt_evolve.methods.protocol import Setup
from exapt_evolve.methods.selection import COPY, MUTATE, Plan, check_plan

_POPULATION = 100


class CreatureEncoding:
    """Genomes that grow their bodies; or, given a `body`, brains with a type for each segment."""

    def __init__(self, settings: CreatureSettings, body: Body | None = None) -> None:
        self.settings, self.body = settings, body

    def random(self, count: int, rng: Rng) -> list[Creature]:
        variation, body = Variation(self.settings, rng), self.body
        genomes = (
            variation.random_brain(len(body)) if body else variation.random_genome()
            for _ in range(count)
        )
        return [self.express(genome) for genome in genomes]

    def breed(self, population: Sequence[Creature], plan: Plan, rng: Rng) -> list[Creature]:
        check_plan(plan, len(population))
        variation, children = Variation(self.settings, rng), []
        for operation, first, second in plan.tolist():
            parent = population[first]
            if operation == COPY:
                genome = parent.genome
            elif operation == MUTATE:
                genome = variation.mutate(parent.genome)
            else:
                genome = variation.cross(parent.genome, population[second].genome)
            children.append(parent if genome == parent.genome else self.express(genome))
        return children

    def express(self, genome: Genome) -> Creature:
        if self.body:
            return Creature(genome, self.body, tuple(range(len(self.body))))
        return Creature.grown(genome, self.settings.max_segments, self.settings.max_depth)

    def gather(self, agents: Sequence[Any]) -> list[Creature]:
        for agent in agents:
            self._check(agent)
        return list(agents)

    def to_state(self, population: Sequence[Creature]) -> list[dict[str, Any]]:
        return [creature.to_data() for creature in population]

    def from_state(self, state: list[dict[str, Any]]) -> list[Creature]:
        return self.gather([Creature.from_data(data) for data in state])

    def _check(self, agent: Any) -> None:
        if not isinstance(agent, Creature):
            raise ValueError(f"expected a creature, not {type(agent).__name__}")
        types = len(agent.genome.forms)
        own_trees = agent.kinds == tuple(range(len(agent.genome.controls)))  # for each segment
        if self.body and (types or not own_trees or agent.body.key != self.body.key):
            raise ValueError("the task names a body, and this creature was not evolved in it")
        if not self.body and not types:
            raise ValueError("this creature has no genes for a body: name its body in the task")
        if types and types != self.settings.segment_types:
            raise ValueError(f"this creature needs the setting segment_types = {types}")


class CreatureGA(GeneticAlgorithm):
    """Evolves bodies and brains, or only brains if the first task's options name a `body`."""

    def __init__(self, setup: Setup, **settings: Any) -> None:
        task = setup.task
        if not isinstance(task, CreatureTask):
            raise ValueError("creature-ga needs a creature task, such as Exapt/RoughTerrain-v0")
        parsed = CreatureSettings.parse(settings)
        body = task.phenotype if "body" in task.given_options() else None
        if body is None:
            task.check_segments(parsed.max_segments)  # now, and not when one first grows so large
        size = setup.population or _POPULATION
        super().__init__(CreatureEncoding(parsed, body), parsed, size, setup.seed)
