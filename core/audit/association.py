"""Whether a measure tells a class from the rest within a site, where the site itself can have no say."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import ndtri
from scipy.stats import rankdata

from ..balance import Floats
from ..data.images import ImageSet
from .cues import Measure

# Among all the measures, classes and sites together, luck alone passes the test about this often.
FALSE_ALARMS = 0.02
# A measure counts if it ranks a picture of the class above another this often, over all sites or at one.
TELLING, TELLING_AT_ONE_SITE = 0.65, 0.7
# Sites disagree on a measure if its chance of ranking the class higher differs by this much.
DISAGREEING = 0.15
LEAST_OF_EACH = 5


class Link(NamedTuple):
    """A measure that tells one class from the rest."""

    measure: Measure
    label: int
    # `higher` is the chance that a picture of the class measures higher than another of its site.
    higher: float
    # A link holds at one site alone or, if this is None, over all sites.
    domain: int | None = None
    # If the sites disagree, this is the one that differs most, with the same chance there.
    other: tuple[int, float] | None = None

    @property
    def strength(self) -> float:
        return max(self.higher, 1 - self.higher)


class _Tests(NamedTuple):
    """Mann and Whitney's test of one class, with a row for each site and a column for each measure."""

    domains: list[int]
    # The lead is the chance of measuring higher, less a half. The gap is that of the means.
    leads: Floats
    variances: Floats
    gaps: Floats
    weights: Floats


def links(measures: Sequence[Measure], images: ImageSet, among: int = 0) -> list[Link]:
    """If these are only some of the measures that are tried, `among` is the number of all."""
    if not measures:
        return []
    values = np.stack([one.values for one in measures], axis=1)
    labels = np.unique(images.labels)
    # With two classes, the second would only repeat the first.
    tested = labels[:1] if len(labels) == 2 else labels
    by_label = {int(label): _tests(values, images, label) for label in tested}
    count = max(among, len(measures)) * sum(len(tests.domains) + 1 for tests in by_label.values())
    bar = float(-ndtri(FALSE_ALARMS / 2 / count))
    return [
        link
        for label, tests in by_label.items()
        if tests.domains
        for link in _links(measures, label, tests, bar)
    ]


def _tests(values: Floats, images: ImageSet, label: int) -> _Tests:
    domains, rows = [], []
    for domain in np.unique(images.domains).tolist():
        own, is_class = values[images.domains == domain], images.labels[images.domains == domain] == label
        inside, outside = int(is_class.sum()), int((~is_class).sum())
        if min(inside, outside) >= LEAST_OF_EACH:
            ranks = rankdata(own, axis=0) - (len(own) + 1) / 2
            variance = np.square(ranks).sum(axis=0) / (len(own) * (len(own) - 1) * inside * outside)
            gap = own[is_class].mean(axis=0) - own[~is_class].mean(axis=0)
            weight = np.full(len(gap), inside * outside / len(own))
            domains.append(domain)
            rows.append([ranks[is_class].sum(axis=0) / (inside * outside), variance, gap, weight])
    return _Tests(domains, *np.array(rows).reshape(-1, 4, values.shape[1]).swapaxes(0, 1))


def _links(measures: Sequence[Measure], label: int, tests: _Tests, bar: float) -> Iterator[Link]:
    for place, measure in enumerate(measures):
        leads, variances, gaps, weights = (one[:, place] for one in tests[1:5])
        weights = weights / weights.sum()
        lead, error = weights @ leads, (weights**2 @ variances) ** 0.5
        is_everywhere = abs(lead) >= max(TELLING - 0.5, bar * error) and abs(weights @ gaps) >= measure.least
        is_here = (abs(leads) >= np.maximum(TELLING_AT_ONE_SITE - 0.5, bar * variances**0.5)) & (
            abs(gaps) >= measure.least
        )
        if not (is_everywhere or is_here.any()):
            continue
        most = int((abs(leads) * (is_here | is_everywhere)).argmax())
        apart = abs(leads - leads[most])
        disagrees = (apart >= np.maximum(DISAGREEING, bar * (variances + variances[most]) ** 0.5)) & (
            abs(gaps - gaps[most]) >= measure.least
        )
        if disagrees.any():
            other = int((apart * disagrees).argmax())
            there = tests.domains[other], 0.5 + leads[other]
            yield Link(measure, label, 0.5 + leads[most], tests.domains[most], there)
        elif is_everywhere:
            yield Link(measure, label, 0.5 + lead)
        else:
            yield Link(measure, label, 0.5 + leads[most], tests.domains[most])
