"""How often a model said what, by domain and class."""

from collections import Counter
from typing import TypeAlias

import numpy as np

from ..data.images import Indices

# Images are counted by (domain, label, prediction).
Tallies: TypeAlias = Counter[tuple[int, int, int]]


def accuracy_by_class(tallies: Tallies) -> dict[tuple[int, int], float]:
    """Gives the accuracy of each (domain, label) that has images."""
    totals: Counter[tuple[int, int]] = Counter()
    for (domain, label, _), count in tallies.items():
        totals[domain, label] += count
    return {cell: tallies[*cell, cell[1]] / total for cell, total in sorted(totals.items())}


def confusion(tallies: Tallies, classes: int, domain: int | None) -> Indices:
    """Counts a (labels, predictions) matrix, in one domain or, given None, in all."""
    matrix = np.zeros((classes, classes), np.int64)
    for (where, label, prediction), count in tallies.items():
        matrix[label, prediction] += count * (domain in (None, where))
    return matrix
