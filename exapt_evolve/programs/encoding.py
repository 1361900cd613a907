"""Tree programs as the genetic algorithm's encoding, and the method "gp"."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from exapt_envs.compiled import join
from exapt_envs.compiled.rng import Rng
from exapt_evolve.methods.ga import GeneticAlgorithm
from exapt_evolve.methods.protocol import Setup
from exapt_evolve.methods.selection import Plan
from exapt_evolve.programs.agents import Programs
from exapt_evolve.programs.breeding import breed_programs, random_programs
from exapt_evolve.programs.language import LANGUAGES, Language, find_language
from exapt_evolve.programs.primitives import PrimitiveSet, tree_ends
from exapt_evolve.programs.recipe import (
    CROSSOVERS,
    INITIALISERS,
    MUTATIONS,
    compiled,
    in_use,
    new_recipe,
    one_of,
)
from exapt_evolve.programs.settings import GPSettings
from exapt_evolve.programs.tree import NODE


class TreeEncoding:
    """Programs of one language. `settings` are `GPSettings`, over the language's defaults."""

    def __init__(self, language: Language, **settings: Any) -> None:
        self.language = language
        self.settings = chosen = GPSettings.parse({**language.defaults, **settings})
        self._ingredients = (*self._primitives().palette, new_recipe(chosen, language.trees))
        self._random = join(
            random_programs,
            initialise=compiled(INITIALISERS[chosen.initialiser]),
            names=chosen.initialiser,
        )
        crossovers = tuple(in_use(CROSSOVERS, chosen.crossovers))
        mutations = tuple(in_use(MUTATIONS, chosen.mutations))
        self._breed = join(
            breed_programs,
            cross=one_of(*(CROSSOVERS[name] for name in crossovers)),
            mutate=one_of(*(MUTATIONS[name] for name in mutations)),
            names=(crossovers, mutations),
        )

    def random(self, count: int, rng: Rng) -> Programs:
        starts = np.empty(count + 1, np.int64)
        nodes = self._random(rng, *self._ingredients, self.settings.duplicate_retries, starts)
        return Programs(self.language, nodes, starts)

    def breed(self, population: Sequence[Any], plan: Plan, rng: Rng) -> Programs:
        if type(population) is not Programs:
            population = self.gather(population)
        starts = np.empty(len(plan) + 1, np.int64)
        parents = population.nodes, population.starts
        return Programs(
            self.language, self._breed(rng, *self._ingredients, plan, *parents, starts), starts
        )

    def gather(self, agents: Sequence[Any]) -> Programs:
        return self._within_limits(Programs.of(self.language, agents))

    def to_state(self, population: Programs) -> dict[str, Any]:
        return {"nodes": population.nodes.view(np.uint8), "starts": population.starts}

    def from_state(self, state: dict[str, Any]) -> Programs:
        language, count = self.language, len(state["starts"]) - 1
        nodes = np.frombuffer(np.asarray(state["nodes"]).tobytes(), NODE)
        nodes = language.primitives.checked(nodes, count * language.trees)
        starts = np.append(0, tree_ends(nodes))[:: language.trees].copy()
        return self._within_limits(Programs(language, nodes, starts))

    def _within_limits(self, programs: Programs) -> Programs:
        for field, limit in (("size", self.settings.max_size), ("depth", self.settings.max_depth)):
            if (largest := programs.nodes[field].max(initial=0)) > limit:
                raise ValueError(f"a tree has {field} {largest}, but max_{field} is {limit}")
        return programs

    def _primitives(self) -> PrimitiveSet:
        known, usual = self.language.primitives, self.language.usual_primitives.primitives
        names: list[str] = []
        for kind, chosen in (
            ("function", self.settings.functions),
            ("terminal", self.settings.terminals),
        ):
            if chosen is None:
                chosen = tuple(p.name for p in usual if bool(p.arity) == (kind == "function"))
            for name in chosen:
                if bool(known.find(name).arity) != (kind == "function"):
                    raise ValueError(f"{kind}s: {name!r} is not a {kind}")
            names += chosen
        return known.only(names)


class GeneticProgramming(GeneticAlgorithm):
    """Evolves programs in the task's own language, or in `language`, at its published settings."""

    def __init__(self, setup: Setup, language: str | None = None, **settings: Any) -> None:
        if language is None:
            world = setup.task.world if setup.task else None
            language = world if world in LANGUAGES else "general"
        chosen = find_language(language).from_setup(setup)
        encoding = TreeEncoding(chosen, **{**chosen.defaults_for(setup), **settings})
        size = setup.population or encoding.language.population
        super().__init__(encoding, encoding.settings, size, setup.seed)
