"""An accuracy measured over several seeds."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from .estimates import mean_and_error


@dataclass(frozen=True)
class Score:
    mean: float
    # One seed gives no standard error, and a published figure has no known number of seeds.
    standard_error: float | None
    seeds: int | None = None

    @classmethod
    def of(cls, values: Sequence[float]) -> "Score":
        return cls(*mean_and_error(values), len(values))

    def __str__(self) -> str:
        spread = "" if self.standard_error is None else f" ± {self.standard_error * 100:.1f}"
        return f"{self.mean:.1%}{spread}"


def clearly_differ(first: Score, second: Score) -> bool:
    """Welch's two-sided test at 5%. With three seeds it asks for about three standard errors, not two."""
    # SciPy is slow to import, and is not needed until results are in.
    from scipy.special import stdtrit

    variances = [(one.standard_error or 0) ** 2 for one in (first, second)]
    if not sum(variances):
        return first.mean != second.mean
    unsure = sum(
        variance**2 / (one.seeds - 1)
        for variance, one in zip(variances, (first, second), strict=True)
        if one.seeds and variance
    )
    freedom = sum(variances) ** 2 / unsure if unsure else math.inf
    return bool(abs(first.mean - second.mean) > stdtrit(freedom, 0.975) * sum(variances) ** 0.5)
