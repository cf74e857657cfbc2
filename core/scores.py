"""An accuracy measured over several seeds."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean, stdev

from .balance import pooled_count, quantile


@dataclass(frozen=True)
class Score:
    mean: float
    # One seed gives no standard error, and a published figure has no known number of seeds.
    standard_error: float | None
    seeds: int | None = None

    @classmethod
    def of(cls, values: Sequence[float]) -> "Score":
        count = len(values)
        return cls(fmean(values), stdev(values) / count**0.5 if count > 1 else None, count)

    def __str__(self) -> str:
        spread = "" if self.standard_error is None else f" ± {self.standard_error * 100:.1f}"
        return f"{self.mean:.1%}{spread}"


def clearly_differ(first: Score, second: Score) -> bool:
    """Whether the gap is more than luck. With three seeds, that takes about three standard errors."""
    parts = [((one.standard_error or 0) ** 2, one.seeds or math.inf) for one in (first, second)]
    return abs(first.mean - second.mean) > luck(parts)


def luck(parts: Sequence[tuple[float, float]]) -> float:
    """The gap that Welch's two-sided test at 5% asks for.

    Each part is a variance, and the number of values that it rests on.
    """
    variance = sum(part for part, _ in parts)
    return float(variance and quantile(pooled_count(parts)) * variance**0.5)
