"""Building a method for a task, and playing it by hand."""

from exapt_evolve import Evaluator, Setup
from exapt_evolve.catalogue import METHODS, look_up


def build(name, task="Exapt/NavigatorApproach-v0", options=None, seed=0, size=12, **settings):
    evaluator = Evaluator(task, options)
    arena = evaluator.arenas[0]
    setup = Setup(*arena.spaces, seed, size, arena.task)
    return look_up("method", name, METHODS)(setup, **settings), evaluator


def play(method, evaluator, generations=1):
    """The last generation's agents and results."""
    for _ in range(generations):
        getattr(method, "practise", lambda _: None)(evaluator)
        agents = method.ask()
        results = evaluator.evaluate(agents)
        method.tell(results)
    return agents, results


def data(agents):
    return [agent.to_data() for agent in agents]
