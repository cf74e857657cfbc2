"""Small data sets whose answer is known."""

import numpy as np

from sda_lab.core.data.images import Dataset, ImageSet
from sda_lab.core.data.mnist import digits

TINTS = {"red": (1, 0.1, 0.1), "green": (0.1, 1, 0.1), "blue": (0.1, 0.1, 1)}


def tinted_digits(per_domain=150):
    """Zeros and ones. Colour, and nothing else, marks the domain."""
    images, labels = digits("train")
    # Shuffled, because neighbouring digits in MNIST come from the same few writers.
    rows = np.random.default_rng(0).permutation(np.flatnonzero(labels < 2))[: per_domain * len(TINTS)]
    domains = np.arange(len(rows)) // per_domain
    tints = np.array(list(TINTS.values()))[domains]
    store = (images[rows][:, None] * tints[:, :, None, None]).astype(np.uint8)
    everything = ImageSet(store, np.arange(len(rows)), labels[rows], domains, rows)
    return Dataset("Tinted", ("0", "1"), tuple(TINTS), everything, everything, fingerprint="tinted")
