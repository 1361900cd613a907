import pickle

import gymnasium as gym
import numpy as np
import pytest

from exapt_envs.maze import generate_maze
from exapt_envs.maze.tasks import Maze
from exapt_envs.maze.text import BUILT_IN, built_in, parse
from tests.envs.maze.plain import PlainMaze

CLEAN = "######\n#...E#\n#S.#.#\n######\n"


def wall_follower_solves(text, hand, other):
    maze = PlainMaze(text)
    for _ in range(4 * maze.area):
        way = next(w for w in (hand, "FORWARD", other, "BACKWARD") if maze.get(w) != "WALL")
        maze.act(f"FACE_{way}")
        maze.act("MOVE_FORWARD")
    return maze.finish in maze.visited


def test_the_seven_mazes_have_the_published_sizes_and_variety():
    texts = {number: built_in(number).text() for number in BUILT_IN}
    sizes = [(len(text.split()), text.index("\n")) for text in texts.values()]
    assert sizes == [(10, 10), (30, 20), (30, 30), (30, 30), (20, 10), (10, 10), (10, 10)]
    assert [number for number in texts if PlainMaze(texts[number]).cycles() == 0] == [1, 2]
    for hands in [("LEFT", "RIGHT"), ("RIGHT", "LEFT")]:
        assert [n for n in texts if not wall_follower_solves(texts[n], *hands)] == [3, 4, 6, 7]


@pytest.mark.parametrize("seed", range(40))
def test_generated_mazes_are_closed_connected_and_as_asked(seed):
    rows, columns = np.random.default_rng(seed).integers(5, 24, 2).tolist()
    for recipe in ({}, {"loops": 1.0}, {"rooms": 3}):
        text = generate_maze(rows, columns, seed=seed, **recipe)
        plain, layout = PlainMaze(text), parse(text)
        assert plain.area == rows * columns and layout.columns == columns
        found = {divmod(cell, columns): d for cell, d in enumerate(layout.distances) if d >= 0}
        assert found == plain.distances() and found.keys() == plain.open
        if "loops" not in recipe:
            assert (plain.cycles() > 0) == bool(recipe)


def test_the_generator_is_seeded_and_opens_loops():
    assert generate_maze(seed=1) == generate_maze(seed=1) != generate_maze(seed=2)
    assert PlainMaze(generate_maze(seed=1, loops=0.3)).cycles() > 0
    assert Maze.parse({"maze": {"seed": 1}}).episode_rules(5).cells.tolist() == (
        parse(generate_maze(seed=1)).cells.tolist()
    )


@pytest.mark.parametrize(
    "saved",
    [
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        "\ufeff" + CLEAN.strip(),
        "\n\n" + CLEAN.replace("\n", "  \n\n") + "\x1a",
        "".join(f"    {row}\n" for row in CLEAN.split()),
        CLEAN.replace(".", " "),
        CLEAN.replace(".", "\xa0"),
        CLEAN.replace("...", "…").lower(),
        *("".join(gap.join(row) + "\n" for row in CLEAN.split()) for gap in " ,;\t"),
        "".join(",".join(row).replace(".", "") + ",,\n" for row in CLEAN.split()) + ",,,,\n",
    ],
)
def test_a_maze_as_people_save_it(saved, tmp_path):
    path = tmp_path / "my maze #1.txt"
    path.write_bytes(saved.encode())
    for given in (saved, path, str(path), saved.splitlines()):
        assert Maze.parse({"maze": given}).maze == CLEAN


@pytest.mark.parametrize(
    ("maze", "message"),
    [
        ("\n#####\n#S.E#\n#..#\n#####", "line 4: the maze is ragged: .* 4 cells, .* have 5"),
        ("######\n#S.E#\n#####", "line 1: the maze is ragged"),
        ("#####\n#S.E.\n#####", "line 2, column 5: the maze is open at the edge"),
        ("#####\n#S.E#\n## ##", "line 3, column 3: the maze is open at the edge"),
        ("#####\n#..E#\n#####", "lines 1 to 3 has no start"),
        ("#####\n#S..#\n#####", "lines 1 to 3 has no finish"),
        ("#####\n#SSE#\n#####", "line 2, column 3: another S, after .* line 2, column 2"),
        ("#####\n#S#E#\n#####", "from S at line 2, column 2 to E at line 2, column 4"),
        ("#####\n#SxE#\n#####", "line 2, column 3: unknown symbol 'x'"),
        ("\n \n", "the maze is empty"),
        ("#" * 501 + "\n", "at most 500 rows and columns, not 1 by 501"),
        ("no such file.txt", "cannot read the maze file no such file.txt"),
        (0, "a number from 1 to 7"),
        (True, "a number from 1 to 7"),
        ({"rows": 2}, "rows: Input should be greater than or equal to 5"),
        ({"colums": 9}, "did you mean 'columns'"),
    ],
)
def test_a_bad_maze_is_refused_with_its_place(maze, message):
    with pytest.raises(ValueError, match=message):
        gym.make("Exapt/Maze-v0", maze=maze)


def test_errors_name_the_file(tmp_path):
    path = tmp_path / "bad.txt"
    path.write_text(CLEAN.replace("S", "?"))
    with pytest.raises(ValueError, match=r"bad\.txt: line 3, column 2"):
        Maze.parse({"maze": path})
    path.write_text(CLEAN, "utf-16")
    with pytest.raises(ValueError, match=r"bad\.txt is not UTF-8"):
        Maze.parse({"maze": path})


def test_a_copy_outlives_the_file(tmp_path):
    path = tmp_path / "maze.txt"
    path.write_text(CLEAN)
    task = Maze.parse({"maze": path})
    path.unlink()
    assert pickle.loads(pickle.dumps(task)).maze == CLEAN
