"""The mean of repeated measurements, and how far it may be off."""

from collections.abc import Sequence
from statistics import fmean, stdev


def mean_and_error(values: Sequence[float]) -> tuple[float, float | None]:
    """The error is the standard error of the mean. One value says nothing of the spread, and gives None."""
    return fmean(values), stdev(values) / len(values) ** 0.5 if len(values) > 1 else None
