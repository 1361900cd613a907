"""A user's modules, which a run folder names but which only the user may have imported."""

import importlib
import os
import sys
from pathlib import Path

from exapt_evolve.champions import register_agent
from exapt_evolve.study.schema import Study


def import_own(name: str) -> None:
    """Import a module by its name or its .py file, and register the kinds of agent in it."""
    file = Path(name)
    module, folder = (file.stem, file.parent) if file.suffix == ".py" else (name, Path())
    if file.suffix == ".py" and not file.is_file():
        raise ValueError(f"cannot import {name}: there is no such file")
    sys.path.append(str(folder.absolute()))
    try:
        contents = vars(importlib.import_module(module))
    except Exception as error:
        raise ValueError(f"cannot import {name}: {type(error).__name__}: {error}") from error
    for each in list(contents.values()):
        if isinstance(each, type) and hasattr(each, "from_data"):
            register_agent(each)


def modules_of(study: Study) -> list[str]:
    """The modules of its tasks and methods, as `import_own` takes them from the working folder."""
    tasks = (task.id.rpartition(":")[0] for task in study.tasks.values())
    methods = (str(study.method_of(arm).name).rpartition(":")[0] for arm in study.arms)
    return [_findable(name) for name in dict.fromkeys([*tasks, *methods]) if name]


def _findable(name: str) -> str:
    """A lone file may lie beside the study's file, where no later command would look."""
    file = Path(getattr(sys.modules.get(name), "__file__", None) or "")
    return os.path.relpath(file) if file.name == f"{name}.py" else name
