"""The maze runner in DEAP. As in DEAP's own ant example, a tree compiles to nested closures."""

import random
from collections import deque
from collections.abc import Callable, Sequence
from typing import Any

from deap import base, gp, tools

FORWARD, RIGHT, BACKWARD, LEFT, BLANK, WALL, CURRENT = range(7)
MAX_SIZE = 500
Code = Callable[[], int]


class Maze:
    def __init__(self, text: str) -> None:
        symbols, columns = "".join(text.split()), text.index("\n")
        self.cells = [WALL if symbol == "#" else BLANK for symbol in symbols]
        self.start, self.finish = symbols.index("S"), symbols.index("E")
        self.offsets = (-columns, 1, columns, -1)
        self.distances, queue = {self.finish: 0}, deque([self.finish])
        while queue:
            cell = queue.popleft()
            for beside in (cell + offset for offset in self.offsets):
                if self.cells[beside] == BLANK and beside not in self.distances:
                    self.distances[beside] = self.distances[cell] + 1
                    queue.append(beside)


def _runner() -> tuple[gp.PrimitiveSet, Callable[[Code, Maze, bool], float]]:
    """The primitives, and a judge. They share the runner in closure cells, Python's quickest."""
    cells: list[int] = []
    offsets: Sequence[int] = ()
    visited: set[int] = set()
    place = facing = 0

    def look(where: int) -> int:
        content = cells[place + offsets[(facing + where) & 3] if where < BLANK else place]
        return (content - facing) & 3 if content < BLANK else content

    def move(direction: int) -> Code:
        def code() -> int:
            nonlocal place
            target = place + offsets[(facing + direction) & 3]
            content = cells[target]
            if content != WALL:
                place = target
                visited.add(target)
            return (content - facing) & 3 if content < BLANK else content

        return code

    def paint(argument: Code) -> Code:
        def code() -> int:
            arrow, before = argument(), cells[place]
            if arrow <= BLANK:
                cells[place] = BLANK if arrow == BLANK else (facing + arrow) & 3
            return (before - facing) & 3 if before < BLANK else before

        return code

    def face(argument: Code) -> Code:
        def code() -> int:
            nonlocal facing
            if (direction := argument()) < BLANK:
                facing = (facing + direction) & 3
            content = cells[place]
            return (content - facing) & 3 if content < BLANK else content

        return code

    def do(first: Code, second: Code) -> Code:
        def code() -> int:
            first()
            return second()

        return code

    def judge(code: Code, maze: Maze, explore: bool) -> float:
        nonlocal cells, offsets, visited, place, facing
        cells, offsets, place, facing = maze.cells.copy(), maze.offsets, maze.start, 0
        visited, finish = {place}, None if explore else maze.finish
        for _ in range(2 * len(cells)):
            code()
            if finish in visited:
                return len(cells)
        return len(cells) * len(visited) if explore else len(cells) / (maze.distances[place] + 1)

    primitives = gp.PrimitiveSet("maze", 0)
    names = ["FORWARD", "RIGHT", "BACKWARD", "LEFT", "BLANK", "WALL", "CURRENT"]
    for value, name in enumerate(names):
        primitives.addTerminal(lambda value=value: value, name)
    primitives.addTerminal(move(FORWARD), "MOVE_FORWARD")
    primitives.addTerminal(move(BACKWARD), "MOVE_BACKWARD")
    primitives.addPrimitive(lambda a: lambda: look(a()), 1, "GET")
    primitives.addPrimitive(paint, 1, "PAINT")
    primitives.addPrimitive(face, 1, "FACE")
    primitives.addPrimitive(do, 2, "DO")
    primitives.addPrimitive(lambda a, b, c: lambda: b() if look(a()) == WALL else c(), 3, "IF_WALL")
    primitives.addPrimitive(lambda a, b, c, d: lambda: c() if a() == b() else d(), 4, "IF_EQUAL")
    return primitives, judge


PRIMITIVES, _judge = _runner()


class Fitness(base.Fitness):
    weights = (1.0,)


class Individual(gp.PrimitiveTree):
    def __init__(self, nodes: Sequence[Any]) -> None:
        super().__init__(nodes)
        self.fitness = Fitness()


def from_names(names: Sequence[str]) -> Individual:
    return Individual([PRIMITIVES.mapping[name] for name in names])


def evaluate(individual: Individual, mazes: Sequence[Maze], explore: bool) -> float:
    code = gp.compile(individual, PRIMITIVES)
    return sum(_judge(code, maze, explore) for maze in mazes)


def _sized(largest: int) -> list[Any]:
    """Expand random leaves until a size that is drawn up to `largest` would be passed."""
    size, terminals = random.randint(1, largest), PRIMITIVES.terminals[object]
    nodes = [random.choice(terminals)]
    while len(nodes) + (function := random.choice(PRIMITIVES.primitives[object])).arity <= size:
        while nodes[point := random.randrange(len(nodes))].arity:
            pass
        nodes[point : point + 1] = [function, *random.choices(terminals, k=function.arity)]
    return nodes


def _child(population: list[Individual]) -> Individual:
    parent, mate = tools.selTournament(population, 2, tournsize=3)
    child = Individual(parent)
    cut = child.searchSubtree(random.randrange(len(child)))
    room = MAX_SIZE - len(child) + cut.stop - cut.start
    if random.random() < 0.5:
        child[cut] = _sized(room)
        return child
    branch = mate.searchSubtree(random.randrange(len(mate)))
    while branch.stop - branch.start > room:
        branch = mate.searchSubtree(branch.start + 1)
    child[cut] = mate[branch]
    return child


def run(mazes: Sequence[Maze], seed: int, exploring: int, generations: int = 100) -> float:
    """The best final fitness of a run whose first generations are rewarded for `exploring`."""
    random.seed(seed)
    population = [Individual(_sized(40)) for _ in range(50)]
    for generation in range(generations):
        if generation not in (0, exploring):
            population = tools.selBest(population, 1) + [_child(population) for _ in range(49)]
        for individual in population:
            if generation == exploring or not individual.fitness.valid:
                individual.fitness.values = (evaluate(individual, mazes, generation < exploring),)
    return float(tools.selBest(population, 1)[0].fitness.values[0])
