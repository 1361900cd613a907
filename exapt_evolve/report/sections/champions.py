"""Champions on film."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import gymnasium as gym
import numpy as np

from exapt_envs.registry import find_spec, load_task, task_ids
from exapt_evolve.analysis.arms import Arm
from exapt_evolve.analysis.shifts import shifts
from exapt_evolve.champions import Champion, agent_from_data
from exapt_evolve.evaluation.threads import usable_cores
from exapt_evolve.replay.casting import champions_of_run, on_task, require_registered
from exapt_evolve.replay.portrait import portrait
from exapt_evolve.report.blocks import Blocks, Gallery, Note, Picture, number
from exapt_evolve.report.subject import Comparison, Subject

MOST_ARMS = 3
MOST_PICTURES = 8  # for one arm


def featured(subject: Subject) -> list[Arm]:
    """The arm with the clearest effect, its control, and then the next clearest."""
    ranked = sorted(subject.comparisons, key=_interest, reverse=True)
    arms = [arm for each in ranked if shifts(each.arm) for arm in (each.arm, each.against)]
    return list(dict.fromkeys([*arms, *subject.arms]))[:MOST_ARMS] if subject.champions else []


def _interest(comparison: Comparison) -> tuple[bool, float]:
    verdict = comparison.verdict
    return verdict.word == "helped", float(np.nan_to_num(abs(verdict.wins - 0.5)))


@contextmanager
def excusing(notes: dict[Note, None], what: str) -> Iterator[None]:
    """A user's own agent or environment may be beyond us, and the rest of the report stands."""
    try:
        yield
    except (ValueError, OSError, gym.error.Error) as error:
        notes[Note(f"{what}: {error}")] = None


def films(subject: Subject) -> Blocks:
    notes: dict[Note, None] = {}
    arms = featured(subject)
    with ThreadPoolExecutor(usable_cores() if _drawn_in_threads(subject) else 1) as pool:
        begun = {}
        for arm in arms:
            with excusing(notes, f"No new pictures of {arm.label}"):
                scenes = [*_scenes(arm, champions_of_run(arm.median_run.folder.path))]
                begun[arm] = [pool.submit(_picture, *scene) for scene in scenes[-MOST_PICTURES:]]
        for arm in arms:
            pictures = []
            with excusing(notes, f"No new pictures of {arm.label}"):
                pictures = [each.result() for each in begun.get(arm, ())]
            if pictures:
                seed = arm.median_run.folder.seed
                yield Gallery(f"{arm.label}: its median run, seed {seed}", pictures)
            yield from _recorded(arm, with_champions=not pictures)
    yield from notes


def _drawn_in_threads(subject: Subject) -> bool:
    """Built-in animated tasks may be. The rest draw with libraries that want just one thread."""
    ids = {task.id for folder in subject.folders for task in folder.stored.tasks.values()}
    return all(
        each in task_ids() and load_task(find_spec(each).kwargs["task"]).animated for each in ids
    )


def _picture(caption: str, champion: Champion) -> Picture:
    # Its own agent, since two scenes may show one individual at the same time.
    twin = champion.model_copy().with_policy(agent_from_data(champion.kind, champion.agent))
    return Picture(caption, *portrait(twin, "webp"))


def _recorded(arm: Arm, with_champions: bool) -> Blocks:
    """What a run drew. Only the first few seeds may draw, so the median run can have nothing."""
    for run in (each.folder for each in (arm.median_run, arm.runs[0])):
        files = sorted([*run.path.glob("*.png"), *run.path.glob("*.gif")])
        files = [file for file in files if with_champions or not file.name.startswith("champion")]
        if pictures := [
            Picture(f.stem, f.read_bytes(), f.suffix[1:]) for f in files[:MOST_PICTURES]
        ]:
            yield Gallery(f"{arm.label}: recorded for seed {run.seed}", pictures, wide=True)
            return


def _scenes(arm: Arm, champions: list[Champion]) -> Iterator[tuple[str, Champion]]:
    """Each champion on its own task, and the last one before the end on the last task too."""
    niched = len(arm.niches) > 1
    for champion in champions:
        require_registered(champion.task)
        niche, generation = champion.origin["niche"], champion.origin["generation"]
        stages = arm.median_run.record["stages"]
        task = next(s["tasks"][niche] for s in stages if s["last_generation"] >= generation)
        when = f"Niche {niche}, generation {generation}" if niched else f"Generation {generation}"
        yield f"{when}, on {task}: {number(champion.fitness)}", champion
        if not niched and len(champions) > 1 and champion is champions[-2]:
            moved = on_task(champion, champions[-1].task)
            yield f"The same individual on the new task: {number(moved.evaluate())}", moved
