"""How much some descriptors tell of the domain, given the label, and how much they tell of the label.

Both probes are ridge regressions, in closed form, and every image is scored by a fit that never saw it.
"""

from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn.functional import one_hot

from ... import ridge
from ...preview.descriptors import FLOOR
from .constants import (
    FOLDS,
    LABEL_PENALTY,
    OWN_SLOPES,
    OWN_SLOPES_FROM,
    PENALTY_PER_FEATURE,
    PENALTY_PER_IMAGE,
    RANDOM_FEATURES,
)
from .sample import Sample


class Signals(NamedTuple):
    """Each image's part in each figure, so that two recipes can be compared image by image."""

    # The domain signal is (aspects, N), and each row's mean is a share of variance explained, from 0 to 1.
    domain: Tensor
    # The label signal is (N,), and its mean is the accuracy beyond always guessing the largest class.
    label: Tensor


def measure(sample: Sample, aspects: list[Tensor], generator: torch.Generator) -> Signals:
    folds, surprise = _folds_and_surprise(sample, generator)
    domain = [
        _explained(_domain_guesses(sample, features, surprise, folds), surprise) for features in aspects
    ]
    return Signals(torch.stack(domain), _label_hits(sample, aspects, folds, generator))


def by_shared_and_own_slopes(
    sample: Sample, features: Tensor, generator: torch.Generator
) -> tuple[float, float]:
    """Measures the domain signal with slopes that all classes share, and with each class's own."""
    folds, surprise = _folds_and_surprise(sample, generator)
    shared, own = _domain_guesses(sample, features, surprise, folds)
    return float(_explained([shared], surprise).mean()), float(_explained([own], surprise).mean())


def _folds_and_surprise(sample: Sample, generator: torch.Generator) -> tuple[Tensor, Tensor]:
    """Each image's fold, and what its label leaves unknown about its domain."""
    folds = (torch.randperm(int(sample.groups.max()) + 1, generator=generator) % FOLDS)[sample.groups]
    return folds, within_class(one_hot(sample.domains).float(), sample.labels)


def within_class(values: Tensor, labels: Tensor) -> Tensor:
    """What is left once each class's mean is taken away."""
    sums = torch.zeros(int(labels.max()) + 1, values.shape[1]).index_add_(0, labels, values)
    return values - (sums / labels.bincount().clamp_min(1)[:, None])[labels]


def _standardised(features: Tensor) -> Tensor:
    return (features - features.mean(dim=0)) / (features.std(dim=0) + FLOOR)


def _cross_validated(features: Tensor, targets: Tensor, folds: Tensor, penalty: float) -> Tensor:
    """Each fold's guesses, from a fit to the other folds."""
    rows = [(folds == fold).nonzero()[:, 0] for fold in range(FOLDS)]
    grams = torch.stack([features[some].T @ features[some] for some in rows])
    products = torch.stack([features[some].T @ targets[some] for some in rows])
    weights = ridge.slopes(grams.sum(dim=0) - grams, products.sum(dim=0) - products, penalty)
    guesses = torch.empty_like(targets)
    for some, fitted in zip(rows, weights, strict=True):
        guesses[some] = features[some] @ fitted
    return guesses


def _domain_guesses(sample: Sample, features: Tensor, surprise: Tensor, folds: Tensor) -> list[Tensor]:
    features = _standardised(within_class(features, sample.labels))
    penalty = PENALTY_PER_FEATURE * features.shape[1] + PENALTY_PER_IMAGE * len(features)
    shared = _cross_validated(features, surprise, folds, penalty)
    own = shared.clone()
    sizes = sample.labels.bincount()
    for label in sizes.argsort(descending=True, stable=True)[:OWN_SLOPES]:
        if sizes[label] >= OWN_SLOPES_FROM:
            rows = sample.labels == label
            own[rows] = _cross_validated(features[rows], surprise[rows], folds[rows], penalty)
    return [shared, own]


def _explained(guesses: list[Tensor], surprise: Tensor) -> Tensor:
    """Uses the better of the guesses, and rescales it to fit, so that no penalty needs tuning."""
    total = surprise.square().sum(dim=1).mean().clamp_min(1e-9)
    parts = []
    for guess in guesses:
        guess = guess * ((guess * surprise).sum() / guess.square().sum().clamp_min(1e-9)).clamp_min(0)
        parts.append(((2 * surprise - guess) * guess).sum(dim=1) / total)
    return max(parts, key=lambda part: float(part.mean()))


def _label_hits(sample: Sample, aspects: list[Tensor], folds: Tensor, generator: torch.Generator) -> Tensor:
    features = _standardised(torch.cat(aspects, dim=1))
    mixing = torch.randn(features.shape[1], RANDOM_FEATURES, generator=generator) / features.shape[1] ** 0.5
    features = torch.cat([features / 2, (features @ mixing).abs_()], dim=1)
    targets = one_hot(sample.labels).float()
    guesses = _cross_validated(
        features - features.mean(dim=0), targets - targets.mean(dim=0), folds, LABEL_PENALTY
    ) + targets.mean(dim=0)
    return (guesses.argmax(dim=1) == sample.labels).float() - targets.mean(dim=0).max()
