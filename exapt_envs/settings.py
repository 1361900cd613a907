"""Validated, immutable settings, with errors that name the mistake and the nearest choice."""

import difflib
import re
from collections.abc import Iterable, Mapping
from typing import Any, Self

from pydantic import BaseModel, ConfigDict, ValidationError, model_validator


def unknown(what: str, name: object, choices: Iterable[str]) -> str:
    """The message for a name that is not among `choices`."""
    spelling = {choice.lower(): choice for choice in choices}
    nearest = difflib.get_close_matches(str(name).lower(), spelling, n=1, cutoff=0.3)
    hint = f"; did you mean {spelling[nearest[0]]!r}?" if nearest else "."
    listing = f" Choices: {', '.join(spelling.values())}." if 0 < len(spelling) <= 24 else ""
    return f"unknown {what} {name!r}{hint}{listing}"


class Settings(BaseModel):
    """Base of task options, method settings and the parts of a study."""

    model_config = ConfigDict(
        frozen=True,
        extra="forbid",
        allow_inf_nan=False,
        arbitrary_types_allowed=True,
        defer_build=True,
    )

    @classmethod
    def parse(cls, values: Mapping[str, Any]) -> Self:
        """Build from a mapping, raising a plain `ValueError` with a line for each mistake."""
        try:
            return cls.model_validate(values)
        except ValidationError as error:
            raise ValueError("\n".join(map(_explain, error.errors()))) from None

    def __eq__(self, other: object) -> bool:
        # Pydantic would compare cached properties too, and arrays among them raise.
        if type(other) is not type(self):
            return NotImplemented
        names = (*type(self).model_fields, "model_extra")
        return all(getattr(self, name) == getattr(other, name) for name in names)

    @model_validator(mode="before")
    @classmethod
    def _refuse_unknown_keys(cls, values: Any) -> Any:
        if isinstance(values, Mapping) and cls.model_config["extra"] == "forbid":
            for key in values:
                if key not in cls.model_fields:
                    raise ValueError(unknown("key", key, cls.model_fields))
        return values


def _explain(error: Mapping[str, Any]) -> str:
    if error["type"] == "value_error":
        message = str(error["ctx"]["error"])
    elif error["type"] == "literal_error":
        choices = re.findall(r"'([^']*)'", error["ctx"]["expected"])
        message = unknown("value", error["input"], choices)
    elif error["type"] == "missing":
        message = "this is required"
    else:
        message = f"{error['msg']}, not {error['input']!r:.80}"
    place = ".".join(map(str, error["loc"]))
    return f"{place}: {message}" if place else message
