"""Recording how large programs grow, and what the champion says."""

from typing import TYPE_CHECKING, Any

from exapt_evolve.programs.agents import Program, Programs
from exapt_evolve.recorders.base import Recorder

if TYPE_CHECKING:
    from exapt_evolve.running.niche import Niche


class ProgramSizes(Recorder):
    """Adds the best program's `size`, `live_size` and `depth`, and the `mean_size` of all.

    It saves the last champion, without its dead code, as champion.txt. Other agents are ignored.
    """

    history_columns = ("size", "live_size", "depth", "mean_size")

    def history(self, niche: "Niche") -> dict[str, Any]:
        best, agents = niche.champion, niche.agents
        if not isinstance(best, Program):
            return {}
        if not isinstance(agents, Programs):
            agents = Programs.of(best.language, agents)
        values = best.size, best.pruned().size, best.depth, len(agents.nodes) / len(agents)
        return dict(zip(self.history_columns, values, strict=True))

    def result(self) -> dict[str, Any]:
        niche = self.run.outcome_niche
        if isinstance(niche.champion, Program):
            self.run.save("champion.txt", f"{niche.champion.pruned()}\n".encode())
        return self.history(niche)
