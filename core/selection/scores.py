"""An accuracy measured over several seeds."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean, stdev


@dataclass(frozen=True)
class Score:
    mean: float
    standard_error: float | None  # one seed says nothing of the spread

    @classmethod
    def of(cls, values: Sequence[float]) -> "Score":
        return cls(fmean(values), stdev(values) / len(values) ** 0.5 if len(values) > 1 else None)

    def __str__(self) -> str:
        spread = "" if self.standard_error is None else f" ± {self.standard_error * 100:.1f}"
        return f"{self.mean:.1%}{spread}"


def clearly_differ(first: Score, second: Score) -> bool:
    """By more than twice the standard error of their difference."""
    spread = ((first.standard_error or 0) ** 2 + (second.standard_error or 0) ** 2) ** 0.5
    return abs(first.mean - second.mean) > 2 * spread
