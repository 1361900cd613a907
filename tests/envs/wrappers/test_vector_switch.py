import gymnasium as gym
import numpy as np
import pytest
from gymnasium.vector import AutoresetMode

from exapt_envs import TaskSwitch, VectorTaskSwitch
from exapt_envs.maze import Act
from tests.envs.vector.helpers import assert_same, random_actions, step_and_restart

EXPLORE, MAZE = "Exapt/MazeExplore-v0", "Exapt/Maze-v0"
every_mode = pytest.mark.parametrize("mode", AutoresetMode)


def episodes_of(env, lengths, count):
    """Copy i stops after lengths[i] steps. Gives each copy's first episodes as (task, fitness)."""
    env.reset(seed=0)
    ages, found = np.zeros(len(lengths), int), [[] for _ in lengths]
    while min(map(len, found)) < count:
        ages += 1
        actions = np.where(ages == lengths, Act.STOP, Act.FACE_LEFT)
        *_, ended, _, info = step_and_restart(env, actions)
        last = info.get("final_info", info)
        for row in ended.nonzero()[0]:
            found[row].append((last["task"][row], last["fitness"][row]))
            ages[row] = -(env.metadata["autoreset_mode"] is AutoresetMode.NEXT_STEP)
    return [each[:count] for each in found]


def first_on_the_new_task(env, lengths, count=8):
    found = episodes_of(env, lengths, count)
    for task, fitness in (episode for each in found for episode in each):
        assert fitness == {EXPLORE: 100, MAZE: 100 / 22}[task]  # standing still in maze 1
    tasks = [[task for task, _ in each] for each in found]
    assert all(each == sorted(each, key=MAZE.__eq__) for each in tasks)
    return [each.index(MAZE) for each in tasks]


def vector(mode, count=2, **options):
    return gym.make_vec(EXPLORE, count, autoreset_mode=mode, **{"maze": 1, **options})


@every_mode
def test_episodes_are_counted_over_all_copies(mode):
    # Copy 0 finishes three before copy 1 finishes any, and copy 1 is not cut short.
    env = TaskSwitch(vector(mode), to=MAZE, after_episodes=3)
    assert type(env) is VectorTaskSwitch
    assert first_on_the_new_task(env, [2, 20]) == [3, 1]
    assert first_on_the_new_task(TaskSwitch(vector(mode), MAZE, after_episodes=3), [2, 2]) == [2, 2]


@every_mode
@pytest.mark.parametrize(("steps", "first"), [(12, 2), (13, 3), (18, 3)])
def test_autoreset_steps_are_not_counted(mode, steps, first):
    env = TaskSwitch(vector(mode), to=MAZE, after_steps=steps)
    assert first_on_the_new_task(env, [3, 3]) == [first, first]


@every_mode
def test_after_return(mode):
    env = TaskSwitch(vector(mode), to=MAZE, after_return=4.6, window=5)  # log(100) is 4.605
    assert first_on_the_new_task(env, [3, 3]) == [3, 3]
    never = TaskSwitch(vector(mode), to=MAZE, after_return=4.61, window=1)
    assert episodes_of(never, [3, 3], 4) == [[(EXPLORE, 100)] * 4] * 2


@every_mode
def test_a_third_stage_counts_from_the_second(mode):
    inner = TaskSwitch(vector(mode), to=MAZE, after_episodes=2)
    env = TaskSwitch(inner, to=EXPLORE, after_episodes=4, options={"maze": 5})
    fitness = [[each for _, each in copy] for copy in episodes_of(env, [2, 2], 5)]
    assert fitness == [[100, 100 / 22, 100 / 22, 200, 200]] * 2
    assert (env.stage, env.stages.tolist()) == (2, [2, 2])


@every_mode
@pytest.mark.parametrize("task_id", [EXPLORE, "CartPole-v1"])
def test_by_hand_each_copy_equals_a_single_switch(mode, task_id):
    """Forward, back and forward again, with observations, rewards, infos and seeds all equal."""
    to, settings = MAZE if task_id == EXPLORE else task_id, {"autoreset_mode": mode}
    singles = gym.make_vec(task_id, 4, "sync", settings, wrappers=[lambda e: TaskSwitch(e, to)])
    if task_id == EXPLORE:
        env = TaskSwitch(gym.make_vec(task_id, 4, **settings), to)
    else:
        env = TaskSwitch(gym.make_vec(task_id, 4, "sync", settings), to)
    assert_same(env.reset(seed=5), singles.reset(seed=5))
    mixed = 0
    for step, actions in enumerate(random_actions(env, 200)):
        if step % 50 == 10:
            env.stage = stage = 1 - step // 50 % 2
            singles.set_attr("stage", stage)
        assert_same(step_and_restart(env, actions), step_and_restart(singles, actions))
        assert env.stages.tolist() == list(singles.get_attr("stage"))
        mixed += len(set(env.stages)) > 1
    assert mixed > 20


def test_each_copy_is_drawn_from_its_own_side():
    env = TaskSwitch(vector("SameStep", render_mode="ansi"), MAZE, 1, options={"maze": 5})
    env.reset()
    env.step([Act.STOP, Act.ERASE])
    assert [frame.count("\n") for frame in env.render()] == [20, 10]


def test_an_id_inherits_from_a_sync_vector_too():
    env = TaskSwitch(gym.make_vec(EXPLORE, 2, "sync", maze=1), MAZE, after_episodes=2)
    assert first_on_the_new_task(env, [2, 2]) == [1, 1]


@pytest.mark.parametrize(
    ("to", "message"),
    [
        (lambda: "CartPole-v1", r"(?s)observation spaces differ.*22.*CartPole-v1: Box"),
        (lambda: gym.make_vec(MAZE, 3), "differ in size or autoreset mode"),
        (lambda: gym.make_vec(MAZE, 2, autoreset_mode="SameStep"), "differ in size or autoreset"),
        (lambda: gym.make(MAZE), "two single environments, or two vectors"),
    ],
)
def test_an_unfit_second_vector_is_refused(to, message):
    with pytest.raises((ValueError, TypeError), match=message):
        TaskSwitch(vector("NextStep"), to())


def test_a_vector_that_ignores_reset_masks_is_refused():
    with pytest.raises(ValueError, match="cannot reset some of its copies alone"):
        TaskSwitch(gym.make_vec("CartPole-v1", 2), gym.make_vec("CartPole-v1", 2))
