"""What is recorded of every arm with migration routes, and the hybrid test."""

from typing import TYPE_CHECKING, Any

from exapt_evolve.recorders.base import Recorder

if TYPE_CHECKING:
    from exapt_evolve.running.niche import Niche
    from exapt_evolve.running.run import Run


class Migrations(Recorder):
    """When each niche first held a viable individual, and how many migrants took each route."""

    def __init__(self, run: "Run") -> None:
        super().__init__(run)
        self._routes = run.arm.routes
        self._seeded: dict[str, int | None] = dict.fromkeys(route.to for route in self._routes)
        sources = dict.fromkeys(route.source for route in self._routes)
        self.history_columns = tuple(f"migrants_from_{source}" for source in sources)

    def after_generation(self) -> None:
        for name, generation in self._seeded.items():
            if generation is None and self.run.niches[name].results.viable.any():
                self._seeded[name] = self.run.generation

    def history(self, niche: "Niche") -> dict[str, Any]:
        counts = zip(self._routes, self.run.migrants, strict=True)
        return {f"migrants_from_{r.source}": count for r, count in counts if r.to == niche.name}

    def result(self) -> dict[str, Any]:
        counts = zip(self._routes, self.run.migrants, strict=True)
        seeded = {f"seeded_{name}": generation for name, generation in self._seeded.items()}
        return seeded | {f"migrants_{route.source}_{route.to}": count for route, count in counts}

    def get_state(self) -> Any:
        return self._seeded

    def set_state(self, state: Any) -> None:
        self._seeded = state


class Hybrids(Recorder):
    """Section 6.3.5: crosses the first niche's best with each other niche's.

    `hybrid_viable` is 1 if the child is viable in either niche, 0 if in neither, and empty if one
    of them has nobody viable.
    """

    needs = ("cross",)
    history_columns = ("hybrid_viable",)

    def __init__(self, run: "Run") -> None:
        super().__init__(run)
        self._counts = [0, 0]  # inviable and viable, in the outcome niche

    def history(self, niche: "Niche") -> dict[str, Any]:
        pair = next(iter(self.run.niches.values())), niche
        if pair[0] is niche or not all(each.results.viable.any() for each in pair):
            return {}
        seed = self.run.test_seed + self.run.generation
        hybrid = [niche.method.cross(pair[0].champion, niche.champion, seed)]
        if encoding := getattr(niche.method, "encoding", None):
            hybrid = encoding.gather(hybrid)  # a population, which may have a shortcut
        viable = any(each.evaluator.evaluate(hybrid, each.episode_seed).viable[0] for each in pair)
        self._counts[viable] += niche is self.run.outcome_niche
        return {"hybrid_viable": int(viable)}

    def result(self) -> dict[str, Any]:
        return {"hybrids_inviable": self._counts[0], "hybrids_viable": self._counts[1]}

    def get_state(self) -> Any:
        return self._counts

    def set_state(self, state: Any) -> None:
        self._counts = list(state)
