"""Choosing parents, for every genetic algorithm here."""

from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from exapt_envs.compiled import entry, kernel
from exapt_envs.compiled.rng import Rng, below, uniform
from exapt_envs.spaces import Floats
from exapt_envs.task import SCORE, VIABLE

# A plan has a row for each child: how it is made, and from which parents (-1 for none).
Plan: TypeAlias = NDArray[np.int64]
OPERATION, FIRST, SECOND = range(3)
# A TWIN is the other child of the CROSS in the row above, and has its parents swapped.
COPY, MUTATE, CROSS, TWIN = range(4)


def copies(parents: NDArray[np.int64]) -> Plan:
    """The plan that copies each of `parents`."""
    return np.column_stack([np.full(len(parents), COPY), parents, np.full(len(parents), -1)])


def mutations(parents: ArrayLike) -> Plan:
    """The plan that mutates each of `parents`."""
    return np.column_stack(np.broadcast_arrays(MUTATE, parents, -1)).astype(np.int64)


def crossovers(firsts: ArrayLike, seconds: ArrayLike) -> Plan:
    """The plan that crosses each of `firsts` with one of `seconds`."""
    return np.column_stack(np.broadcast_arrays(CROSS, firsts, seconds)).astype(np.int64)


@kernel
def require_sound(plan: Plan, parents: int) -> None:
    """Anyone may write a plan, and compiled code does not check its indices."""
    sound = plan.shape[1] > SECOND
    for row in range(len(plan) if sound else 0):
        operation, first, second = plan[row, OPERATION], plan[row, FIRST], plan[row, SECOND]
        sound &= COPY <= operation <= TWIN and 0 <= first < parents
        sound &= operation != CROSS or 0 <= second < parents
        if operation == TWIN:
            sound &= row > 0 and plan[row - 1, OPERATION] == CROSS
            sound &= plan[row - 1, FIRST] == second and plan[row - 1, SECOND] == first
    if not sound:
        raise ValueError(
            "the plan names an operation or a parent that is not there, or a twin without its cross"
        )


@entry
def check_plan(plan: Plan, parents: int) -> None:
    """`require_sound`, for an encoding that breeds in Python."""
    require_sound(plan, parents)


@kernel
def viable_rows(outcomes: Floats) -> NDArray[np.int64]:
    rows, count = np.empty(len(outcomes), np.int64), 0
    for row in range(len(outcomes)):
        rows[count] = row
        count += outcomes[row, VIABLE] > 0
    return rows[:count]


@kernel
def tournament_winner(
    rng: Rng, outcomes: Floats, entrants: NDArray[np.int64], size: int, upset: float = 0.0
) -> int:
    winner = entrants[below(rng, len(entrants))]
    for _ in range(size - 1):
        rival = entrants[below(rng, len(entrants))]
        beaten = outcomes[rival, SCORE] > outcomes[winner, SCORE]
        winner = rival if beaten != (upset > 0 and uniform(rng) < upset) else winner
    return int(winner)


@kernel
def _outranks(outcomes: Floats, row: int, other: int, newest: bool) -> bool:
    score, rival = outcomes[row, SCORE], outcomes[other, SCORE]
    return bool(score > rival or (score == rival and row != other and (row > other) == newest))


@kernel
def _next_elite(outcomes: Floats, entrants: NDArray[np.int64], newest: bool, last: int) -> int:
    """The best entrant that ranks below `last`, or the best of all if that is -1."""
    best = -1
    for row in entrants:
        if (best < 0 or _outranks(outcomes, row, best, newest)) and (
            last < 0 or _outranks(outcomes, last, row, newest)
        ):
            best = row
    return int(best)


@kernel
def _write(plan: Plan, row: int, operation: int, first: int, second: int) -> None:
    plan[row, OPERATION], plan[row, FIRST], plan[row, SECOND] = operation, first, second


@entry
def plan_generation(
    rng: Rng,
    outcomes: Floats,
    plan: Plan,
    tournament: int,
    crossover: float,
    reproduction: float,
    twins: bool,
    newest_elite: bool,
    elites: int = 1,
    upset: float = 0.0,
) -> None:
    """Fill `plan`: the elites first, then children of viable tournament winners.

    With nobody viable there are no parents, and the population stays as it is.
    """
    entrants = viable_rows(outcomes)
    if len(entrants) == 0:
        for row in range(len(plan)):
            _write(plan, row, COPY, row, -1)
        return
    # However small the population, one place is left for a child.
    elites, elite = max(1, min(elites, len(entrants), len(plan) - 1)), -1
    for row in range(elites):
        elite = _next_elite(outcomes, entrants, newest_elite, elite)
        _write(plan, row, COPY, elite, -1)
    for row in range(elites, len(plan)):
        if twins and plan[row - 1, OPERATION] == CROSS:
            _write(plan, row, TWIN, plan[row - 1, SECOND], plan[row - 1, FIRST])
            continue
        draw, first = uniform(rng), tournament_winner(rng, outcomes, entrants, tournament, upset)
        if draw < crossover:
            second = tournament_winner(rng, outcomes, entrants, tournament, upset)
            _write(plan, row, CROSS, first, second)
        else:
            _write(plan, row, COPY if draw < crossover + reproduction else MUTATE, first, -1)
