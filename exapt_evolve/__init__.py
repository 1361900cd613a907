"""Evolve agents across a change of task, and measure what that was worth."""

import pkgutil
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from exapt_evolve.champions import Champion, load_champion, register_agent
    from exapt_evolve.evaluation import Evaluator, Results
    from exapt_evolve.methods.protocol import Setup
    from exapt_evolve.recorders.base import Recorder
    from exapt_evolve.report.page import write_report
    from exapt_evolve.running.runner import RunsFailed, run_study
    from exapt_evolve.storage.folder import StudyFolder
    from exapt_evolve.study.loading import load_study

# Loaded on first use, so that the command starts at once.
_HOMES = {
    "Champion": "champions",
    "Evaluator": "evaluation",
    "Recorder": "recorders.base",
    "Results": "evaluation",
    "RunsFailed": "running.runner",
    "Setup": "methods.protocol",
    "StudyFolder": "storage.folder",
    "load_champion": "champions",
    "load_study": "study.loading",
    "register_agent": "champions",
    "run_study": "running.runner",
    "write_report": "report.page",
}

__all__ = [
    "Champion",
    "Evaluator",
    "Recorder",
    "Results",
    "RunsFailed",
    "Setup",
    "StudyFolder",
    "load_champion",
    "load_study",
    "register_agent",
    "run_study",
    "write_report",
]


def __getattr__(name: str) -> Any:
    if name in _HOMES:
        return pkgutil.resolve_name(f"{__name__}.{_HOMES[name]}:{name}")
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
