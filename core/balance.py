"""Balanced accuracy, in which every class counts alike, and how far it may be off on a sample of images."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.float64]

# A domain with fewer images of a class than this gets a smaller share of it, or a single image could stand
# for a whole site.
FULL_SHARE_FROM = 10
# No share varies more than a fair coin's toss, which has this variance.
COIN = 1 / 4


def weights(labels: ArrayLike, domains: ArrayLike | None = None) -> Floats:
    """Weights that sum to 1, with equal shares for the classes and, within each, for any `domains`."""
    classes = np.unique(labels, return_inverse=True)[1]
    found = np.ones(len(classes))
    if domains is not None:
        _, cells, sizes = np.unique(
            np.stack([classes, np.asarray(domains)]), axis=1, return_inverse=True, return_counts=True
        )
        found /= sizes.clip(FULL_SHARE_FROM)[cells.ravel()]
    totals = np.bincount(classes, found)
    return found / totals[classes] / len(totals)


def accuracy(is_right: ArrayLike, labels: ArrayLike) -> float:
    """The mean of each class's own accuracy. Unlike a sum of weights, it is exactly 1 if all are right."""
    classes = np.unique(labels, return_inverse=True)[1]
    return float(np.mean(np.bincount(classes, np.asarray(is_right, float)) / np.bincount(classes)))


class Measured(NamedTuple):
    mean: float
    variance: float
    # This many independent images of equal weight would say as much as the sample does.
    effective_size: float
    # The variance is as sure as one that is estimated from this many values.
    groups: float
    # This is the effective size if each group's images all err together. Reports before version 3 lack it.
    effective_groups: float | None = None

    @property
    def error(self) -> float:
        return float(self.variance**0.5)

    @property
    def least_size(self) -> float:
        return self.effective_groups or min(self.groups, self.effective_size)


def measure(
    values: ArrayLike, labels: ArrayLike, groups: ArrayLike, domains: ArrayLike | None = None
) -> Measured:
    """The balanced mean of a value for each image. Images of one group may err together."""
    values, weight = np.asarray(values, float), weights(labels, domains)
    classes, groups = (np.unique(one, return_inverse=True)[1] for one in (labels, groups))
    # A single group says nothing of the spread between groups, so its images are then taken one by one.
    if not groups.any():
        groups = np.arange(len(values))
    mean, count = float(np.average(values, weights=weight)), int(classes.max()) + 1
    # A cell is the images of one class in one group, and its share is of that class's weight.
    cells, cell_of = np.unique(groups * count + classes, return_inverse=True)
    cells_group, cells_class = np.divmod(cells, count)
    shares = count * np.bincount(cell_of, weight)
    cell_means = count * np.bincount(cell_of, weight * values) / shares
    class_means = np.bincount(cells_class, shares * cell_means)
    squares = np.bincount(cells_class, np.square(shares))
    is_lone = np.bincount(cells_class) == 1
    # A class's mean leans towards each of its cells, which leaves this much of the cell's variance to be
    # seen. A class of one group shows none, so it is held against the other classes, which overstates it.
    seen = np.minimum(1 - shares, 1 - 2 * shares + squares[cells_class])
    seen[is_lone[cells_class]] = (1 - 1 / max(count, 2)) ** 2
    residuals = (cell_means - np.where(is_lone, mean, class_means)[cells_class]) / np.sqrt(seen)
    variance = np.square(np.bincount(cells_group, shares * residuals / count)).sum()
    # Each class spends one of its groups on its mean, and the classes of one group spend one between them.
    parts = [(square, 1 / square) for square in squares[~is_lone]]
    parts += [(is_lone.sum(), is_lone.sum())] if is_lone.any() else []
    size, effective_groups = (1 / np.square(one).sum() for one in (weight, np.bincount(groups, weight)))
    known_from = min(pooled_count(parts), effective_groups)
    return Measured(mean, *map(float, (variance, size, known_from, effective_groups)))


def average(parts: list[Measured]) -> Measured:
    """The mean of measurements on separate images."""
    count = len(parts)
    return Measured(
        sum(one.mean for one in parts) / count,
        sum(one.variance for one in parts) / count**2,
        count**2 / sum(1 / one.effective_size for one in parts),
        pooled_count([(1 / one.least_size, one.groups) for one in parts]),
        count**2 / sum(1 / one.least_size for one in parts),
    )


def pooled_count(parts: Sequence[tuple[float, float]]) -> float:
    """How many values a sum of variances is worth, by Welch and Satterthwaite's degrees of freedom.

    Each part is a variance, and the number of values that it rests on.
    """
    unsure = sum(part**2 / max(count - 1, 1) for part, count in parts)
    return sum(part for part, _ in parts) ** 2 / unsure + 1 if unsure else math.inf


def quantile(groups: float) -> float:
    """A 95% interval reaches this many standard errors to each side. Few groups make it wider."""
    # SciPy is slow to import, and is not needed until results are in.
    from scipy.special import stdtrit

    return float(stdtrit(max(groups - 1, 1), 0.975))


def interval(accuracy: Measured) -> tuple[float, float]:
    """Wilson's 95% interval, which stays honest at 0% and 100%, where a sample shows no variance."""
    share, least, freedom = min(max(accuracy.mean, 0), 1), accuracy.least_size, max(accuracy.groups - 1, 1)
    # No accuracy varies more than that of groups which are each wholly right or wholly wrong, by a coin.
    variance = min(accuracy.variance, COIN / least)
    # A few groups can agree by luck, so half of one such group is counted in with them.
    size = (freedom * share * (1 - share) + COIN / 2) / (freedom * variance + COIN / 2 / least)
    size = min(size, accuracy.effective_size)
    # Doubt about the variance widens the interval, but not beyond what the least size would give.
    pull = min(quantile(accuracy.groups) ** 2 / size, quantile(math.inf) ** 2 / min(size, least))
    centre, half = share + pull / 2, (pull * share * (1 - share) + pull**2 / 4) ** 0.5
    return max((centre - half) / (1 + pull), 0), min((centre + half) / (1 + pull), 1)
