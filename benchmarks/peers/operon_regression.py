"""Symbolic regression in pyoperon, as near to Table 9.1 as it allows.

It has one thread, no local search and no linear scaling. Its own classes are used directly, which
spares it the checks and final statistics of its scikit-learn wrapper.
"""

import numpy as np
import pyoperon as op

from exapt_envs.spaces import Floats


def run(
    inputs: Floats,
    targets: Floats,
    generations: int,
    max_length: int,
    seed: int,
    sizes: list[float] | None = None,
) -> None:
    """Evolve 100 trees. `sizes`, if given, gains each generation's mean number of nodes."""
    table = np.asfortranarray(np.column_stack([inputs, targets]), np.float32)
    dataset = op.Dataset(table)
    *variables, target = sorted(dataset.Variables, key=lambda variable: variable.Index)
    hashes = [variable.Hash for variable in variables]
    problem = op.Problem(dataset)
    problem.TrainingRange, problem.TestRange = op.Range(0, len(table)), op.Range(0, 1)
    problem.Target, problem.InputHashes = target, hashes
    kinds = ("Add", "Sub", "Mul", "Constant", "Variable")
    problem.ConfigurePrimitiveSet(sum(int(getattr(op.NodeType, kind)) for kind in kinds))

    primitives = problem.PrimitiveSet  # named, like the rest, since C++ only borrows it
    creator = op.BalancedTreeCreator(primitives, hashes, 0.0)
    trees = op.UniformLengthTreeInitializer(creator)
    trees.ParameterizeDistribution(3, 63)
    trees.MinDepth, trees.MaxDepth = 1, 1000
    constants = op.UniformRealCoefficientAnalyzer()
    constants.ParameterizeDistribution(-1, 1)

    dispatch = op.DispatchTable()
    evaluator = op.Evaluator(problem, dispatch, op.MAE(), False)
    evaluator.Budget = 10**9
    comparison = op.SingleObjectiveComparison(0)
    selector = op.TournamentSelector(comparison)
    selector.TournamentSize = 7
    crossover = op.SubtreeCrossover(0.9, 17, max_length)
    mutation = op.ReplaceSubtreeMutation(creator, constants, 17, max_length)
    optimiser = op.LMOptimizer(dispatch, problem, 0)
    local_search = op.CoefficientOptimizer(optimiser)
    offspring = op.BasicOffspringGenerator(
        evaluator, crossover, mutation, selector, selector, local_search
    )
    reinserter = op.ReplaceWorstReinserter(comparison)
    config = op.GeneticAlgorithmConfig(
        generations=generations,
        max_evaluations=10**9,
        local_iterations=0,
        population_size=100,
        pool_size=100,
        p_crossover=0.9,
        p_mutation=0.1,
        p_local=0.0,
        p_lamarck=0.0,
        epsilon=0.0,
        seed=seed,
        max_time=10**6,
    )
    search = op.GeneticProgrammingAlgorithm(
        config, problem, trees, constants, offspring, reinserter
    )

    def measure() -> None:
        assert sizes is not None
        parents = list(search.Individuals)[:100]
        sizes.append(float(np.mean([parent.Genotype.Length for parent in parents])))

    search.Run(op.RandomGenerator(np.uint64(seed)), None if sizes is None else measure, 1, False)
    assert search.Generation == generations
