"""Learns what a model gets wrong at a site: a logistic regression on its features, added to its logits."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating]

# A picture's features have a length of one. The model's probabilities and a constant join them at this scale.
OTHER_INPUTS = 0.3
# Before any answer, each slope has this variance.
VARIANCE = 40.0
# This much probability is spread over the classes, so that answers can overturn a model that is sure.
HUMILITY = 0.01
STEPS = 25
# The next pictures are chosen among this many, those in which the likeliest class leads by least.
CANDIDATES = 300
# The logistic loss is never more curved than this, so an answer counts as if its noise were the inverse.
CURVATURE = 0.5


class Learner:
    """`chances` are the model's. `taught` gives classes by row, and may name some beyond the model's."""

    def __init__(self, features: Floats, chances: Floats, taught: Mapping[int, int]):
        rows, labels = [*taught], [*taught.values()]
        lengths = np.linalg.norm(features, axis=1, keepdims=True).clip(1e-6)
        others = OTHER_INPUTS * np.hstack([chances, np.ones_like(lengths)])
        self._inputs = np.hstack([features / lengths, others], dtype=np.float32)
        classes = max([chances.shape[1], *(label + 1 for label in labels)])
        logits = np.log(np.pad(chances, [(0, 0), (0, classes - chances.shape[1])]) + HUMILITY / classes)
        seen, targets = self._inputs[rows].astype(float), np.eye(classes)[labels]
        self._covariance = np.linalg.inv(CURVATURE * seen.T @ seen + np.eye(seen.shape[1]) / VARIANCE)
        slopes = np.zeros((seen.shape[1], classes))
        for _ in range(STEPS):
            errors = targets - _softmax(logits[rows] + seen @ slopes)
            slopes += self._covariance @ (seen.T @ errors - slopes / VARIANCE)
        self._logits = logits + self._inputs @ slopes.astype(np.float32)

    @property
    def chances(self) -> Floats:
        return _softmax(self._logits)

    def most_telling(self, rows: list[int], count: int) -> list[int]:
        """Picks the doubtful rows whose answers will say most about the other doubtful ones."""
        leads = np.diff(np.sort(self._logits[rows], axis=1)[:, -2:], axis=1)[:, 0].astype(float)
        places = np.argsort(leads, kind="stable")[:CANDIDATES]
        inputs, doubts = self._inputs[np.array(rows)[places]], 1 / (1 + np.exp(leads[places] / 2))
        covariance, chosen = inputs @ self._covariance @ inputs.T, list[int]()
        for _ in range(min(count, len(places))):
            variances = covariance.diagonal() + 1 / CURVATURE
            worth = doubts * (covariance**2 @ doubts) / variances
            worth[chosen] = -1
            chosen.append(best := int(worth.argmax()))
            # Its answer will say much about pictures like it, so the following choices look elsewhere.
            covariance -= np.outer(covariance[best], covariance[best]) / variances[best]
        return [rows[place] for place in places[chosen]]


def _softmax(logits: Floats) -> Floats:
    odds = np.exp(logits - logits.max(axis=1, keepdims=True))
    return odds / odds.sum(axis=1, keepdims=True)
