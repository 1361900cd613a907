"""The eel against batched NumPy, and the cost of each way to reach its kernel."""

import re
from collections.abc import Iterator

import gymnasium as gym
import numpy as np
from threadpoolctl import threadpool_limits

from benchmarks.harness import Row, report, seconds
from benchmarks.peers import eel_numpy
from exapt_envs.compiled.rng import new_rng
from exapt_envs.eel import physics, stepping
from exapt_evolve import Evaluator, Setup
from exapt_evolve.networks import DirectEncoding
from exapt_evolve.networks.spatial_search import SpatialEncoding, SpatialGA

TASK, STEPS = "Exapt/EelSwim-v0", 200


def vector_instructions() -> str:
    """The square roots in the shoal's machine code: x86 and Arm spellings."""
    shoal = np.zeros(1, stepping.SHOAL)[0]
    swim = physics.swim._twin  # what a call from Python compiles
    swim(shoal, 1, 1.0)
    code = swim.inspect_asm(swim.signatures[-1])
    packed = re.findall(r"sqrtps\s.*%([xyz]mm)|fsqrt\s+[vz]\d", code)
    scalar = re.findall(r"sqrtss|fsqrt\s+s\d", code)
    return f"Square roots in the kernel: {len(packed)} vector {set(packed)}, {len(scalar)} scalar"


def numpy_seconds(population: list, steps: int) -> float:
    """For whole episodes, scaled up from fewer steps."""
    wirings = [eel.wiring for eel in population]
    # Once it has freed a large block, glibc stops handing NumPy's temporaries back to the system.
    # Otherwise page faults make the peer up to twice as slow, depending on what ran before.
    np.empty(30_000_000, np.uint8)
    with threadpool_limits(1):
        start = seconds(lambda: eel_numpy.evaluate(wirings, 0))
        whole = seconds(lambda: eel_numpy.evaluate(wirings, steps), warm_up=False)
    return start + (whole - start) * STEPS / steps


def rows() -> Iterator[Row]:
    evaluator = Evaluator(TASK)
    task = evaluator.arenas[0].task
    for count, steps in (10, 50), (100, 50), (1000, 5):
        eels = SpatialEncoding().random(count, new_rng(count))
        ours, theirs = seconds(lambda e=eels: evaluator.evaluate(e)), numpy_seconds(eels, steps)
        yield Row(f"An eel's episode, among {count}", ours / count, "NumPy", theirs / count, 20)
        if count == 100:
            each = theirs / count

    method = SpatialGA(Setup(task.observation_space, task.action_space, 0, 100, task))
    generation = seconds(lambda: method.tell(evaluator.evaluate(method.ask())), 5)
    yield Row("A generation of 100, with breeding", generation, "NumPy, without", each * 100, 20)
    direct = DirectEncoding(task.observation_space, task.action_space).random(100, new_rng(0))
    sensing = seconds(lambda: evaluator.evaluate(direct)) / 100
    yield Row("An episode of a direct CTRNN, among 100", sensing, "NumPy, not sensing", each)

    envs, actions = gym.make_vec(TASK, 64, threads=1), np.full((64, 32), 0.3, np.float32)
    envs.reset(seed=0)
    vector = seconds(lambda: envs.step(actions), 100) / 64
    yield Row("An eel step among 64 in gym.make_vec", vector, "NumPy", each / STEPS)


if __name__ == "__main__":
    report(rows())
    print(vector_instructions())
