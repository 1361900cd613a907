"""Starting a study from the population or the champions that an earlier one ended with."""

from contextlib import closing
from typing import Any

from exapt_envs.settings import unknown
from exapt_evolve.running.run import Run
from exapt_evolve.storage import checkpoint
from exapt_evolve.storage.folder import FINAL_STATE, StudyFolder
from exapt_evolve.study.schema import StartFrom, Study


class Founders:
    """Gives the n-th seed of a new arm the n-th finished run of the old one, wrapping round."""

    def __init__(self, study: Study, start: StartFrom) -> None:
        self._old, self._first_seed = StudyFolder(start.folder), study.seed
        old_arms = list(self._old.stored.arms)
        self._runs, self._champions = {}, {}
        for arm in study.arms:
            old = start.arm or (old_arms[0] if len(old_arms) == 1 else arm)
            if old not in old_arms:
                raise ValueError(f"start_from: {unknown('arm', old, old_arms)} Set start_from.arm.")
            runs = self._runs[arm] = [self._old.run(old, seed) for seed in self._old.stored.seeds]
            if not all(run.record() for run in runs):
                raise ValueError(f"start_from: finish the arm {old!r} in {start.folder} first")
            if start.use == "champions":
                self._champions[arm] = [run.champion().policy for run in runs]

    def agents(self, arm: str, seed: int) -> list[Any]:
        if arm in self._champions:
            return list(self._champions[arm])
        runs = self._runs[arm]
        source = runs[(seed - self._first_seed) % len(runs)]
        if not (source.path / FINAL_STATE).exists():
            raise ValueError('start_from: that method saves no state; try use = "champions"')
        state = checkpoint.unpack((source.path / FINAL_STATE).read_bytes())
        with closing(Run(self._old.study, source.arm, source.seed)) as run:
            niche = run.outcome_niche
            niche.method.set_state(state["methods"][niche.name])
            getattr(niche.method, "task_switched", lambda: None)()
            return list(niche.method.ask())
