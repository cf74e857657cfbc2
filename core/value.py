"""The base of everything that is stored, linked or sent to the worker."""

import hashlib
import json
from typing import Any, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from .errors import LabError, explain

MAX_FILE_BYTES = 2_000_000


def omitted_by_default(default: Any) -> Any:
    """A field that is left out of the JSON at its default, so that it changes no older trial's key."""
    return Field(default=default, exclude_if=lambda value: value == default)


class Value(BaseModel):
    """Frozen, validated, and equal to itself after a trip through JSON."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    @classmethod
    def checked(cls, **fields: Any) -> Self:
        """Build from what a user gave, so that a bad field raises a LabError."""
        try:
            return cls(**fields)
        except ValidationError as error:
            raise LabError(explain(error)) from None

    @classmethod
    def from_json(cls, text: str | bytes) -> Self:
        try:
            return cls.model_validate_json(text)
        except ValidationError as error:
            raise LabError(explain(error)) from None

    @classmethod
    def from_users_file(
        cls, content: bytes, what: str, telling_key: str, most_bytes: int = MAX_FILE_BYTES
    ) -> Self:
        """`what` is as in "a recipe". JSON without the `telling_key` is some other kind of file."""
        if len(content) > most_bytes:
            raise LabError(f"This file is far too large to be {what}.")
        try:
            fields = json.loads(content)
        except (ValueError, RecursionError) as error:
            raise LabError(f"This file is not {what}, because it is not JSON: {error}.") from None
        if not isinstance(fields, dict) or telling_key not in fields:
            raise LabError(f"This file is not {what}: it has no “{telling_key}”.")
        return cls.from_json(json.dumps(fields))

    def but(self, **changes: Any) -> Self:
        """A validated copy with some fields changed."""
        return self.checked(**{**dict(self), **changes})

    def digest(self) -> str:
        return hashlib.sha256(self.model_dump_json().encode()).hexdigest()[:32]
