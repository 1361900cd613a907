"""Playing agents on tasks."""

from exapt_evolve.evaluation.evaluator import Evaluator
from exapt_evolve.evaluation.results import Results
from exapt_evolve.evaluation.trial import Cutoffs, Trial

__all__ = ["Cutoffs", "Evaluator", "Results", "Trial"]
