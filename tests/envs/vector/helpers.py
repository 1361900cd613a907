import numpy as np
from gymnasium.vector import AutoresetMode


def random_actions(env, steps):
    env.action_space.seed(0)
    return [env.action_space.sample() for _ in range(steps)]


def assert_same(ours, theirs):
    """Exact equality of nested results."""
    if isinstance(ours, dict):
        assert ours.keys() == theirs.keys()
        assert_same(list(ours.values()), [theirs[key] for key in ours])
    elif isinstance(ours, tuple | list) or getattr(ours, "dtype", None) == np.dtype(object):
        for one, other in zip(ours, theirs, strict=True):
            assert_same(one, other)
    else:
        np.testing.assert_array_equal(ours, theirs, strict=True)


def step_and_restart(env, actions):
    """Where there is no autoreset, a reset follows, and its results join the observations."""
    observations, *rest = env.step(actions)
    ended = rest[1] | rest[2]
    if ended.any() and env.metadata["autoreset_mode"] is AutoresetMode.DISABLED:
        observations = observations, *env.reset(options={"reset_mask": ended})
    return observations, *rest
