"""A run as a worker sees it: everything that it needs comes in, and only bytes go out."""

import contextlib
import tempfile
import time
import traceback
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import cloudpickle
import gymnasium as gym

from exapt_evolve import compiling
from exapt_evolve.catalogue import METHODS
from exapt_evolve.champions import agent_to_data
from exapt_evolve.running import global_random, plugins
from exapt_evolve.running.outbox import Update
from exapt_evolve.running.run import Run
from exapt_evolve.storage import checkpoint, events
from exapt_evolve.storage.files import to_json
from exapt_evolve.storage.folder import FINAL_STATE
from exapt_evolve.study import inputs
from exapt_evolve.study.schema import Study

Send = Callable[[Update], None]

REPORT_SECONDS = 0.25


@dataclass
class Job:
    study: Study  # as stored, with just this arm
    seed: int
    description: str  # for TensorBoard
    threads: int = 1
    checkpoint_seconds: float = 30.0
    files: dict[str, bytes] = field(default_factory=dict)  # the study's inputs
    specs: list[gym.envs.registration.EnvSpec] = field(default_factory=list)
    checkpoint: bytes | None = None
    founders: list[Any] | None = None  # the agents to start from

    def to_bytes(self) -> bytes:
        # By value, so that a class from a script or a notebook reaches any worker.
        return bytes(cloudpickle.dumps(self))


def perform(job: Job, send: Send) -> None:
    """Play a run to its end. The last update sent holds its record, or an error."""
    run = None
    for spec in job.specs:
        gym.registry.setdefault(spec.id, spec)
    with (
        _local_copies(job.files) as paths,
        global_random.seeded(job.seed),
        compiling.announced(lambda text: send(Update(notice=text))),
    ):
        try:
            study = inputs.rename(job.study, paths) if paths else job.study
            run = Run(study, next(iter(study.arms)), job.seed, job.threads)
            run.journal.stored_names = {path: name for name, path in paths.items()}
            last = _play(run, job, send)
        except Exception as error:
            where = f"generation {run.generation}: " if run else ""
            kind = "" if type(error).__module__.startswith("exapt") else f"{type(error).__name__}: "
            last = Update(error=f"{where}{kind}{error}", traceback=traceback.format_exc())
        finally:
            if run:
                run.close()
    send(last)


def _play(run: Run, job: Job, send: Send) -> Update:
    outbox = run.journal.outbox
    started = reported = saved = time.perf_counter()
    if job.checkpoint:
        started -= _resume(run, job.checkpoint)
    else:
        _begin(run, job)
    first, interval = True, min(REPORT_SECONDS, job.checkpoint_seconds)
    while True:
        run.advance()
        if run.finished:
            break
        now = time.perf_counter()
        if first and run.study.method_of(run.arm_name).name not in METHODS:
            _rehearse_saving(run)
        if first or now - reported >= interval:
            update, reported, first = outbox.take(run.progress), now, False
            if now - saved >= job.checkpoint_seconds and run.can_checkpoint:
                update.checkpoint, saved = _checkpoint(run, now - started), now
            send(update)
    record = run.journal.finish()
    update = outbox.take(1.0)
    if run.can_checkpoint:
        # A later study can start from this population.
        methods = {name: niche.method.get_state() for name, niche in run.niches.items()}
        update.files[FINAL_STATE] = checkpoint.pack({"methods": methods})
    record["row"]["seconds"] = round(time.perf_counter() - started, 4)
    update.record = record
    return update


def _rehearse_saving(run: Run) -> None:
    """Let a user's method that cannot be stored fail now, and not after a night's work."""
    to_json(agent_to_data(run.outcome_niche.champion))
    if run.can_checkpoint:
        _checkpoint(run, 0.0)


def _checkpoint(run: Run, seconds: float) -> bytes:
    state = {"sizes": run.journal.outbox.sizes, "seconds": seconds, "run": run.get_state()}
    return checkpoint.pack({**state, "generators": global_random.get_state()})


def _resume(run: Run, content: bytes) -> float:
    """Gives the seconds that the run has already taken."""
    state, outbox = checkpoint.unpack(content), run.journal.outbox
    run.set_state(state["run"])
    if "generators" in state:
        global_random.set_state(state["generators"])
    outbox.sizes = state["sizes"]
    outbox.events.append(events.opening(run.generations_done))
    return float(state["seconds"])


def _begin(run: Run, job: Job) -> None:
    if job.founders:
        run.adopt(job.founders)
    method = run.study.method_of(run.arm_name)
    settings = {"arm": run.arm_name, "method": plugins.label(method.name), **method.settings}
    run.journal.outbox.events.append(events.opening(0))
    run.journal.open({**settings, "population": run.population or 0}, job.description)


@contextlib.contextmanager
def _local_copies(files: dict[str, bytes]) -> Iterator[dict[str, str]]:
    """The study's input files on this machine, by their stored names."""
    with tempfile.TemporaryDirectory() if files else contextlib.nullcontext("") as folder:
        paths = {name: Path(folder, Path(name).name) for name in files}
        for name, path in paths.items():
            path.write_bytes(files[name])
        yield {name: str(path) for name, path in paths.items()}
