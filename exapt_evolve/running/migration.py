"""Migration between niches (Graham 2008, sections 6.3.4 and 6.4.5)."""

from exapt_envs.compiled import entry
from exapt_envs.compiled.rng import Rng
from exapt_envs.spaces import Floats
from exapt_envs.task import SCORE, VIABLE
from exapt_evolve.evaluation import Results
from exapt_evolve.methods.selection import tournament_winner, viable_rows
from exapt_evolve.running.niche import Niche


@entry
def _pioneer(rng: Rng, outcomes: Floats, tournament: int) -> int:
    entrants = viable_rows(outcomes)
    return tournament_winner(rng, outcomes, entrants, tournament) if len(entrants) else -1


@entry
def _vacancy(residents: Floats, pioneer: Floats) -> int:
    """The least fit resident, if the pioneer is viable and beats the least fit viable one."""
    if pioneer[0, VIABLE] == 0:
        return -1
    worst, beats_one, any_viable = 0, False, False
    for row in range(len(residents)):
        viable, score = residents[row, VIABLE], residents[row, SCORE]
        if (viable, score) < (residents[worst, VIABLE], residents[worst, SCORE]):
            worst = row
        any_viable |= viable > 0
        beats_one |= viable > 0 and score < pioneer[0, SCORE]
    return worst if beats_one or not any_viable else -1


def migrate(rng: Rng, source: Niche, destination: Niche, tournament: int) -> bool:
    """Let one pioneer try the move, between evaluation and `tell`. Gives whether it settled."""
    chosen = _pioneer(rng, source.results.outcomes, tournament)
    if chosen < 0:
        return False
    residents = destination.results
    errors = residents.case_errors
    trial: Results = destination.evaluator.evaluate(
        source.only(chosen), destination.episode_seed, None, errors is not None
    )
    destination.evaluations += 1
    destination.steps += trial.total_steps
    place = _vacancy(residents.outcomes, trial.outcomes)
    if place < 0:
        return False
    agent = source.agents[chosen]
    destination.method.take_migrant(place, agent)
    if isinstance(destination.agents, list):  # which may be a copy of the method's own
        destination.agents[place] = agent
    residents.outcomes[place] = trial.outcomes[0]
    if errors is not None and trial.case_errors is not None:
        errors[place] = trial.case_errors[0]
    return True
