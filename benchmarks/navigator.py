"""The navigator against ordinary pymunk, and against Chipmunk's own stepping.

The programs are those of real runs: a recorder takes one from every few generations.
"""

import tempfile
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, ClassVar, NamedTuple

import numpy as np

from benchmarks.harness import Row, report, seconds
from benchmarks.peers.pymunk_navigator import PlainNavigator, decide, nested
from exapt_envs.compiled import entry
from exapt_envs.navigator import chipmunk
from exapt_envs.navigator.arena import SUBSTEPS
from exapt_envs.navigator.state import NAVIGATOR, State
from exapt_envs.spaces import Floats
from exapt_evolve import Recorder, load_study, run_study
from exapt_evolve.evaluation.episode import play_compiled
from exapt_evolve.evaluation.trial import no_cutoffs
from exapt_evolve.programs.agents import Program
from exapt_evolve.programs.navigator_watching import Watched, pruned_for

SEED = 1000  # not among the studies' own
EVERY = 3  # generations between samples


class Sample(NamedTuple):
    task: Any
    program: Any
    seed: int


@dataclass
class Observed:
    """A run's time, with its files, and some of its programs."""

    seconds: float = 0.0
    cycles: int = 0
    samples: list[Sample] = field(default_factory=list)
    small: list[Any] = field(default_factory=list)


class Sampler(Recorder):
    into: ClassVar[Observed]

    def after_generation(self) -> None:
        niche, generation = self.run.outcome_niche, self.run.generation
        self.into.cycles += niche.results.total_steps
        if not self.into.small:
            self.into.small = [program for program in niche.agents if 35 <= program.size <= 65]
        if generation % EVERY == 0:
            program = niche.agents[generation * 7 % len(niche.agents)]
            task = niche.evaluator.arenas[0].task
            self.into.samples.append(Sample(task, program, niche.episode_seed))


def observed_run(study: str, arm: str, scale: float = 1.0) -> Observed:
    run = Sampler.into = Observed()
    overrides = {"recorders": [f"{__name__}:Sampler"], "pictures": 0}
    loaded = load_study(study, runs=1, seed=SEED, arms=[arm], scale=scale, overrides=overrides)
    with tempfile.TemporaryDirectory() as folder:
        run.seconds = seconds(lambda: run_study(loaded, folder, workers=0, quiet=True), 1, False)
    return run


def started(sample: Sample) -> State:
    state: State = sample.task.new_state()
    sample.task.reset(state, sample.seed)
    return state


def play_plainly(sample: Sample) -> None:
    world, tree = PlainNavigator(started(sample)), nested(sample.program.text())
    for _ in range(sample.task.horizon):
        world.cycle(*decide(tree, world.sensors()))


def record_pushes(sample: Sample, actions: Floats) -> tuple[Floats, Floats]:
    """What the world hands to the engine in each cycle: velocities, and then a body to remove."""
    world, velocities, removals = PlainNavigator(started(sample)), [], []
    driven, step = [world.body, *(world.targets if world.wander else ())], world.space.step

    def noting_step(duration: float) -> None:
        if duration == SUBSTEPS[0]:
            velocities.append([(*body.velocity, body.angular_velocity) for body in driven])
        step(duration)

    world.space.step = noting_step  # type: ignore[method-assign,assignment]
    for action in actions.tolist():
        before = set(world.left)
        world.cycle(*action)
        removals.append(sum(1 + world.targets.index(gone) for gone in before - set(world.left)))
    return np.array(velocities), np.array(removals)


@entry
def step_engine(state: State, velocities: Floats, removals: Floats) -> None:
    bodies, handles = state.bodies, state.handles
    for at in range(len(velocities)):
        for index in range(velocities.shape[1]):
            bodies[index].vx, bodies[index].vy = velocities[at, index, 0], velocities[at, index, 1]
        bodies[NAVIGATOR].spin = velocities[at, NAVIGATOR, 2]
        chipmunk.wake(bodies, NAVIGATOR)
        for duration in SUBSTEPS:
            chipmunk.advance(handles, duration)
        if removals[at]:
            chipmunk.remove_body(handles, bodies, removals[at])


def cycle_costs(sample: Sample) -> tuple[float, float, int]:
    """Seconds for a program's episode, for the engine alone on the same path, and the cycles."""
    task, state = sample.task, started(sample)
    pruned = Program(sample.program.language, pruned_for(task, sample.program.nodes))
    agent, cutoffs = Watched(pruned, task.horizon), no_cutoffs(1)
    ours = seconds(lambda: play_compiled(task, state, agent, sample.seed, cutoffs, 0), 7)
    cycles, ending = int(state.episode["cycles"][0]), state.bodies[["x", "y"]].tolist()
    pushes = record_pushes(sample, state.log["action"][:cycles])
    engine = seconds(lambda: (task.reset(state, sample.seed), step_engine(state, *pushes)), 7)
    if state.bodies[["x", "y"]].tolist() != ending:
        raise RuntimeError("the engine alone took another path")
    return ours, engine, cycles


def cycle_row(samples: list[Sample], kind: str) -> Row:
    ours, engine, cycles = np.sum([cycle_costs(sample) for sample in samples], axis=0)
    what = f"A cycle of {type(samples[0].task).__name__}, over {len(samples)} {kind}"
    return Row(what, ours / cycles, "Chipmunk's own stepping", engine / cycles, at_most=1.4)


def cycle_rows(run: Observed) -> Iterator[Row]:
    """On the run's last task: with small programs, and with those that it evolved."""
    task = run.samples[-1].task
    small = [Sample(task, program, SEED + index) for index, program in enumerate(run.small)]
    yield cycle_row(small, "random programs of 35 to 65 nodes")
    evolved = [sample for sample in run.samples if sample.task is task]
    size = np.mean([sample.program.size for sample in evolved])
    yield cycle_row(evolved, f"evolved programs of {size:.0f} nodes on average")


def run_row(run: Observed, arm: str) -> Row:
    """The peer would take minutes, so its time is scaled up from the sample, without breeding."""
    sampled = seconds(lambda: list(map(play_plainly, run.samples)), repeats=1, warm_up=False)
    theirs = sampled * run.cycles / sum(sample.task.horizon for sample in run.samples)
    peer = f"pymunk with a Python interpreter, from {len(run.samples)} of the run's evaluations"
    return Row(f"A `navigator-push` run, {arm}", run.seconds, peer, theirs, at_least=8)


def rows() -> Iterator[Row]:
    observed_run("navigator-push", "exaptive", scale=0.03)  # loads the compiled code
    for arm in "control", "exaptive":
        run = observed_run("navigator-push", arm)
        yield run_row(run, arm)
    yield from cycle_rows(run)
    yield from cycle_rows(observed_run("navigator-collect", "exaptive"))


if __name__ == "__main__":
    report(rows())
