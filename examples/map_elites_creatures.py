"""MAP-Elites over creature bodies, in pyribs' archive: the best traveller of each size and height.

Needs the extra examples.
"""

import numpy as np
from ribs.archives import GridArchive

from exapt_envs.compiled.rng import new_rng
from exapt_evolve import Evaluator
from exapt_evolve.creatures.method import CreatureEncoding
from exapt_evolve.creatures.settings import CreatureSettings
from exapt_evolve.methods.selection import mutations


def main(rounds: int = 50, batch: int = 32, horizon: int = 1000) -> GridArchive:
    evaluator = Evaluator("Exapt/FlatTerrain-v0", {"horizon": horizon})
    encoding, rng = CreatureEncoding(CreatureSettings()), new_rng(0)
    archive = GridArchive(
        solution_dim=(), solution_dtype=object, dims=[12, 8], ranges=[(1, 25), (0, 16)], seed=0
    )
    for turn in range(rounds):
        if archive.empty:
            creatures = encoding.random(batch, rng)
        else:
            parents = list(archive.sample_elites(batch)["solution"])
            creatures = encoding.breed(parents, mutations(range(batch)), rng)
        results = evaluator.evaluate(creatures)
        segments = [len(creature.body) for creature in creatures]
        measures = np.column_stack([segments, results.components["mean_height"]])
        archive.add(np.array(creatures, object), results.score, measures)
        print(f"round {turn}: {len(archive)} niches filled, best {archive.stats.obj_max:.2f}")
    return archive


if __name__ == "__main__":
    main()
