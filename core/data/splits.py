"""Seeded parts of an image set. None of them loses a rare class."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from ..balance import Floats
from ..errors import LabError
from .images import ImageSet, Indices

Mask = NDArray[np.bool_]

# A sample gives each class this many images or, if that is fewer, this part of an even share.
ENOUGH_OF_A_CLASS, LEAST_OF_EVEN_SHARE = 30, 1 / 4


def mix_weights(images: ImageSet) -> Floats:
    """A mean with these weights is true of the mix of classes from which the images were taken."""
    return np.ones(len(images)) if images.weights is None else images.weights


def _restoring(whole: ImageSet, is_kept: Mask) -> Floats:
    """Weights for the kept images that give each class its share of the whole, at the same mean weight."""
    before, labels = mix_weights(whole), whole.labels[is_kept]
    after = before[is_kept] * np.bincount(whole.labels, before)[labels]
    after /= np.bincount(labels, before[is_kept])[labels]
    return after * before.mean() / after.mean()


def split(images: ImageSet, validation_share: float, rng: np.random.Generator) -> tuple[ImageSet, ImageSet]:
    """Training and validation images, with whole groups on one side and about the same mix on both."""
    _, first, group_of = np.unique(images.groups, return_index=True, return_inverse=True)
    count = len(first)
    if count < 2:
        raise LabError(f"{_why_one_group(images)}, so none can be set aside to check the training.")
    # Evenly spaced picks along groups sorted by domain and class give every cell its share.
    order = np.lexsort((rng.random(count), images.labels[first], images.domains[first]))
    picks = min(max(round(count * validation_share), 1), count - 1)
    places = ((np.arange(picks) + rng.random()) * count / picks).astype(int)
    is_picked = np.isin(np.arange(count), order[places])
    # With few groups, a domain could otherwise fall wholly on one side.
    for domain in np.unique(images.domains[first]):
        own = order[images.domains[first][order] == domain]
        if len(own) > 1 and len(set(is_picked[own])) == 1:
            is_picked[rng.choice(own)] ^= True
    with_every_class = _with_classes_on_both_sides(images, group_of, is_picked, rng)
    in_validation = with_every_class[group_of]
    training, validation = images[~in_validation], images[in_validation]
    if np.array_equal(with_every_class, is_picked) and images.weights is None:
        return training, validation
    return training, replace(validation, weights=_restoring(images, in_validation))


def _with_classes_on_both_sides(
    images: ImageSet, group_of: Indices, at_first: Mask, rng: np.random.Generator
) -> Mask:
    """Moves groups until each class is trained on and, if it has a group to spare, validated on too."""
    labels, owners = np.unique(np.stack([images.labels, group_of]), axis=1)
    is_picked = at_first.copy()
    for label in np.setdiff1d(labels, labels[~is_picked[owners]]):
        if is_picked[own := owners[labels == label]].all():
            is_picked[rng.choice(own)] = False
    for label in np.setdiff1d(labels, labels[is_picked[owners]]):
        is_needed = _is_last_of_some(images.labels, group_of, is_picked)
        is_needed |= _is_last_of_some(images.domains, group_of, is_picked)
        own = owners[labels == label]
        if not is_picked[own].any() and len(spare := own[~is_needed[own]]):
            is_picked[rng.choice(spare)] = True
    return is_picked if is_picked.any() else at_first


def _is_last_of_some(kinds: Indices, group_of: Indices, is_picked: Mask) -> Mask:
    """Whether each group is the only one of some kind, such as a class, that is left to train on."""
    is_left = ~is_picked[group_of]
    kinds, owners = np.divmod(np.unique(kinds[is_left] * len(is_picked) + group_of[is_left]), len(is_picked))
    return np.isin(np.arange(len(is_picked)), owners[np.bincount(kinds)[kinds] == 1])


def _why_one_group(images: ImageSet) -> str:
    if len(images) < 2:
        return "There are fewer than two training pictures"
    if images.are_groups_copies:
        return "The training pictures are all copies of one picture, pixel for pixel"
    return "The training pictures are all of one group"


def sample(images: ImageSet, per_domain: int | None, seed: int) -> ImageSet:
    """At most `per_domain` images of each domain. Those of one domain never depend on the others.

    It is a plain random sample unless that holds too few of a class. A figure that depends on the mix of
    classes must therefore use `mix_weights`.
    """
    if per_domain is None or not len(images):
        return images
    is_kept, weights, is_enriched = np.zeros(len(images), bool), mix_weights(images).copy(), False
    for domain in np.unique(images.domains):
        order = np.random.default_rng([seed, domain]).permutation(np.flatnonzero(images.domains == domain))
        labels = images.labels[order]
        least = np.clip(int(LEAST_OF_EVEN_SHARE * per_domain / len(np.unique(labels))), 1, ENOUGH_OF_A_CLASS)
        places = np.argsort(_places_in_class(labels) >= least, kind="stable")[:per_domain]
        is_kept[order[places]] = True
        if places.max() >= per_domain:
            is_enriched = True
            weights[order[is_kept[order]]] = _restoring(images[order], is_kept[order])
    return replace(images[is_kept], weights=weights[is_kept]) if is_enriched else images[is_kept]


def _places_in_class(labels: Indices) -> Indices:
    """How many earlier entries have the same label as each."""
    order, places = np.argsort(labels, kind="stable"), np.empty_like(labels)
    places[order] = np.arange(len(labels)) - np.searchsorted(labels[order], labels[order])
    return places


def showcase(images: ImageSet, count: int, seed: int) -> ImageSet:
    """A few images to look at, of as many classes as possible, in the order of the classes."""
    order = np.random.default_rng(seed).permutation(len(images))
    order = order[np.argsort(images.labels[order], kind="stable")]
    return images[order[np.sort(np.argsort(_places_in_class(images.labels[order]), kind="stable")[:count])]]


def typical(images: ImageSet, count: int, seed: int) -> ImageSet:
    """A few images to look at, which show the mix of classes, in the order of the classes."""
    places = np.random.default_rng(seed).permutation(len(images))[:count]
    return images[places[images.labels[places].argsort(kind="stable")]]
