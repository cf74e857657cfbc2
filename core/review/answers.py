"""What is stored of a review."""

from collections.abc import Sequence
from typing import Annotated, Any, Literal

from pydantic import Field, NonNegativeInt, model_validator

from ..data.answers import CANNOT_TELL, NO_CLASS_WORDS, class_named
from ..value import Value
from ..words import one_line

TARGET, LEAST_TARGET = 0.95, 0.5
# A person may find that a picture belongs to none of the classes.
NO_CLASS = ""
# A label of None says that the person cannot tell.
Labels = dict[str, str | None]
Share = Annotated[float, Field(ge=0, le=1)]


def label_named(text: str, classes: Sequence[str]) -> str | None:
    """The answer that a person means by this text. It may name a new class."""
    text = one_line(text)
    return class_named(text, classes) or {CANNOT_TELL: None, NO_CLASS_WORDS: NO_CLASS}.get(text.lower(), text)


class Step(Value):
    """One key, sweep or table, which is undone as a whole."""

    id: str = ""
    labels: Labels
    # For each picture that was asked for, this has the model's confidence then, and whether it was wrong.
    outcomes: tuple[tuple[Share, bool], ...] = ()


class Answers(Value):
    version: Literal[2] = 2
    target: float = Field(default=TARGET, ge=LEAST_TARGET, le=1)
    steps: tuple[Step, ...] = ()
    # After these numbers of steps, in turn, a proof began and was given up.
    turns: tuple[NonNegativeInt, ...] = ()
    # Once the model has relearnt, this is its label and confidence for each row. A proof holds them still.
    relearnt: tuple[tuple[str, Share], ...] = ()
    # A proof that was given up leaves its intervals for the classes' counts, since the truth has not changed.
    intervals: dict[str, tuple[int, int]] = Field(default_factory=dict)

    @classmethod
    def given_at_first(cls, labels: Labels, *, are_learnt: bool) -> "Answers":
        """Answers that are not learnt belong to a proof of the model's first table."""
        return cls(steps=(Step(labels=labels),), turns=() if are_learnt else (0,)) if labels else cls()

    @model_validator(mode="before")
    @classmethod
    def _migrate(cls, fields: Any) -> Any:
        """Version 1 held checks of random pictures, and corrections of others."""
        if not (isinstance(fields, dict) and fields.get("version") == 1):
            return fields
        old = _Checks.model_validate(fields)
        return dict(cls.given_at_first({**old.picked, **old.drawn}, are_learnt=False))

    def labels(self, steps: int | None = None) -> Labels:
        """The latest answer for each file, after so many steps or all."""
        return {file: label for step in self.steps[:steps] for file, label in step.labels.items()}

    @property
    def proof_start(self) -> int | None:
        return self.turns[-1] if len(self.turns) % 2 else None


class _Checks(Value):
    version: Literal[1]
    drawn: dict[str, str] = Field(default_factory=dict)
    picked: dict[str, str] = Field(default_factory=dict)
