"""Running a whole study into a folder."""

import contextlib
import time
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from exapt_envs.registry import find_spec
from exapt_evolve.evaluation.threads import usable_cores
from exapt_evolve.running.founders import Founders
from exapt_evolve.running.job import Job
from exapt_evolve.running.progress import Progress
from exapt_evolve.running.run import Run
from exapt_evolve.storage import study_writer
from exapt_evolve.storage.folder import RunFolder, StudyFolder
from exapt_evolve.study import inputs
from exapt_evolve.study.loading import load_study
from exapt_evolve.study.schema import Study
from exapt_evolve.workers.dispatcher import Dispatcher
from exapt_evolve.workers.local import LocalPool
from exapt_evolve.workers.pool import InlinePool, Pool

MAX_WORKERS = 1024
_TABLE_SECONDS = 2.0


class RunsFailed(RuntimeError):
    """Some runs failed. The others finished, and are in `folder`."""

    def __init__(self, folder: StudyFolder, failures: Mapping[RunFolder, str]) -> None:
        shown = [*failures.values()][:5]
        more = [f"and {len(failures) - 5} more"] if len(failures) > 5 else []
        details = f"Each has an error.txt, such as in {next(iter(failures)).path}"
        super().__init__(
            "\n  ".join([f"{len(failures)} of the runs failed:", *shown, *more, details])
        )
        self.folder, self.failures = folder, dict(failures)


def run_study(
    study: Study | str | Path | Mapping[str, Any],
    out: str | Path | None = None,
    *,
    workers: int | None = None,
    scheduler: str | None = None,
    checkpoint_seconds: float = 30.0,
    patience: float = 3600.0,
    quiet: bool = False,
    **changes: Any,
) -> StudyFolder:
    """Run a study, or go on with it if `out` already holds it.

    `changes` go to `load_study`. `workers` defaults to the cores available; 0 plays the runs in
    this process, for debugging. `scheduler` is the address of a Dask cluster to use instead.
    A worker that is silent for `patience` seconds is replaced. A mistake in the study raises
    `ValueError` before anything is written.
    """
    if changes or not isinstance(study, Study):
        study = load_study(study.to_data() if isinstance(study, Study) else study, **changes)
    founders = Founders(study, study.start_from) if study.start_from else None
    _check(study, founders)
    stored, files = inputs.collect(study)
    jobs = _Jobs(stored, files, founders, checkpoint_seconds)
    path = Path(out) if out else study_writer.default_folder(stored)
    with (
        contextlib.closing(_pool(workers, scheduler)) as pool,
        study_writer.claim(path, stored, files) as folder,
    ):
        rows = {run: record["row"] for run in folder.runs() if (record := run.record())}
        # Seed by seed, so that a study stopped early has equal arms.
        runs = (folder.run(arm, seed) for seed in study.seeds for arm in study.arms)
        waiting = [run for run in runs if run not in rows]
        total = study.runs * len(study.arms)
        with Progress(study.name, total, total - len(waiting), quiet) as progress:
            dispatcher = Dispatcher(pool, waiting, jobs.make, progress.notify, patience)
            _dispatch(dispatcher, folder, rows, progress)
    if dispatcher.failures:
        raise RunsFailed(folder, dispatcher.failures)
    return folder


def _check(study: Study, founders: Founders | None) -> None:
    """Build each arm once, so that its mistakes are found before anything is written."""
    for arm in study.arms:
        with _naming(arm), contextlib.closing(Run(study, arm, study.seed)) as run:
            run.check()
            if founders:
                run.adopt(founders.agents(arm, study.seed))


@contextlib.contextmanager
def _naming(arm: str) -> Iterator[None]:
    try:
        yield
    except ValueError as error:
        raise ValueError(f"arm {arm}: {error}") from error
    except Exception as error:  # a user's method, recorder or environment can raise anything
        raise ValueError(
            f"arm {arm} could not be built: {type(error).__name__}: {error}\n"
            "EXAPT_TRACEBACK=1 shows where."
        ) from error


def _pool(workers: int | None, scheduler: str | None) -> Pool:
    if scheduler:
        from exapt_evolve.workers.cluster import ClusterPool

        return ClusterPool(scheduler)
    if workers is not None and not 0 <= workers <= MAX_WORKERS:
        raise ValueError(f"workers must be from 0 to {MAX_WORKERS}, not {workers}")
    return InlinePool() if workers == 0 else LocalPool(workers or usable_cores())


def _dispatch(
    dispatcher: Dispatcher, folder: StudyFolder, earlier: dict[RunFolder, Any], progress: Progress
) -> None:
    order = {arm: index for index, arm in enumerate(folder.stored.arms)}

    def write_results() -> None:
        rows = [*earlier.values(), *dispatcher.rows.values()]
        rows.sort(key=lambda row: (order[row["arm"]], row["seed"]))
        study_writer.write_results(folder.path, rows)

    written, due = -1, 0.0
    try:
        while dispatcher.busy:
            dispatcher.step()
            progress.show(dispatcher.progress)
            if len(dispatcher.rows) > written and (started := time.monotonic()) >= due:
                write_results()
                # Rewriting a long table must stay a small share of the work.
                pause = max(_TABLE_SECONDS, 100 * (time.monotonic() - started))
                written, due = len(dispatcher.rows), time.monotonic() + pause
    finally:
        write_results()


class _Jobs:
    """Makes each run's job. What an arm's runs share is prepared once."""

    def __init__(
        self, study: Study, files: dict[str, bytes], founders: Founders | None, seconds: float
    ) -> None:
        self._files, self._founders, self._seconds = files, founders, seconds
        self._arms = {
            name: study.model_copy(update={"arms": {name: arm}}) for name, arm in study.arms.items()
        }
        self._texts = {name: study_writer.to_toml(alone) for name, alone in self._arms.items()}
        # An id that a script registered is unknown to a worker that did not run the script.
        ids = {task.id for task in study.tasks.values() if ":" not in task.id}
        self._specs = [find_spec(task_id) for task_id in ids]

    def make(self, run: RunFolder) -> Job:
        return Job(
            self._arms[run.arm],
            run.seed,
            self._texts[run.arm][:20_000],
            checkpoint_seconds=self._seconds,
            files=self._files,
            specs=self._specs,
            founders=self._founders.agents(run.arm, run.seed) if self._founders else None,
        )
