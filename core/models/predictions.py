"""A model's answers for pictures. Nothing here imports torch."""

from collections import Counter
from collections.abc import Sequence
from typing import Any, Literal, NamedTuple

from ..data.answers import CANNOT_TELL, CHECKED
from ..words import counted, listing

DOUBTFUL, UNUSUAL = "doubtful", "unlike anything seen"
# Below this confidence, an answer is wrong at least one time in three.
DOUBTFUL_BELOW = 2 / 3
NAMED_CLASSES = 4
HEADER = ("file", "label", "confidence", "flagged", "remark", "predicted")

# A model adapts to at most this many of a site's pictures, since more change nothing.
MOST_ADAPTED_TO = 1000

Adaptation = Literal["none", "colours", "statistics", "self-training"]


class Prediction(NamedTuple):
    file: str
    label: str
    confidence: float
    # A remark says why the picture is flagged or, if it is CHECKED, that a person gave the label.
    remark: str = ""

    @classmethod
    def of(cls, file: str, label: str, confidence: float, *, is_unusual: bool = False) -> "Prediction":
        return cls(
            file,
            label,
            confidence,
            UNUSUAL if is_unusual else DOUBTFUL if confidence < DOUBTFUL_BELOW else "",
        )

    @property
    def flagged(self) -> bool:
        return self.remark in (DOUBTFUL, UNUSUAL, CANNOT_TELL)

    @property
    def predicted(self) -> str:
        """A table repeats the model's label here, so that a label which a person changes can be told."""
        return "" if self.remark == CHECKED else self.label

    def as_json(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in HEADER}


class Predicted(NamedTuple):
    predictions: list[Prediction]
    # Each pair is a file and the reason why it could not be read.
    skipped: list[tuple[str, str]]
    notes: list[str]

    def as_json(self) -> dict[str, Any]:
        return {
            "predictions": [one.as_json() for one in self.predictions],
            "skipped": [{"file": file, "reason": reason} for file, reason in self.skipped],
            "verdict": tally(self.predictions),
            "notes": self.notes,
        }


def tally(predictions: Sequence[Prediction], *, with_flags: bool = True, by_class: bool = True) -> str:
    counts = Counter(one.label for one in predictions).most_common()
    named = [
        f"{count:,} " + (f"“{label}”" if label else "of no class") for label, count in counts[:NAMED_CLASSES]
    ]
    if others := sum(count for _, count in counts[NAMED_CLASSES:]):
        named.append(f"{others:,} of other classes")
    flagged = sum(one.flagged for one in predictions)
    how_many = f"{flagged:,} are" if flagged > 1 else "One is" if flagged else "None is"
    labelled = f"Labelled {counted(len(predictions), 'picture')}" + (
        f": {listing(named)}." if by_class else "."
    )
    return f"{labelled} {how_many} flagged for a second look." if with_flags else labelled


def how_it_adapted(adaptation: Adaptation, held_back: str) -> str:
    done = {
        "none": "The model did not adapt to the new pictures",
        "colours": "The model adapted to the new pictures’ colours alone",
    }.get(
        adaptation,
        "The model adapted to the new pictures, by letting those that look alike vote on each other",
    )
    return f"{done}, because {held_back}." if held_back else f"{done}."
