"""The hooks through which a study records more than fitness."""

from typing import TYPE_CHECKING, Any, ClassVar

if TYPE_CHECKING:
    from exapt_evolve.running.niche import Niche
    from exapt_evolve.running.run import Run


class Recorder:
    """Watches one run, outside its budget and without changing it.

    A study names it in `recorders`, and it is built as `Recorder(run, **settings)`; raise
    `ValueError` there if it does not suit the study. Useful things to read:

    - `run.generation`, `run.stage_index`, `run.seed`, `run.niches` and `run.outcome_niche`;
    - `run.evaluator(name, **options)`, for any task that the study names, or any id;
    - `run.test_seed`, the first of the seeds that evolution never meets;
    - `niche.agents`, `niche.results`, `niche.best` (an index), `niche.champion` (an agent),
      `niche.method`, `niche.evaluator`, and `niche.episode_seed`;
    - `run.save(name, data)`, which adds a file to the run's folder; a PNG or a GIF is also
      shown in TensorBoard.
    """

    needs: ClassVar[tuple[str, ...]] = ()  # the method's hooks that it uses
    history_columns: tuple[str, ...] = ()

    def __init__(self, run: "Run") -> None:
        self.run = run

    def after_generation(self) -> None:
        """Called after every `tell`."""

    def history(self, niche: "Niche") -> dict[str, Any]:
        """Values for some of `history_columns`, in each generation that is logged."""
        return {}

    def after_stage(self) -> None:
        """Called after a stage's last generation."""

    def result(self) -> dict[str, Any]:
        """Columns for results.csv, when the run ends."""
        return {}

    def get_state(self) -> Any:
        """What a resumed run needs: dicts and lists of JSON values and arrays."""
        return None

    def set_state(self, state: Any) -> None: ...
