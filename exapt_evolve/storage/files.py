"""Writing files whole or not at all, and the JSON and CSV that every stored file shares."""

import csv
import io
import json
import math
import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any
from urllib.parse import quote

import numpy as np

FORMAT = 1  # of every file in a run folder
MAX_JSON_BYTES = 256_000_000
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def write_atomically(path: Path, content: bytes, durable: bool = False) -> None:
    """Replace a file in one step. A durable one also survives a power cut."""
    partial = path.with_name(f".{path.name}.partial")
    try:
        with partial.open("wb") as file:
            file.write(content)
            if durable:
                file.flush()
                os.fsync(file.fileno())
        partial.replace(path)
    except OSError:
        partial.unlink(missing_ok=True)
        raise


def folder_name(name: str) -> str:
    """Any name as one harmless path component."""
    escaped = quote(name, safe="=,+")
    return escaped.replace(".", "%2E") if escaped != escaped.strip(".") else escaped


def plain(value: Any) -> Any:
    """A number or text for JSON or CSV: whole floats lose their point, and NaN is missing."""
    if isinstance(value, np.generic):
        value = value.item()
    if isinstance(value, float):
        if not math.isfinite(value):
            return None
        return int(value) if value.is_integer() and abs(value) < 1e15 else value
    return int(value) if isinstance(value, bool) else value


def _encodable(value: Any) -> Any:
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    if isinstance(value, Path):
        return str(value)
    raise TypeError(f"{value!r:.80} cannot be stored: give JSON values and arrays")


def to_json(data: dict[str, Any]) -> bytes:
    """A line for each key, so that the file is readable yet compact."""
    entries = {"format": FORMAT, **data}.items()
    lines = (f" {json.dumps(key)}: {json.dumps(item, default=_encodable)}" for key, item in entries)
    return ("{\n" + ",\n".join(lines) + "\n}\n").encode()


def read_json(path: Path) -> dict[str, Any]:
    if path.stat().st_size > MAX_JSON_BYTES:
        raise ValueError(f"{path} is too large: the limit is {MAX_JSON_BYTES:,} bytes")
    try:
        data = json.loads(path.read_bytes())
    except (ValueError, RecursionError) as error:
        raise ValueError(f"{path} is not valid JSON: {error}") from None
    return check_format(data, path)


def check_format(data: Any, source: object) -> dict[str, Any]:
    if not isinstance(data, dict) or not isinstance(data.get("format"), int):
        raise ValueError(f"{source} is not a file that exapt wrote: it has no format number")
    if data["format"] > FORMAT:
        raise NewerFormatError(f"{source} has format {data['format']}; upgrade exapt to read it")
    return data


class NewerFormatError(ValueError):
    """A later release wrote the file, so it must not be taken for a damaged one."""


def _escaped(text: str) -> str:
    """Text that no spreadsheet will take for a formula."""
    return f"'{text}" if text.startswith(_FORMULA_STARTS) else text


def unescaped(cell: str) -> str:
    """The text that `to_csv` wrote as this cell."""
    return cell[1:] if cell[:1] == "'" and cell[1:].startswith(_FORMULA_STARTS) else cell


def to_csv(rows: Iterable[Iterable[Any]]) -> bytes:
    buffer = io.StringIO()
    safe = ([_escaped(cell) if type(cell) is str else cell for cell in row] for row in rows)
    csv.writer(buffer, lineterminator="\n").writerows(safe)
    return buffer.getvalue().encode()
