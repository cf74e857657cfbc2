"""Balanced accuracy, in which every class counts alike, and how far it may be off on a sample of images."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.float64]

# A domain with fewer images of a class than this gets a smaller share of it, or a single image could stand
# for a whole site.
FULL_SHARE_FROM = 10


def weights(labels: ArrayLike, domains: ArrayLike | None = None) -> Floats:
    """Each image's weight.

    They sum to 1, with equal shares for classes and, within one, for any `domains`.
    """
    classes = np.unique(labels, return_inverse=True)[1]
    found = np.ones(len(classes))
    if domains is not None:
        _, cells, sizes = np.unique(
            np.stack([classes, np.asarray(domains)]), axis=1, return_inverse=True, return_counts=True
        )
        found /= sizes.clip(FULL_SHARE_FROM)[cells.ravel()]
    totals = np.bincount(classes, found)
    return found / totals[classes] / len(totals)


class Measured(NamedTuple):
    mean: float
    variance: float
    # Independent, equally weighted images would have to be this many to carry as much.
    effective_size: float
    # The variance was estimated from this many groups, or images where there are no groups.
    groups: int

    @property
    def error(self) -> float:
        return float(self.variance**0.5)


def measure(
    values: ArrayLike, labels: ArrayLike, groups: ArrayLike, domains: ArrayLike | None = None
) -> Measured:
    """The balanced mean of a value for each image. Images of one group may err together."""
    values, weight = np.asarray(values, float), weights(labels, domains)
    classes, groups = (np.unique(one, return_inverse=True)[1] for one in (labels, groups))
    # A single group says nothing of the spread between groups, so its images are then taken one by one.
    if not groups.any():
        groups = np.arange(len(values))
    class_means = np.bincount(classes, weight * values) / np.bincount(classes, weight)
    by_group = np.bincount(groups, weight * (values - class_means[classes]))
    count = len(by_group)
    variance = float(np.square(by_group).sum()) * count / max(count - 1, 1)
    return Measured(float(weight @ values), variance, float(1 / np.square(weight).sum()), count)


def average(parts: list[Measured]) -> Measured:
    """The mean of measurements on separate images."""
    count = len(parts)
    return Measured(
        sum(one.mean for one in parts) / count,
        sum(one.variance for one in parts) / count**2,
        count**2 / sum(1 / one.effective_size for one in parts),
        sum(one.groups for one in parts),
    )


def quantile(groups: float) -> float:
    """A 95% interval reaches this many standard errors to each side. Few groups make it wider."""
    # SciPy is slow to import, and is not needed until results are in.
    from scipy.special import stdtrit

    return float(stdtrit(max(groups - 1, 1), 0.975))


def interval(accuracy: Measured) -> tuple[float, float]:
    """Wilson's 95% interval, which stays honest at 0% and 100%, where a sample shows no variance."""
    share, size, reach = min(max(accuracy.mean, 0), 1), accuracy.effective_size, quantile(accuracy.groups)
    if accuracy.variance > 1e-12:
        size = min(size, max(share * (1 - share) / accuracy.variance, 1))
    pull = reach**2 / size
    centre, half = share + pull / 2, (pull * share * (1 - share) + pull**2 / 4) ** 0.5
    return max((centre - half) / (1 + pull), 0), min((centre + half) / (1 + pull), 1)
