"""What an audit finds. Nothing here imports torch."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

from ..data.images import ImageSet


@dataclass(frozen=True)
class Finding:
    sentence: str
    advice: str = ""
    # If the finding is a shortcut, this is its name in a sentence.
    shortcut: str = ""
    # The pictures that make the case are in rows, by title.
    pictures: dict[str, ImageSet] = field(default_factory=dict)


class Group(NamedTuple):
    domain: str
    label: str
    images: int
    accuracy: float


@dataclass(frozen=True)
class Audit:
    # With too few pictures to tell, `shortcut` is None.
    shortcut: bool | None
    verdict: str
    findings: list[Finding]
    groups: list[Group]
    # This says whose accuracies the groups hold.
    groups_of: str
    # These are the simple classifier's balanced accuracies.
    random_split: float | None = None
    site_split: float | None = None

    def as_json(self) -> dict[str, Any]:
        return {
            "shortcut": self.shortcut,
            "verdict": self.verdict,
            "findings": [f"{one.sentence} {one.advice}".strip() for one in self.findings],
            "groups": [one._asdict() for one in self.groups],
            "groups_of": self.groups_of,
            "random_split": self.random_split,
            "site_split": self.site_split,
        }
