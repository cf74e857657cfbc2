"""Cows and camels: the smallest world in which a model takes a shortcut, and augmenting cures it.

A photo is two numbers: the animal's shape, from cow (-1) to camel (1), and the background, from grass (-1)
to sand (1). The start page does the arithmetic of `outcome` in the browser (assets/components/herd.model.js),
on the draws that are made here, and a test holds the two together.
"""

from functools import cache
from typing import Literal, NamedTuple

import numpy as np

from .scm import Array, generator

Feature = Literal["background", "shape"]

TRAINING_PHOTOS, TEST_PHOTOS = 400, 1000
# The shape is harder to read than the background, which is what makes the shortcut tempting.
SHAPE_NOISE, BACKGROUND_NOISE = 0.8, 0.25
REPAINTED_UP_TO = 1.5


class Draws(NamedTuple):
    """All that is random about some photos. No slider changes it, so the picture moves without flicker."""

    animal: Array
    shape: Array
    # This runs from -1 to 1. An animal stands in its usual landscape if it lies below the confounding.
    straying: Array
    light: Array  # This is added to the landscape to make the background.


class Herd(NamedTuple):
    training: Draws
    test: Draws
    # A training photo is augmented if this lies below the share to augment, and then gets the new value.
    turn: Array
    repainted: Array


class Outcome(NamedTuple):
    weights: Array  # These are for the shape, the background and the constant. A positive sum says "camel".
    old_site: float
    new_site: float


@cache
def herd() -> Herd:
    # With this seed, the first few photos, which are shown as pictures, are typical ones.
    random = generator(685, "cows and camels")

    def evenly(count: int) -> Array:
        """Shuffled steps from 0 to 1 for the cows, and again for the camels, so that shares are exact."""
        steps = (np.arange(count // 2) + 0.5) / (count // 2)
        return np.column_stack([random.permutation(steps), random.permutation(steps)]).ravel()

    def draws(count: int) -> Draws:
        animal = np.resize([-1.0, 1.0], count)
        shape = animal + random.normal(0, SHAPE_NOISE, count)
        light = random.normal(0, BACKGROUND_NOISE, count)
        return Draws(animal, shape.round(2), (2 * evenly(count) - 1).round(3), light.round(2))

    return Herd(
        draws(TRAINING_PHOTOS),
        draws(TEST_PHOTOS),
        turn=evenly(TRAINING_PHOTOS).round(4),
        repainted=((2 * evenly(TRAINING_PHOTOS) - 1) * REPAINTED_UP_TO).round(2),
    )


def photos(draws: Draws, confounding: float) -> Array:
    """A row for each photo: its shape, its background, and the constant 1."""
    landscape = np.where(draws.straying < confounding, draws.animal, -draws.animal)
    return np.column_stack([draws.shape, landscape + draws.light, np.ones(len(landscape))])


def outcome(confounding: float, augmented: float, feature: Feature = "background") -> Outcome:
    """Fits least squares at the old site, with one feature redrawn in the share `augmented` of the photos.

    Both tests use other photos, without augmentation. At the new site, the landscape ignores the animal.
    """
    drawn = herd()
    seen, chosen = photos(drawn.training, confounding), drawn.turn < augmented
    seen[chosen, 0 if feature == "shape" else 1] = drawn.repainted[chosen]
    weights = np.linalg.lstsq(seen, drawn.training.animal)[0]
    old_site, new_site = (
        float(np.mean(photos(drawn.test, tie) @ weights * drawn.test.animal > 0)) for tie in (confounding, 0)
    )
    return Outcome(weights, old_site, new_site)
