"""The idea in miniature, without torch and fast enough for a slider: turn digits until their domain is
lost."""

from functools import cache
from typing import NamedTuple

import numpy as np

from .. import ridge
from ..data.images import Pixels
from ..data.mnist import digits, rotate
from ..estimates import mean_and_error

ANGLES = (0, 45, 90)
STEP_DEGREES = 5
IMAGES, SHOWN = 3000, 8
RIDGE = 10


class Teaser(NamedTuple):
    shown: Pixels  # (domain, image, 1, H, W)
    domain_accuracy: float
    standard_error: float


@cache
def turned_by_up_to(degrees: int) -> Teaser:
    """A linear classifier learns the domain from two thirds of the digits, and is scored on the rest."""
    rng, (source, labels) = np.random.default_rng(0), digits("test")
    # The same digits head each domain's row, so that the rows differ by their angles alone.
    heads = np.repeat([np.flatnonzero(labels == 2 + place)[0] for place in range(SHOWN)], len(ANGLES))
    images = source[np.concatenate([heads, rng.permutation(len(source))[:IMAGES]])]
    domains = np.arange(len(images)) % len(ANGLES)
    turns = np.round(rng.uniform(-degrees, degrees, len(images)) / STEP_DEGREES).astype(int) * STEP_DEGREES
    angles = np.array(ANGLES)[domains] + turns
    for angle in np.unique(angles):
        images[angles == angle] = rotate(images[angles == angle], angle)

    features = images[len(heads) :].reshape(-1, 14, 2, 14, 2).mean(axis=(2, 4)).reshape(IMAGES, -1) / 255
    features -= features.mean(axis=0)
    truth, known = domains[len(heads) :], np.arange(IMAGES) < IMAGES * 2 // 3
    seen = features[known]
    slopes = ridge.slopes(seen.T @ seen, seen.T @ np.eye(len(ANGLES))[truth[known]], RIDGE)
    is_right = (features[~known] @ slopes).argmax(axis=1) == truth[~known]
    shown = images[: len(heads)].reshape(SHOWN, len(ANGLES), 1, 28, 28).swapaxes(0, 1)
    accuracy, error = mean_and_error(is_right.tolist())
    return Teaser(shown, accuracy, error or 0)
