"""The eel against batched NumPy, and the cost of each way to reach its kernel."""

import re
from collections.abc import Iterator

import gymnasium as gym
import numpy as np

from benchmarks.harness import Row, report, seconds
from benchmarks.peers import eel_numpy
from exapt_envs.compiled import entry
from exapt_envs.compiled.rng import new_rng
from exapt_envs.eel import physics, stepping
from exapt_envs.eel.senses import observe
from exapt_evolve import Evaluator, Setup
from exapt_evolve.networks import DirectEncoding
from exapt_evolve.networks.spatial_search import SpatialEncoding, SpatialGA

TASK, STEPS = "Exapt/EelSwim-v0", 200


@entry
def compiled_steps(rules, state, action, observation):
    for _ in range(STEPS):
        stepping.step(rules, state, action)
        observe(rules, state, observation)


def vector_instructions() -> str:
    """The square roots in the shoal's machine code: x86 and Arm spellings."""
    shoal = np.zeros(1, stepping.SHOAL)[0]
    physics.swim(shoal, 1, 1.0)
    code = physics.swim.inspect_asm(physics.swim.signatures[-1])
    packed = re.findall(r"sqrtps\s.*%([xyz]mm)|fsqrt\s+[vz]\d", code)
    scalar = re.findall(r"sqrtss|fsqrt\s+s\d", code)
    return f"Square roots in the kernel: {len(packed)} vector {set(packed)}, {len(scalar)} scalar"


def numpy_seconds(population: list, steps: int) -> float:
    """For whole episodes, scaled up from fewer steps."""
    wirings = [eel.wiring for eel in population]
    start = seconds(lambda: eel_numpy.evaluate(wirings, 0))
    whole = seconds(lambda: eel_numpy.evaluate(wirings, steps), warm_up=False)
    return start + (whole - start) * STEPS / steps


def env_step(env: gym.Env, action: object) -> float:
    def episode() -> None:
        env.reset(seed=0)
        for _ in range(STEPS):
            if env.step(action)[2]:
                env.reset()

    return seconds(episode, 20) / STEPS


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

    action, state = np.full(32, 0.3, np.float32), task.new_state()
    observation = task.observe(state)
    kernel = seconds(lambda: compiled_steps(task.rules, state, action, observation), 20) / STEPS
    floor = kernel + env_step(gym.make("CartPole-v1"), 0)
    peer = "the compiled step plus CartPole's"
    yield Row(
        "An eel step through gym.make", env_step(gym.make(TASK), action), peer, floor, None, 1
    )

    envs, actions = gym.make_vec(TASK, 64, threads=1), np.tile(action, (64, 1))
    envs.reset(seed=0)
    vector = seconds(lambda: envs.step(actions), 100) / 64
    yield Row("An eel step among 64 in gym.make_vec", vector, "NumPy", each / STEPS)


if __name__ == "__main__":
    report(rows())
    print(vector_instructions())
