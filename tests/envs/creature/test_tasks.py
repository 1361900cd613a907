"""The tasks as Gymnasium environments."""

import copy
import gc
import pickle
import subprocess
import sys
import weakref

import gymnasium as gym
import numpy as np
import pytest

from exapt_envs import task_ids
from exapt_envs.creature.drawing import SEGMENT_COLOURS
from tests.envs.creature.rig import box, gait, hold, needs_pybullet, on_both_engines, start

NAMES = [task_id[6:-3] for task_id in task_ids("creature")]


def play(env, actions):
    return np.array([env.step(action)[0] for action in actions])


def test_all_tasks_share_their_spaces():
    envs = [gym.make(task_id, body="snake") for task_id in task_ids("creature")]
    assert all(env.observation_space == envs[0].observation_space for env in envs)
    assert all(env.action_space == gym.spaces.Box(-1, 1, (28,)) for env in envs)


@on_both_engines
@pytest.mark.parametrize("name", NAMES)
def test_a_seed_fixes_an_episode_whatever_came_before(engine, name):
    options = {"engine": engine, "body": "basket", "horizon": 220, "time_step": 0.005}
    used, other = start(name, seed=1, **options), start(name, seed=2, **options)
    actions = gait(used, 220, size=0.3)
    first, second = play(used, actions), play(other, actions)
    assert np.array_equal(first, second) != used.task.seeded
    assert all(observation in used.observation_space for observation in first)
    other.reset(seed=1)
    used.close()
    assert np.array_equal(play(other, actions), first)


@on_both_engines
def test_frame_skip_repeats_the_action(engine):
    fine, coarse = (start("RoughTerrain", engine=engine, horizon=150, frame_skip=n) for n in (1, 4))
    actions = gait(fine, 38)
    for action in actions.repeat(4, 0)[:150]:
        *_, expected = fine.step(action)
    steps = [coarse.step(action) for action in actions]
    assert [step[2] for step in steps] == [False] * 37 + [True]
    assert steps[-1][4] == expected and coarse.task.max_steps == 38
    assert sum(step[1] for step in steps) == pytest.approx(expected["fitness"])


@pytest.mark.parametrize("name", ["RoughTerrain", "SphereCatch"])
@pytest.mark.parametrize("duplicate", [copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))])
def test_a_copy_continues_identically(name, duplicate):
    env = start(name)
    actions = gait(env, 400)
    play(env, actions[:190])
    twin = duplicate(env)
    expected = play(env, actions[190:])
    del env
    assert np.array_equal(play(twin, actions[190:]), expected)
    twin.reset(seed=0)
    assert np.array_equal(play(twin, actions)[190:], expected)


@needs_pybullet
def test_pybullet_refuses_what_it_cannot_do():
    with pytest.raises(TypeError, match="cannot be copied"):
        copy.deepcopy(start("Jump", engine="pybullet"))
    root = {"parent": -1, "size": [1, 1, 1], "centre": [0, 0, 0]}
    with pytest.raises(ValueError, match="60 segments at most"):
        start("Jump", engine="pybullet", body={"segments": [root] + [{**root, "parent": 0}] * 60})


@on_both_engines
def test_a_nan_action_is_refused_and_changes_nothing(engine):
    env, untouched = start("Jump", engine=engine), start("Jump", engine=engine)
    action = np.zeros(32)
    action[5] = np.nan
    with pytest.raises(ValueError, match="value 5 is nan"):
        env.step(action)
    assert np.array_equal(hold(env, 9)[0], hold(untouched, 9)[0])


@on_both_engines
@pytest.mark.parametrize("name", NAMES)
def test_a_body_with_no_joints_runs(engine, name):
    *_, terminated, _, info = hold(start(name, engine=engine, body=box(1, 2, 3), horizon=60), 60)
    assert terminated and not info["exploded"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"engine": "bullet"}, "did you mean 'pybullet'"),
        ({"time_step": 0.003}, "does not divide"),
        ({"weights": {"distanse": 1}}, "did you mean 'distance'"),
        ({"weights": {"distance": 2}}, "weights.distance"),
        ({"weights": {"transport": 1}}, "needs spheres"),
        ({"weights": {"time_on_ground": 1}}, "give some weight"),
    ],
)
def test_bad_options(options, message):
    with pytest.raises(ValueError, match=message):
        start("FlatTerrain", **options)


@needs_pybullet
@pytest.mark.parametrize(("missing", "other"), [("pybullet", "mujoco"), ("mujoco", "pybullet")])
def test_a_missing_engine_says_what_to_do_and_the_other_is_silent(missing, other, tmp_path):
    script = f"""
import sys; sys.modules[{missing!r}] = None
import gymnasium as gym
env = gym.make("exapt_envs:Exapt/Jump-v0", engine={other!r})
env.reset(); env.step(env.action_space.sample()); env.close()
try: gym.make("Exapt/Jump-v0", engine={missing!r})
except ValueError as error: print(error, end="")
"""
    done = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, cwd=tmp_path, check=True
    )
    assert done.stdout.startswith(f"the engine {missing!r} is not installed")
    assert f"Use engine={other!r}, or run `pip install {missing}`" in done.stdout
    assert not done.stderr and not list(tmp_path.iterdir())


@pytest.mark.parametrize("name", ["RoughTerrain", "SphereCatch", "Water"])
def test_the_camera_follows_the_creature(name):
    env = start(name, body=box(3, 3, 3), render_mode="rgb_array", picture_size=(120, 90))
    env.state.engine.data.qpos[:3] += 20, -10, 1
    hold(env, 120)
    frame = env.render()
    assert frame.shape == (90, 120, 3) and frame.dtype == np.uint8
    assert frame[45, 60].argmax() == SEGMENT_COLOURS[0].argmax()
    assert frame[45, 60, 0] > 1.5 * frame[45, 60, 2]


def test_an_exploded_creature_can_be_drawn():
    env = start("RoughTerrain", render_mode="rgb_array", picture_size=(64, 48))
    env.state.engine.data.qvel[:] = np.nan
    assert hold(env, 1)[4]["exploded"]
    assert env.render().std() > 5


@on_both_engines
def test_a_finished_environment_frees_its_engine_at_once(engine):
    """Evolution builds one for every creature, so none may wait for the cycle collector."""
    env = start("SphereCatch", engine=engine)
    hold(env, 2)
    forgotten = weakref.ref(env.state.engine)
    gc.disable()
    try:
        del env
        assert forgotten() is None
    finally:
        gc.enable()
