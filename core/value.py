"""The base of everything that is stored, linked or sent to the worker."""

import hashlib
from typing import Any, Self

from pydantic import BaseModel, ConfigDict, ValidationError

from .errors import LabError, explain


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

    def but(self, **changes: Any) -> Self:
        """A validated copy with some fields changed."""
        return self.checked(**{**dict(self), **changes})

    def digest(self) -> str:
        return hashlib.sha256(self.model_dump_json().encode()).hexdigest()[:32]
