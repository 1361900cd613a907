"""Your own optimiser's loop: CMA-ES searches a vector, which becomes the eel's network."""

import numpy as np
from cmaes import SepCMA

from exapt_evolve import Evaluator
from exapt_evolve.networks import DirectEncoding


def main(generations: int = 100, population: int = 48) -> float:
    evaluator = Evaluator("Exapt/EelSwim-v0")
    encoding = DirectEncoding(*evaluator.arenas[0].spaces, hidden=8)
    optimiser = SepCMA(np.zeros(encoding.size), sigma=1.0, population_size=population, seed=0)
    for generation in range(generations):
        vectors = [optimiser.ask() for _ in range(population)]
        results = evaluator.evaluate([encoding.network(vector) for vector in vectors])
        optimiser.tell(list(zip(vectors, -results.score, strict=True)))
        best = results.components["body_lengths"][results.best()]
        print(f"generation {generation}: {best:.2f} body lengths")
    return best


if __name__ == "__main__":
    main()
