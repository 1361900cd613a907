"""Every method and controller, small and large: python -m benchmarks.methods [WORD...]

A search is timed from building the method to the end of its second generation, beside its
evaluations alone. Its other peers are the library that it wraps, and, where its population has a
shortcut, its agents played one at a time. Words choose the cases whose labels contain them.
"""

import os
import sys
from collections.abc import Iterator
from time import perf_counter
from typing import Any, NamedTuple

import gymnasium as gym

from benchmarks.harness import Row, report, seconds
from benchmarks.peers.libraries import SEARCHES, plain_controller
from exapt_evolve import Evaluator, Setup
from exapt_evolve.catalogue import AGENTS, METHODS, look_up
from exapt_evolve.networks import CTRNN

GENERATIONS = 2
SAMPLE = 100  # how many agents are played one at a time


class Case(NamedTuple):
    method: str
    task: str
    options: dict[str, Any]
    settings: dict[str, Any]
    sizes: tuple[int, ...] = (10, 5000)
    note: str = ""

    @property
    def label(self) -> str:
        return ", ".join(filter(None, [f"`{self.method}` on {self.task}", self.note]))


def large(case: Case, size: int, note: str, **settings: Any) -> Case:
    return case._replace(settings=case.settings | settings, sizes=(size,), note=note)


BIG_TREES = {"initialiser": "sized", "initial_size": 10_000, "max_size": 10_000}
BIG_TREES |= {"max_depth": 10_000, "duplicate_retries": 0}
REGRESSION = Case("gp", "Regression", {}, {})
MAZE = Case("gp", "Maze", {}, {})
NAVIGATOR = Case("gp", "NavigatorPush", {"horizon": 300}, {})
GENERAL = Case("gp", "EelSwim", {"horizon": 50}, {})
DIRECT = Case("ctrnn", "NavigatorPushTiers", {}, {})
CMA, NEAT = DIRECT._replace(method="cma-es"), DIRECT._replace(method="neat")
SPATIAL = Case("spatial-ctrnn", "EelSwim", {"horizon": 50}, {})
TINY_BODIES = {"max_segments": 2, "segment_types": 2}
PPO = Case("ppo", "NavigatorPushTiers", {"horizon": 16}, {"n_steps": 16, "n_epochs": 2}, (10, 1000))
CASES = [
    Case("board-ga", "BallGame", {}, {}),
    REGRESSION,
    large(REGRESSION, 100, "big trees", **BIG_TREES, mutations="point", reproduction=0),
    MAZE,
    large(MAZE, 100, "big trees", **BIG_TREES),
    NAVIGATOR,
    large(NAVIGATOR, 100, "big trees", **BIG_TREES),
    GENERAL,
    DIRECT,
    large(DIRECT, 10, "1,000 neurons", hidden=1000),
    SPATIAL,
    large(SPATIAL, 100, "512 neurons", interneurons=60),
    CMA,
    large(CMA, 100, "a full covariance", hidden=4, covariance="full"),
    large(CMA, 10, "1,000 neurons", hidden=1000),
    NEAT,
    large(NEAT, 10, "100 neurons", num_hidden=100, initial_connection="full_direct"),
    Case("creature-ga", "FlatTerrain", {"horizon": 5, "settling": 0}, TINY_BODIES),
    PPO,
    large(PPO, 10, "1,024 neurons", layers=[512, 512]),
]


class Search(NamedTuple):
    method: Any
    agents: Any  # the last generation
    seconds: float
    evaluations: list[float]  # the seconds for each generation's


def search(case: Case, evaluator: Evaluator, size: int) -> Search:
    arena, settings = evaluator.arenas[0], case.settings
    if case.method == "ppo":
        settings = settings | {"copies": size, "batch_size": size}
    evaluations, start = [], perf_counter()
    method = look_up("method", case.method, METHODS)(
        Setup(*arena.spaces, 0, size, arena.task), **settings
    )
    for generation in range(GENERATIONS):
        getattr(method, "practise", lambda _: None)(evaluator)
        agents, asked = method.ask(), perf_counter()
        results = evaluator.evaluate(agents, generation)
        evaluations.append(perf_counter() - asked)
        method.tell(results)
    return Search(method, agents, perf_counter() - start, evaluations)


def search_rows(what: str, run: Search, case: Case, evaluator: Evaluator) -> Iterator[Row]:
    evaluating = sum(run.evaluations)
    if case.method != "ppo":  # which evaluates one agent, whatever its copies
        yield Row(what, run.seconds, "its evaluations alone", evaluating)
    if case.method in SEARCHES:
        name, peer = SEARCHES[case.method]
        theirs = seconds(lambda: peer(run.method, evaluator, GENERATIONS), 1, warm_up=False)
        yield Row(f"{what}, less its evaluations", run.seconds - evaluating, name, theirs)
    if hasattr(run.agents, "play"):
        sample = list(run.agents[:SAMPLE])
        alone = seconds(lambda: evaluator.evaluate(sample), 1) * len(run.agents) / len(sample)
        yield Row("Its last evaluation", run.evaluations[-1], "one agent at a time", alone)


def play(env: gym.Env, choose: Any) -> list[Any]:
    actions, observation, info = [], *env.reset(seed=0)
    while "fitness" not in info:
        actions.append(choose(observation))
        observation, _, _, _, info = env.step(actions[-1])
    return actions


def controller_rows(agent: Any, case: Case, method: Any) -> Iterator[Row]:
    """An episode of the task's usual length, through the runner and then through `act`."""
    task, options = f"Exapt/{case.task}-v0", getattr(agent, "task_options", None) or {}
    with gym.make(task, **options) as env:

        def by_act() -> list[Any]:
            agent.reset()
            return play(env, agent.act)

        def replayed() -> None:
            remaining = iter(actions)
            play(env, lambda _: next(remaining))

        actions = by_act()
        if peer := plain_controller(agent, method):
            name, theirs = peer[0], seconds(lambda: play(env, peer[1]), 1, warm_up=False)
        else:
            name, theirs = "its actions replayed through `gym.make`", seconds(replayed, 2)
        what = f"An episode of a `{agent.kind}` from {case.label}"
        evaluators = [Evaluator(task) for _ in range(3)]  # each remembers some outcomes
        yield Row(what, seconds(lambda: evaluators.pop().evaluate([agent]), 2), name, theirs)
        yield Row("The same, through `act`", seconds(by_act, 2, warm_up=False), name, theirs)


def rows(words: tuple[str, ...] = ()) -> Iterator[Row]:
    os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
    kinds = set()
    for case in CASES:
        if words and not any(word in case.label for word in words):
            continue
        task = f"Exapt/{case.task}-v0"
        if case.method == "gp" or not case.note:
            search(case, Evaluator(task, case.options), 4)  # loads the compiled code
        for size in case.sizes:
            evaluator = Evaluator(task, case.options)
            run = search(case, evaluator, size)
            yield from search_rows(f"{size:,} of {case.label}", run, case, evaluator)
        largest = max(run.agents[:SAMPLE], key=lambda agent: getattr(agent, "size", 0))
        agents = [largest, CTRNN(largest.ports, largest.wiring)] if case is DIRECT else [largest]
        if case.method != "cma-es":  # whose agents are those of `ctrnn`
            for agent in agents:
                kinds.add(agent.kind)
                yield from controller_rows(agent, case, run.method)
    if not words and (missed := METHODS.keys() - {c.method for c in CASES} | AGENTS.keys() - kinds):
        raise RuntimeError(f"no case times {', '.join(missed)}")


if __name__ == "__main__":
    report(rows(tuple(sys.argv[1:])))
