"""The E0 arm of board-combination, written competently with DEAP and SciPy."""

import operator
import random

import numpy as np
from deap import base, creator, tools
from scipy import ndimage

ROWS, COLUMNS, POPULATION = 30, 14, 50
STRANDS = (ROWS, COLUMNS, 4)

creator.create("Area", base.Fitness, weights=(1.0,))
creator.create("Boxes", list, fitness=creator.Area)


def relaxed_lea(boxes):
    # A blank border joins every region that touches an edge into region 1.
    blank = bytearray(b"\1" * ((ROWS + 2) * (COLUMNS + 2)))
    for row, column, _ in boxes:
        blank[(row + 1) * (COLUMNS + 2) + column + 1] = 0
    labels, count = ndimage.label(np.frombuffer(blank, bool).reshape(ROWS + 2, -1), _SIDES)
    return (1 + (np.bincount(labels.ravel())[2:].max() if count > 1 else 0),)


_SIDES = ndimage.generate_binary_structure(2, 1)


def evaluated(boxes):
    individual = creator.Boxes(boxes)
    individual.fitness.values = relaxed_lea(individual)
    return individual


def random_individual():
    length = random.randint(1, 50)
    return evaluated(
        (random.randint(2, 15), random.randint(3, 10), random.randrange(4)) for _ in range(length)
    )


def mutant(parent):
    boxes = list(parent)
    kinds = ["point"] + ["delete"] * (len(boxes) > 1) + ["insert"] * (len(boxes) < 400)
    kind = random.choice(kinds)
    index = random.randrange(len(boxes) + (kind == "insert"))
    if kind == "insert":
        boxes.insert(index, tuple(map(random.randrange, STRANDS)))
    elif kind == "delete":
        del boxes[index]
    else:
        gene, strand = list(boxes[index]), random.randrange(3)
        gene[strand] = (gene[strand] + random.randrange(1, STRANDS[strand])) % STRANDS[strand]
        boxes[index] = tuple(gene)
    return boxes


def hybrid(first, second):
    shared = [a if random.random() < 0.5 else b for a, b in zip(first, second, strict=False)]
    rest = max(first, second, key=len)[len(shared) :]
    return shared + [gene for gene in rest if random.random() < 0.5]


def run(seed, generations=5000):
    """The last generation's best fitness."""
    random.seed(seed)
    by_fitness = operator.attrgetter("fitness")
    population = [
        max((random_individual() for _ in range(10)), key=by_fitness) for _ in range(POPULATION)
    ]
    logbook = tools.Logbook()
    for generation in range(1, generations):
        children = [max(reversed(population), key=by_fitness)]
        for parent in tools.selTournament(population, POPULATION - 1, 2):
            if random.random() < 0.1:
                children.append(evaluated(hybrid(parent, *tools.selTournament(population, 1, 2))))
            else:
                children.append(evaluated(mutant(parent)))
        population = children
        if generation % 20 == 0:
            logbook.record(generation=generation, best=population[0].fitness.values[0])
    return max(population, key=by_fitness).fitness.values[0]
