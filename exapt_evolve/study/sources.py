"""Finding a study's text. This imports nothing heavy, so that listing is instant."""

import tomllib
from pathlib import Path
from typing import Any

BUILT_IN = Path(__file__).parent.parent / "studies"
MAX_BYTES = 4_000_000


def built_in_studies() -> dict[str, Path]:
    return {path.stem: path for path in sorted(BUILT_IN.glob("*.toml"))}


def find_study(name: str | Path) -> Path:
    """The file of a built-in study's name, or the path itself."""
    known = built_in_studies()
    if str(name) in known or Path(name).is_file():
        return known.get(str(name), Path(name))
    from exapt_envs.settings import unknown

    nearby = [str(path) for path in Path(name).parent.glob("*.toml")]
    raise ValueError(unknown("study", str(name), [*known, *nearby]))


def read_toml(path: Path) -> dict[str, Any]:
    if path.stat().st_size > MAX_BYTES:
        raise ValueError(f"{path} is too large for a study: the limit is {MAX_BYTES:,} bytes")
    try:
        return tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except UnicodeDecodeError:
        raise ValueError(f"{path} is not UTF-8 text; save it again as UTF-8") from None
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise ValueError(f"{path} is not valid TOML: {error}") from None
