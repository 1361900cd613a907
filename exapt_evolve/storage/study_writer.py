"""Claiming a folder for a study, and writing the files that describe it whole."""

import contextlib
import itertools
import platform
from collections.abc import Iterator, Mapping, Sequence
from importlib import metadata
from pathlib import Path
from typing import Any

import filelock
import tomli_w

from exapt_evolve.storage.files import folder_name, to_csv, to_json, write_atomically
from exapt_evolve.storage.folder import RESULTS, STUDY, VERSIONS, StudyFolder
from exapt_evolve.study.schema import Study

FIRST_COLUMNS = ("arm", "seed", "fitness", "evaluations", "steps", "seconds")
LOCK = ".lock"
_LIBRARIES = ("exapt", "gymnasium", "numpy", "numba", "mujoco", "pybullet", "pymunk", "neat-python")
# A killed command's workers take a moment to notice, and hold its lock until then.
_LOCK_SECONDS = 1.5


def to_toml(study: Study) -> str:
    return tomli_w.dumps(_storable(study.to_data()))


def _storable(value: Any) -> Any:
    """TOML values. A class from Python is stored as its import path."""
    if isinstance(value, Mapping):
        return {key: _storable(item) for key, item in value.items() if item is not None}
    if isinstance(value, list | tuple):
        return [_storable(item) for item in value]
    if hasattr(value, "tolist") and not isinstance(value, type):
        return value.tolist()
    if callable(value):
        # Nameless ones would all be stored alike, and one would be given another's results.
        if getattr(value, "__qualname__", "<lambda>").endswith("<lambda>"):
            raise ValueError(
                f"a study cannot store {value!r:.80}, which has no name; give a class or a "
                'function, with any settings beside it, as in {"name": Climber, "sigma": 0.5}'
            )
        return f"{value.__module__}:{value.__qualname__}"
    if not isinstance(value, str | int | float):
        raise ValueError(f"a study cannot store {value!r:.80}; use plain values, or a file's name")
    return value


def obstacle(path: Path, study: Study) -> str | None:
    """Why the study cannot be run in this folder, if it cannot."""
    if not path.exists():
        return None
    if not path.is_dir():
        return "it is a file"
    if not (path / STUDY).exists():
        used = any(not entry.name.startswith(".") for entry in path.iterdir())
        return "it holds other files" if used else None
    try:
        stored = StudyFolder(path).stored
    except ValueError as error:
        return str(error)
    difference = _first_difference(_identity(stored), _identity(study), "")
    return difference and f"it holds a different study ({difference})"


def default_folder(study: Study) -> Path:
    """`runs/<name>`, or the first numbered one after it that is free or holds this study."""
    stem = Path("runs", folder_name(study.name))
    paths = (stem if n == 1 else stem.with_name(f"{stem.name}-{n}") for n in itertools.count(1))
    return next(path for path in paths if obstacle(path, study) is None)


def _identity(study: Study) -> dict[str, Any]:
    data = _storable(study.to_data())
    for name, arm in study.arms.items():
        # Their order gives niches their seeds, and the last of them is judged.
        data["arms"][name]["niches"] = ", ".join(arm.stages[0].tasks)
    return {key: value for key, value in data.items() if key not in ("runs", "description")}


def _first_difference(stored: Any, wanted: Any, place: str) -> str | None:
    if isinstance(stored, list) and isinstance(wanted, list):
        stored, wanted = dict(enumerate(stored)), dict(enumerate(wanted))
    if not (isinstance(stored, dict) and isinstance(wanted, dict)):
        if stored is None or wanted is None:
            return f"{place} is only in {'this' if stored is None else 'that'} one"
        return None if stored == wanted else f"{place} is {stored!r:.60}, not {wanted!r:.60}"
    found = (
        _first_difference(stored.get(key), wanted.get(key), f"{place}.{key}".lstrip("."))
        for key in {**stored, **wanted}
    )
    return next(filter(None, found), None)


@contextlib.contextmanager
def claim(path: Path, study: Study, files: Mapping[str, bytes]) -> Iterator[StudyFolder]:
    """Hold a folder against other processes, with the study written in it."""
    text = to_toml(study)
    _refuse_obstacle(path, study)
    path.mkdir(parents=True, exist_ok=True)
    lock = filelock.FileLock(path / LOCK)
    try:
        lock.acquire(timeout=_LOCK_SECONDS)
    except filelock.Timeout:
        raise ValueError(f"{path} is busy: another exapt is running a study there") from None
    try:
        _refuse_obstacle(path, study)
        if not (path / STUDY).exists() or StudyFolder(path).stored.runs < study.runs:
            write_atomically(path / STUDY, text.encode(), durable=True)
        for name, content in files.items():
            (path / name).parent.mkdir(exist_ok=True)
            write_atomically(path / name, content)
        if not (path / VERSIONS).exists():
            write_atomically(path / VERSIONS, to_json(_versions()))
        yield StudyFolder(path)
    finally:
        lock.release()


def _refuse_obstacle(path: Path, study: Study) -> None:
    if reason := obstacle(path, study):
        raise ValueError(f"{path} was left untouched: {reason}. Choose another folder with --out.")


def _versions() -> dict[str, str]:
    versions = {"python": platform.python_version(), "platform": platform.platform()}
    for library in _LIBRARIES:
        with contextlib.suppress(metadata.PackageNotFoundError):
            versions[library] = metadata.version(library)
    return versions


def write_results(path: Path, rows: Sequence[Mapping[str, Any]]) -> None:
    columns = list(dict.fromkeys(itertools.chain(FIRST_COLUMNS, *rows)))
    lines = ([row.get(column) for column in columns] for row in rows)
    write_atomically(path / RESULTS, to_csv([columns, *lines]))
