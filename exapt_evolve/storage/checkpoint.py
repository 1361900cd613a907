"""A run's state as bytes: JSON and arrays in a zip archive, whose checksums expose damage."""

import io
import json
import zipfile
from typing import Any

import numpy as np

from exapt_evolve.storage.files import FORMAT, NewerFormatError, check_format

_ARRAY = "__array__"
_STATE = "state.json"


def pack(state: dict[str, Any]) -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:

        def store(value: Any) -> Any:
            if isinstance(value, np.generic):
                return value.item()
            if not isinstance(value, np.ndarray):
                raise TypeError(
                    f"get_state() must give JSON values and arrays, not {type(value).__name__}"
                )
            name = f"{len(archive.filelist)}.npy"
            with archive.open(name, "w", force_zip64=True) as member:
                np.lib.format.write_array(member, value, allow_pickle=False)
            return {_ARRAY: name}

        archive.writestr(_STATE, json.dumps({"format": FORMAT, **state}, default=store))
    return buffer.getvalue()


def unpack(content: bytes) -> dict[str, Any]:
    """Raises `ValueError` if the content is damaged."""
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:

            def restore(table: dict[str, Any]) -> Any:
                if _ARRAY not in table:
                    return table
                return np.load(io.BytesIO(archive.read(table[_ARRAY])), allow_pickle=False)

            state = json.loads(archive.read(_STATE), object_hook=restore)
            return check_format(state, "the checkpoint")
    except NewerFormatError:
        raise
    except Exception as error:  # a damaged archive can fail in a dozen ways
        raise ValueError(f"the checkpoint is damaged ({error})") from None
