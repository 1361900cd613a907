import gymnasium as gym
import pytest

from exapt_envs import task_ids


def used_task(task_id, **options):
    env = gym.make(task_id, **options)
    env.reset()
    env.step(env.action_space.sample())
    return env.unwrapped.task


def test_tasks_that_have_been_played_compare_by_their_options():
    first, second = (used_task("Exapt/Maze-v0", maze=2) for _ in range(2))
    assert first == second and hash(first) == hash(second)
    assert first != used_task("Exapt/Maze-v0", maze=3)
    assert first != used_task("Exapt/MazeExplore-v0", maze=2)


def test_an_unknown_world_is_named():
    with pytest.raises(ValueError, match="unknown world 'mazes'; did you mean 'maze'"):
        task_ids("mazes")
