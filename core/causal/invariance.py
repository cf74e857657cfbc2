"""Three ways to choose features that use several environments, or the graph, in place of an augmentation.

They are invariant causal prediction (Peters et al. 2016), the best invariant subset (Rojas-Carulla et al.
2018), and the stable set that the graph itself shows (Subbaswamy et al. 2019).
"""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations

import networkx as nx
import numpy as np
from scipy.special import chdtrc

from ..words import listing
from .graph import Graph
from .regression import Moments, variance
from .scm import Array
from .simulation import Score, Simulation

# Every subset is tested, and their number doubles with each feature.
MAX_FEATURES = 6
# This limits the product of the repeats, the subsets and the square of the number of inputs.
MAX_WORK = 2 * 10**7
LEVEL = 0.05
TITLES = {
    "icp": "Invariant causal prediction",
    "invariant_subset": "Best invariant subset",
    "stable_set": "Stable set, from the graph",
}

# None stands for the case in which no subset will do.
Subset = tuple[str, ...] | None


@dataclass(frozen=True)
class Chosen:
    # There is a subset for each repeat. With none, or an empty one, the model predicts the label's mean.
    subsets: list[Subset]
    score: Score

    @property
    def usual(self) -> tuple[Subset, float]:
        """The commonest subset, and the share of the repeats that chose it."""
        subset, count = Counter(self.subsets).most_common(1)[0]
        return subset, count / len(self.subsets)


def obstacle(simulation: Simulation) -> str:
    """Why the methods are left out, if they are."""
    count, settings = len(simulation.features.gains), simulation.settings
    if count > MAX_FEATURES:
        return f"The invariant methods try every subset, so they take at most {MAX_FEATURES} features."
    if settings.repeats > (most := MAX_WORK // (2**count * (count * settings.dimensions) ** 2)):
        return (
            f"The invariant methods would take too long. Use at most {most:,} repeats, or fewer dimensions."
        )
    return ""


def choose(simulation: Simulation) -> dict[str, Chosen]:
    if obstacle(simulation):
        return {}
    names = list(simulation.features.gains)
    subsets = [one for size in range(len(names) + 1) for one in combinations(names, size)]
    environments, rows = simulation.environments(), simulation.settings.samples
    tests = [residual_test(environments, simulation.mask(one) > 0, rows) for one in subsets]
    chances, errors = (np.stack(column, axis=1) for column in zip(*tests, strict=True))
    causal: list[Subset] = []
    best: list[Subset] = []
    for passes, error in zip(chances > LEVEL, errors, strict=True):
        passing = [one for one, has_passed in zip(subsets, passes, strict=True) if has_passed]
        shared = tuple(name for name in names if all(name in one for one in passing))
        causal.append(shared if passing else None)
        best.append(subsets[int(np.where(passes, error, np.inf).argmin())] if passing else None)
    stable = [stable_set(simulation.graph, subsets)] * len(best)
    return {
        name: Chosen(own, _score(simulation, own))
        for name, own in zip(TITLES, (causal, best, stable), strict=True)
    }


def residual_test(environments: Moments, is_used: np.ndarray, rows: int) -> tuple[Array, Array]:
    """Fits all environments together, and tests whether the residuals have one mean and one variance in all.

    The moments' first axes are the environment and the repeat. It gives each repeat's p-value, and its error
    with Akaike's allowance for the number of weights.
    """
    count, columns = len(environments.mean), [*np.flatnonzero(is_used), len(is_used)]
    apart = (environments.mean - environments.mean.mean(axis=0))[..., columns]
    within = environments.covariance[..., columns, :][..., columns]
    pooled = (within + apart[..., None] * apart[..., None, :]).mean(axis=0)
    # The floor gives a constant input the weight 0.
    inputs = pooled[:, :-1, :-1] + 1e-12 * np.eye(len(columns) - 1)
    weights = np.linalg.solve(inputs, pooled[:, :-1, -1:])[..., 0]
    residual = np.concatenate([-weights, np.ones((len(weights), 1))], axis=1)
    means, variances = np.vecdot(apart, residual), variance(residual, within) + 1e-15
    usual = variances.mean(axis=0)
    # These are the statistics of an analysis of variance and of Bartlett's test. Each gets half of the level.
    of_means = (rows - 1) * np.square(means).sum(axis=0) / usual
    correction = 1 + (count + 1) / (3 * count * (rows - 1))
    of_variances = (rows - 1) * np.log(usual / variances).sum(axis=0) / correction
    error = (usual + np.square(means).mean(axis=0)) * np.exp(2 * len(columns) / (count * rows))
    return 2 * chdtrc(count - 1, np.maximum(of_means, of_variances)), error


def stable_set(graph: Graph, subsets: list[tuple[str, ...]]) -> Subset:
    """The largest subset given which no change to the domain can reach the label."""
    # A further node stands for the change. Its name is empty, as that of no drawn node can be.
    flows, change = graph.influences(intervened=False), ""
    flows.add_edges_from((change, domain) for domain in graph.with_role("domain"))
    labels = set(graph.with_role("label"))
    return next(
        (one for one in reversed(subsets) if nx.is_d_separator(flows, {change}, labels, set(one))), None
    )


def _score(simulation: Simulation, subsets: list[Subset]) -> Score:
    scores = {one: simulation.using(one or ()) for one in set(subsets)}
    rows = [[part[repeat] for part in scores[one]] for repeat, one in enumerate(subsets)]
    return Score(*map(np.stack, zip(*rows, strict=True)))


def sentences(chosen: dict[str, Chosen]) -> Iterator[str]:
    for name, one in chosen.items():
        subset, share = one.usual
        kept = f"kept {listing(subset or ()) or 'nothing'}"
        found = "found no subset that holds everywhere" if subset is None else kept
        how_often = f" in {share:.0%} of the repeats" if share < 1 else ""
        yield f"{TITLES[name]}: {found}{how_often}, for an error of {one.score.test.mean:.3g}."
    if chosen and chosen["icp"].usual[0] == ():
        yield (
            "An empty answer can be right. Invariant causal prediction keeps only what it can show to cause "
            "the class, and features that the class causes, as in a picture, are no such thing."
        )
