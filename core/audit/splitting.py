"""One simple classifier, scored on a random split and on a split by site."""

import numpy as np

from .. import balance, ridge
from ..balance import Floats
from ..data.images import Dataset, ImageSet, Indices

FOLDS, MOST_SITE_FOLDS, PENALTY = 5, 20, 0.1


def at_random(features: Floats, images: ImageSet) -> Indices:
    """Pictures are dealt one by one, as a careless split would deal them."""
    return _out_of_fold(features, images, np.random.default_rng(0).permutation(len(images)) % FOLDS)


def by_site(features: Floats, images: ImageSet) -> Indices:
    return _out_of_fold(features, images, images.domains % MOST_SITE_FOLDS)


def is_new_to_its_fold(dataset: Dataset, images: ImageSet) -> np.ndarray:
    """Whether the split by site may score each image, having trained on neither its copy nor its group."""
    names, known = dataset.domain_names, list[int]()
    for fold in range(min(len(names), MOST_SITE_FOLDS)):
        left_out = names[fold::MOST_SITE_FOLDS]
        known += dataset.copies_of([name for name in names if name not in left_out], left_out)
    return ~np.isin(images.rows, known)


def _out_of_fold(features: Floats, images: ImageSet, folds: Indices) -> Indices:
    spread = features.std(axis=0)
    features = features / (spread + 0.05 * spread.mean() + 1e-9)
    classes, labels = np.unique(images.labels, return_inverse=True)
    predicted = np.zeros(len(labels), np.int64)
    for fold in np.unique(folds):
        is_out = folds == fold
        weights, targets = balance.weights(labels[~is_out]), np.eye(len(classes))[labels[~is_out]]
        centre = weights @ features[~is_out]
        inputs = features[~is_out] - centre
        slopes = ridge.slopes(inputs.T * weights @ inputs, inputs.T * weights @ targets, PENALTY)
        predicted[is_out] = ((features[is_out] - centre) @ slopes + weights @ targets).argmax(axis=1)
    return classes[predicted]
