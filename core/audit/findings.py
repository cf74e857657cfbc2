"""Measurements become findings: a sentence, what to do, and the pictures that make the case."""

from collections.abc import Iterator, Sequence

import numpy as np
from scipy.stats import chi2_contingency

from .. import balance
from ..data.images import Dataset, ImageSet, Indices
from ..data.inspection import TO_UNGROUP, inspect
from ..data.splits import showcase
from ..words import counted
from .association import Link
from .result import Finding, Group

SHOWN, SHOWN_SITES = 8, 4
# From this Cramér's V, the site tells enough of the class for a model to lean on it.
CONFOUNDED, SURELY = 0.3, 0.001
# A random split flatters a model if it scores this much more than a split by site.
FLATTERING = 0.05
# A site's class with fewer pictures than this is too small to be named as the worst.
LEAST_IN_GROUP = 5
NO_SPLIT_BY_SITE = Finding(
    "No model can be tested on a site that is left out, because other sites hold the same groups or copies "
    "of the same pictures, which it would recognise.",
    "Collect other patients, or whatever the groups are, at each site.",
)


def of_grouping(dataset: Dataset) -> Iterator[Finding]:
    if dataset.imported and (heading := dataset.imported.group_heading):
        yield Finding(
            f"The column “{heading}” gives the groups. Pictures of one group count once, and no group that "
            f"was trained on is scored. {TO_UNGROUP}"
        )


def of_sites(dataset: Dataset) -> Iterator[Finding]:
    found = inspect(dataset)
    counts = found.counts[:, found.counts.any(axis=0)]
    if found.confounding < CONFOUNDED or chi2_contingency(counts).pvalue > SURELY:
        return
    shares = counts / counts.sum(axis=0)
    lopsided = np.argsort(-(found.counts.max(axis=1) / found.counts.sum(axis=1)))[:SHOWN_SITES]
    pictures = {}
    for domain in lopsided:
        label, name = found.counts[domain].argmax(), dataset.domain_names[domain]
        images = dataset.training_images([name])
        share = (images.labels == label).mean()
        title = f"{dataset.domain_title(name)}: {share:.0%} “{dataset.class_names[label]}”"
        pictures[title] = showcase(images[images.labels == label], SHOWN, 0)
    yield Finding(
        "The site gives the class away: knowing only the site, one gets "
        f"{shares.max(axis=1).sum() / counts.shape[1]:.0%} right, with every class counted alike, where "
        f"guessing gives {1 / counts.shape[1]:.0%}. A model can learn each site’s look in place of the "
        "classes.",
        "Collect the rarer classes at each site, and always test on a site that was left out.",
        "the site",
        pictures,
    )


def of_link(link: Link, dataset: Dataset, images: ImageSet) -> Finding:
    cue, detail, name = link.measure.cue, link.measure.detail, f"“{dataset.class_names[link.label]}”"

    def site(domain: int) -> str:
        return dataset.domain_title(dataset.domain_names[domain])

    where = "Within each site" if link.domain is None else f"At {site(link.domain)}"
    where = where if len(dataset.domain_names) > 1 else "Here"
    sentence = (
        f"{where}, {cue.subject}{f' ({detail})' if detail else ''} alone picks {name} from a pair of "
        f"pictures {link.strength:.0%} of the time, where guessing gives 50%."
    )
    pictures = _pictures(link, images, link.domain, name, "")
    if link.other and link.domain is not None:
        domain, higher = link.other
        share = higher if link.higher > 0.5 else 1 - higher
        sentence += (
            f" At {site(domain)} the same rule is right {share:.0%} of the time. A real difference "
            "between the classes would hold at both."
        )
        pictures = _pictures(link, images, link.domain, name, f" at {site(link.domain)}")
        pictures |= _pictures(link, images, domain, name, f" at {site(domain)}")
    elif cue.may_be_real:
        sites = "No site clearly disagrees" if len(dataset.domain_names) > 1 else "There is only one site"
        return Finding(
            f"{sentence} {sites}, so the data cannot tell whether that is a real difference or a shortcut.",
            "Ask someone who knows the subject whether it should matter.",
            pictures=pictures,
        )
    return Finding(sentence, cue.advice, cue.subject, pictures)


def _pictures(link: Link, images: ImageSet, domain: int | None, name: str, where: str) -> dict[str, ImageSet]:
    """Pictures around the measure's median are shown, because the extremes would overstate the case."""
    is_here = images.domains == (
        np.bincount(images.domains[images.labels == link.label]).argmax() if domain is None else domain
    )
    rows = {}
    for title, is_class in ((name, True), ("Other classes", False)):
        places = np.flatnonzero(is_here & ((images.labels == link.label) == is_class))
        start = max((len(places) - SHOWN) // 2, 0)
        rows[title + where] = images[places[link.measure.values[places].argsort()][start : start + SHOWN]]
    return rows


def of_splits(images: ImageSet, at_random: Indices, by_site: Indices) -> Finding:
    hits = [(one == images.labels).astype(float) for one in (at_random, by_site)]
    first, second = (balance.accuracy(one, images.labels) for one in hits)
    gap = balance.measure(hits[0] - hits[1], images.labels, images.groups)
    sentence = (
        f"A simple classifier gets {first:.0%} right when its test pictures are picked at random, and "
        f"{second:.0%} when they are of a site that was left out. Every class counts alike."
    )
    if gap.mean < max(FLATTERING, 2 * gap.error):
        return Finding(f"{sentence} For this classifier, a random pick does not clearly flatter.")
    return Finding(
        f"{sentence} A random pick would therefore flatter a model, though sites can differ without any "
        "shortcut.",
        "Report accuracy on sites that were left out.",
    )


def groups(dataset: Dataset, images: ImageSet, is_right: np.ndarray) -> list[Group]:
    cells, cell_of = np.unique(np.stack([images.domains, images.labels]), axis=1, return_inverse=True)
    sizes, hits = np.bincount(cell_of.ravel()), np.bincount(cell_of.ravel(), is_right)
    return [
        Group(dataset.domain_names[domain], dataset.class_names[label], int(size), float(right / size))
        for (domain, label), size, right in zip(cells.T, sizes, hits, strict=True)
    ]


def of_model(dataset: Dataset, images: ImageSet, is_right: np.ndarray, by_group: Sequence[Group]) -> Finding:
    large = [one for one in by_group if one.images >= LEAST_IN_GROUP] or by_group
    worst = min(large, key=lambda one: (one.accuracy, -one.images))
    is_in_it = (images.domains == dataset.domain_index(worst.domain)) & (
        images.labels == dataset.class_names.index(worst.label)
    )
    mistakes, unscored = images[is_in_it & ~is_right], len(dataset.pool) - len(images)
    return Finding(
        f"The model in the table is right on {is_right.mean():.0%} of "
        f"{counted(len(images), 'picture')}{f' ({unscored:,} more are not scored)' if unscored else ''}, or "
        f"{balance.accuracy(is_right, images.labels):.0%} with every class counted alike. Its worst group "
        f"is “{worst.label}” at {dataset.domain_title(worst.domain)}: {worst.accuracy:.0%} of "
        f"{worst.images:,}.",
        "These figures hold for new pictures only if the model was not trained on these.",
        pictures={"Its mistakes there": showcase(mistakes, SHOWN, 0)} if len(mistakes) else {},
    )
