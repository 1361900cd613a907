"""The files that a study's options name, such as a maze or a table of data.

The run folder keeps a copy of each under a name that holds its hash. So the folder stands
alone, workers need no shared disk, and a changed file makes a different study.
"""

import hashlib
from collections.abc import Callable, Mapping
from pathlib import Path, PurePath
from typing import Any

from exapt_evolve.study.schema import Study

FOLDER = "inputs"
_SETTINGS = ("options", "cases", "method", "recorders")
_ALWAYS_FILES = ("config", "data")  # even with no suffix, like neat-python's `config-feedforward`


def map_settings(data: Any, change: Callable[[str], str]) -> Any:
    """`data` with `change` applied to each string in its options, cases and plug-in settings."""
    return _map(data, lambda _key, text: change(text), "", False)


def _map(data: Any, change: Callable[[str, str], str], key: str, inside: bool) -> Any:
    if isinstance(data, dict):
        return {
            name: _map(value, change, name, name != "name" and (inside or name in _SETTINGS))
            for name, value in data.items()
        }
    if isinstance(data, list):
        return [_map(value, change, key, inside) for value in data]
    return change(key, str(data)) if inside and isinstance(data, str | PurePath) else data


def anchor(study: Study, folder: Path) -> Study:
    """Make file names absolute, looking in `folder` and then in the working directory."""

    def absolute(key: str, text: str) -> str:
        name = f"./{text}" if key in _ALWAYS_FILES and "/" not in text else text
        found = (place / name for place in (folder, Path()) if _is_file(place, name))
        path = next(found, None)
        return str(path.absolute()) if path else text

    return Study.parse(_map(study.to_data(), absolute, "", False))


def collect(study: Study) -> tuple[Study, dict[str, bytes]]:
    """An anchored study as its run folder stores it, and the files to keep with it."""
    files: dict[str, bytes] = {}
    names: dict[str, str] = {}

    def stored(text: str) -> str:
        if text not in names and Path(text).is_absolute() and _is_file(Path(), text):
            content = Path(text).read_bytes()
            digest = hashlib.sha1(content).hexdigest()[:10]
            names[text] = f"{FOLDER}/{digest}-{Path(text).name.removeprefix(digest + '-')}"
            files[names[text]] = content
        return names.get(text, text)

    return Study.parse(map_settings(study.to_data(), stored)), files


def rename(study: Study, names: Mapping[str, str]) -> Study:
    return Study.parse(map_settings(study.to_data(), lambda text: names.get(text, text)))


def _is_file(folder: Path, text: str) -> bool:
    """A name needs a suffix or a folder, so that a file called `mujoco` is not taken for one."""
    plausible = len(text) < 250 or ("/" in text and max(map(len, text.split("/"))) < 250)
    named = plausible and text.isprintable() and ("." in text or "/" in text)
    return named and len(text) < 1000 and (folder / text).is_file()
