"""Table 10.1's primitives as a plain recursive interpreter, with no shortcut."""

from tests.envs.maze.plain import DIRECTIONS

SYMBOLS = ["BLANK", "WALL", "CURRENT", *DIRECTIONS]
TERMINALS = [*SYMBOLS, "MOVE_FORWARD", "MOVE_BACKWARD"]
FUNCTIONS = {"GET": 1, "PAINT": 1, "FACE": 1, "DO": 2, "IF_WALL": 3, "IF_EQUAL": 4}


class Over(Exception):
    pass


def random_tree(rng, depth):
    if depth == 0 or rng.random() < 0.15:
        return (rng.choice(TERMINALS + TERMINALS[-2:]),)
    name = rng.choice(list(FUNCTIONS))
    return (name, *(random_tree(rng, depth - 1) for _ in range(FUNCTIONS[name])))


def as_text(tree):
    name, *arguments = tree
    return f"({name} {' '.join(map(as_text, arguments))})" if arguments else name


def act(maze, name):
    if maze.act(name):
        raise Over


def evaluate(maze, tree):
    name, *arguments = tree
    if name in SYMBOLS:
        return name
    if name.startswith("MOVE_"):
        aimed_at = maze.get(name.removeprefix("MOVE_"))
        act(maze, name)
        return aimed_at
    first = evaluate(maze, arguments[0])
    if name == "GET":
        return maze.get(first)
    if name == "PAINT":
        before = maze.get("CURRENT")
        if first in DIRECTIONS or first == "BLANK":
            act(maze, "ERASE" if first == "BLANK" else f"PAINT_{first}")
        return before
    if name == "FACE":
        if first in DIRECTIONS[1:]:
            act(maze, f"FACE_{first}")
        return maze.get("CURRENT")
    if name == "IF_WALL":
        return evaluate(maze, arguments[1 if maze.get(first) == "WALL" else 2])
    second = evaluate(maze, arguments[1])
    return second if name == "DO" else evaluate(maze, arguments[2 if first == second else 3])


def run(maze, tree):
    try:
        for _ in range(2 * maze.area):
            evaluate(maze, tree)
        act(maze, "STOP")
    except Over:
        return maze
