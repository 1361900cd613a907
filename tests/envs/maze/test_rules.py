import math

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

from exapt_envs.maze import Act
from exapt_envs.maze.grid import MAX_SIDE
from exapt_envs.maze.rules import SIZE_SCALE
from exapt_envs.maze.text import built_in
from tests.envs.maze.plain import DIRECTIONS, PlainMaze

HOOK = "#####\n#..E#\n#S###\n#####\n"
VECTORS = {"FORWARD": [1, 0], "RIGHT": [0, 1], "BACKWARD": [-1, 0], "LEFT": [0, -1]}


def play(acts, task="Maze", **options):
    env = gym.make(f"Exapt/{task}-v0", **{"maze": HOOK, "render_mode": "ansi", **options})
    env.reset(seed=0)
    return env, [env.step(Act[name]) for name in acts.split()]


def test_the_finish_ends_the_episode_and_pays_the_whole_area():
    _, steps = play("MOVE_FORWARD FACE_RIGHT MOVE_FORWARD MOVE_FORWARD")
    assert [step[1] for step in steps] == pytest.approx(np.log([20 / 3, 1, 3 / 2, 2]))
    assert [step[2] for step in steps] == [False, False, False, True]
    assert steps[-1][4] == {
        "fitness": 20,
        "solved": 1,
        "distance": 0,
        "visited": 4,
        "row": 1,
        "column": 3,
    }


def test_exploring_goes_on_past_the_finish():
    acts = "MOVE_FORWARD FACE_RIGHT MOVE_FORWARD MOVE_FORWARD MOVE_BACKWARD STOP"
    env, steps = play(acts, "MazeExplore")
    assert steps[-1][4] == {
        "fitness": 80,
        "solved": 1,
        "distance": 0,
        "visited": 4,
        "row": 1,
        "column": 2,
    }
    solving = gym.make("Exapt/Maze-v0").unwrapped.task
    assert solving.final_info(env.unwrapped.state)["fitness"] == 20


def test_an_arrow_is_stored_by_the_compass_and_seen_from_the_runner():
    env, steps = play("MOVE_FORWARD PAINT_BACKWARD FACE_RIGHT MOVE_FORWARD")
    assert steps[2][0][16:18].tolist() == VECTORS["RIGHT"]
    assert env.render() == "#####\n#↓>E#\n#S###\n#####\n"


@pytest.mark.parametrize(("arrows", "row"), [("walkable", 2), ("blocking", 1)])
def test_both_arrow_rules(arrows, row):
    _, steps = play("PAINT_LEFT MOVE_FORWARD MOVE_BACKWARD STOP", arrows=arrows)
    assert steps[-1][4]["row"] == row


def test_the_trail_can_be_hidden():
    assert play("MOVE_FORWARD")[1][0][0][4:8].tolist() == [0, 0, 1, 0]
    assert not play("MOVE_FORWARD", senses_trail=False)[1][0][0][4:8].any()


@pytest.mark.parametrize("task", ["Maze", "MazeExplore"])
@pytest.mark.parametrize("arrows", ["walkable", "blocking"])
@pytest.mark.parametrize("number", [1, 5, 6])
def test_random_walks_equal_the_plain_rules(task, arrows, number):
    env = gym.make(f"Exapt/{task}-v0", maze=number, arrows=arrows)
    chances = np.array([200, 40, 10, 40, 40, 2, 2, 2, 2, 30, 0.2])
    for seed in range(3):
        plain = PlainMaze(built_in(number).text(), task == "MazeExplore", arrows == "blocking")
        env.reset(seed=seed)
        total, before = 0.0, plain.place
        for act in np.random.default_rng(seed).choice(11, 2000, p=chances / chances.sum()):
            observation, reward, terminated, truncated, info = env.step(act)
            total += reward
            assert (terminated, truncated) == (plain.act(Act(act).name), False)
            expected = [plain.get(where) == "WALL" for where in DIRECTIONS]
            expected += [plain.cell(where) in plain.visited for where in DIRECTIONS]
            for where in [*DIRECTIONS, "CURRENT"]:
                expected += VECTORS.get(plain.get(where), [0, 0])
            expected.append((plain.place != before) * (1 if act == Act.MOVE_FORWARD else -1))
            expected.append({Act.FACE_RIGHT: 1, Act.FACE_LEFT: -1}.get(act, 0))
            assert observation[:20].tolist() == expected
            assert abs(observation[20] - (1 - plain.steps / plain.horizon)) < 1e-6
            before = plain.place
            if terminated:
                break
        assert info == plain.info()
        assert total == pytest.approx(math.log(info["fitness"]))


def test_every_area_can_be_read_back_from_a_float32_observation():
    areas = np.arange(12, MAX_SIDE**2 + 1)
    observed = (np.log(areas) / SIZE_SCALE).astype(np.float32)
    assert (np.round(np.exp(observed.astype(float) * SIZE_SCALE)) == areas).all()


@pytest.mark.parametrize(("maze", "distinct"), [(None, 7), (3, 1), ("generated", 60)])
def test_which_maze_a_seed_draws(maze, distinct):
    env = gym.make("Exapt/Maze-v0", maze=maze, render_mode="ansi")
    drawn = [env.reset(seed=seed) and env.render() for seed in [*range(60), *range(60)]]
    assert drawn[:60] == drawn[60:]
    assert len(set(drawn)) == distinct


def test_pictures_have_one_size_and_show_paint():
    env, _ = play("MOVE_FORWARD PAINT_RIGHT MOVE_BACKWARD", render_mode="rgb_array")
    painted = env.render()
    env.reset()
    purple = (0x7A, 0x3F, 0xB0)
    assert (painted == purple).all(axis=2).any()
    assert not (env.render() == purple).all(axis=2).any()
    large, _ = play("", maze={"rows": MAX_SIDE, "columns": 7}, render_mode="rgb_array")
    assert large.render().shape == painted.shape


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("maze", [None, "generated"])
def test_gymnasium_accepts_the_env(maze):
    check_env(gym.make("Exapt/Maze-v0", maze=maze).unwrapped)
