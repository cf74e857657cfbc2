"""Two arguments from the paper's appendix, as numbers."""

from collections.abc import Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np

from ..errors import LabError
from .scm import Array, generator


class Routes(NamedTuple):
    """An input, and the two ways round the paper's Figure 3."""

    original: Array
    augmented: Array  # The input is generated first, and then augmented.
    intervened: Array  # The intervention on h_d comes first, and then the input is generated.

    @property
    def gap(self) -> float:
        return float(np.abs(self.augmented - self.intervened).max())

    @property
    def commutes(self) -> bool:
        return bool(np.allclose(self.augmented, self.intervened))


def permutation_routes(order: Sequence[int], *, label_is_even: bool, seed: int = 0) -> Routes:
    """x = C h_d + D h_y + e, augmented by the permutation matrix A that puts x in this order.

    The matching intervention sets h_d to C⁻¹ A C h_d. It gives the same x when A D = D and A e = e,
    as when the label and the noise add the same amount to every position (`label_is_even`).
    """
    size = len(order)
    if sorted(order) != list(range(size)):
        raise LabError(f"The order must hold each position from 0 to {size - 1} once.")
    random = generator(seed, "permutation")
    # A heavy diagonal makes the matrix C invertible.
    c = np.eye(size) + random.uniform(0, 0.8 / size, (size, size))
    d, e = random.uniform(0, 1, (size, 2)) ** 2, random.uniform(0, 0.1, size)
    h_d, h_y = np.linspace(0.2, 3, size), random.uniform(0.5, 1.5, 2)
    if label_is_even:
        d, e = np.tile(d[0], (size, 1)), np.full(size, e[0])

    def generate(domain_features: Array) -> Array:
        return c @ domain_features + d @ h_y + e

    a = np.eye(size)[list(order)]
    return Routes(generate(h_d), a @ generate(h_d), generate(np.linalg.solve(c, a @ c @ h_d)))


def jensen_shannon_distance(first: float, second: float) -> float:
    """The distance between two binary labels with these shares of class 1, in bits.

    This is the square root of the divergence. Only the root obeys the triangle inequality.
    """

    def entropy(share: float) -> float:
        return -sum(part * np.log2(part) for part in (share, 1 - share) if part > 0)

    return float(np.sqrt(max(0, entropy((first + second) / 2) - (entropy(first) + entropy(second)) / 2)))


def error_bound(shares: Sequence[float]) -> float:
    """A lower bound on the mean error over M domains of any classifier with domain-invariant features.

    Its predictions are distributed alike in every domain, so the triangle inequality gives
    distance(i, j) ≤ √errorᵢ + √errorⱼ. Each domain is in M − 1 pairs, and a mean of roots is at most
    the root of the mean. The paper's factor 2 in place of M − 1 holds only up to three domains.
    """
    count = len(shares)
    total = sum(jensen_shannon_distance(*pair) for pair in combinations(shares, 2))
    return (total / (count * (count - 1))) ** 2


def least_error(shares: Sequence[float]) -> float:
    """The mean error of the best classifier with domain-invariant features.

    That classifier predicts class 1 at the median share in every domain.
    """
    return float(np.abs(np.subtract(shares, np.median(shares))).mean())


def spread_shares(gap: float, domains: int) -> list[float]:
    """Shares that are evenly spaced around one half, with `gap` between the lowest and the highest."""
    return np.linspace(0.5 - gap / 2, 0.5 + gap / 2, domains).tolist()
