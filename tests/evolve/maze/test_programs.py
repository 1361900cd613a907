import random

import gymnasium as gym
import pytest

from exapt_envs.maze import Act, generate_maze
from exapt_envs.maze.text import built_in
from exapt_envs.task import COMPONENTS, FITNESS, STEPS
from exapt_evolve.evaluation import Evaluator
from exapt_evolve.programs.agents import Program, Programs
from exapt_evolve.programs.maze import MazeLanguage
from tests.envs.maze.plain import PlainMaze
from tests.evolve.maze import plain

LANGUAGE = MazeLanguage()
HOOK = "#####\n#..E#\n#S###\n#####\n"
LIFTED = 10**9
WALL_FOLLOWER = """
(DO (IF_WALL LEFT (IF_WALL FORWARD (FACE RIGHT) BLANK) (FACE LEFT))
    MOVE_FORWARD)"""


def replay(program, task="Exapt/MazeExplore-v0", seed=0, **options):
    env = gym.make(task, **options)
    observation, _ = env.reset(seed=seed)
    program.reset()
    acts, over = [], False
    while not over:
        acts.append(program.act(observation))
        observation, _, over, _, info = env.step(acts[-1])
    return acts, info


@pytest.mark.parametrize(
    ("setting", "expression", "acts", "value"),
    [
        ("", "MOVE_FORWARD", "MOVE_FORWARD", "BLANK"),
        ("", "MOVE_BACKWARD", "MOVE_BACKWARD", "WALL"),
        ("", "(GET LEFT)", "", "WALL"),
        ("", "(GET FORWARD)", "", "BLANK"),
        ("PAINT_RIGHT", "(GET CURRENT)", "", "RIGHT"),
        ("PAINT_RIGHT", "(GET WALL)", "", "RIGHT"),
        ("PAINT_RIGHT", "(PAINT LEFT)", "PAINT_LEFT", "RIGHT"),
        ("PAINT_RIGHT", "(DO (PAINT BLANK) (GET CURRENT))", "ERASE", "BLANK"),
        ("PAINT_RIGHT", "(DO (PAINT WALL) (PAINT CURRENT))", "", "RIGHT"),
        ("PAINT_RIGHT", "(FACE BACKWARD)", "FACE_BACKWARD", "LEFT"),
        ("PAINT_RIGHT", "(DO (FACE FORWARD) (FACE WALL))", "", "RIGHT"),
        ("PAINT_LEFT", "(DO MOVE_FORWARD MOVE_BACKWARD)", "MOVE_FORWARD MOVE_BACKWARD", "LEFT"),
        ("", "(IF_WALL RIGHT LEFT MOVE_FORWARD)", "", "LEFT"),
        ("", "(IF_WALL CURRENT MOVE_FORWARD CURRENT)", "", "CURRENT"),
        ("", "(IF_EQUAL MOVE_FORWARD BLANK WALL MOVE_BACKWARD)", "MOVE_FORWARD", "WALL"),
        ("", "(IF_EQUAL (GET LEFT) BLANK MOVE_BACKWARD RIGHT)", "", "RIGHT"),
    ],
)
def test_each_primitive(setting, expression, acts, value):
    """The program ends by turning right if the expression has the value, and left if not."""
    before = f"({setting.replace('_', ' ')})" if setting else "BLANK"
    text = f"(DO {before} (IF_EQUAL {expression} {value} (FACE RIGHT) (FACE LEFT)))"
    expected = [Act[name] for name in f"{setting} {acts} FACE_RIGHT".split()]
    taken, _ = replay(Program.parse(text, LANGUAGE), maze=HOOK, horizon=len(expected))
    assert taken == expected


def test_a_program_stops_after_two_executions_for_each_cell():
    acts, _ = replay(Program.parse("(DO (FACE LEFT) (PAINT LEFT))", LANGUAGE), maze=HOOK)
    assert acts == [Act.FACE_LEFT, Act.PAINT_LEFT] * 40 + [Act.STOP]
    assert replay(Program.parse("(GET LEFT)", LANGUAGE), maze=HOOK)[0] == [Act.STOP]


def test_a_wall_follower_solves_just_the_mazes_that_allow_it():
    follower = Programs.of(LANGUAGE, [Program.parse(WALL_FOLLOWER, LANGUAGE)])
    results = [Evaluator("Exapt/Maze-v0", {"maze": n}).evaluate(follower) for n in range(1, 8)]
    assert [result.components["solved"][0] for result in results] == [1, 1, 0, 0, 1, 0, 0]


def random_programs(seed, count):
    rng = random.Random(seed)
    trees = [plain.random_tree(rng, rng.randint(1, 5)) for _ in range(count)]
    agents = [Program.parse(plain.as_text(tree), LANGUAGE) for tree in trees]
    return trees, Programs.of(LANGUAGE, agents)


@pytest.mark.parametrize("task", ["Exapt/Maze-v0", "Exapt/MazeExplore-v0"])
@pytest.mark.parametrize("arrows", ["walkable", "blocking"])
@pytest.mark.parametrize("horizon", [LIFTED, None, 97])
def test_the_shortcut_and_the_controller_equal_the_plain_interpreter(task, arrows, horizon):
    for seed, maze in enumerate([built_in(6).text(), generate_maze(6, 7, seed=0, loops=0.5)]):
        trees, programs = random_programs(f"{task}{arrows}{horizon}{seed}", 60)
        evaluator = Evaluator(task, {"maze": maze, "arrows": arrows, "horizon": horizon})
        outcomes = evaluator.evaluate(programs).outcomes
        assert (outcomes == evaluator.evaluate(list(programs)).outcomes).all()
        for tree, outcome in zip(trees, outcomes, strict=True):
            ended = plain.run(
                PlainMaze(maze, "Explore" in task, arrows == "blocking", horizon), tree
            )
            assert [outcome[FITNESS], *outcome[COMPONENTS:]] == list(ended.info().values())
            assert outcome[STEPS] == ended.steps


@pytest.mark.parametrize("maze", [None, {"rows": 9, "columns": 12, "rooms": 1}])
def test_stored_programs_replay_through_gymnasium(maze):
    _, programs = random_programs(1, 12)
    for seed in range(3):
        results = Evaluator("Exapt/Maze-v0", {"maze": maze}).evaluate(programs, seed)
        for program, outcome in zip(programs, results.outcomes, strict=True):
            stored = Program.from_data(program.to_data())
            acts, info = replay(stored, "Exapt/Maze-v0", seed, maze=maze)
            assert (info["fitness"], len(acts)) == (outcome[FITNESS], outcome[STEPS])
