"""Benchmarks made from the bundled MNIST."""

import hashlib
from functools import cache, lru_cache

import numpy as np
from PIL import Image

from ..paths import ASSETS
from .images import Dataset, ImageSet, Indices, Pixels

ANGLES = (0, 30, 60, 90)
DIGITS_PER_CLASS = (80, 160)


@cache
def digits(part: str) -> tuple[Pixels, Indices]:
    with np.load(ASSETS / "mnist.npz") as archive:
        return archive[f"{part}_images"], archive[f"{part}_labels"].astype(np.int64)


def rotate(images: Pixels, degrees: int) -> Pixels:
    """Anticlockwise and nearest-neighbour, as the authors' code does it."""
    count, height, width = images.shape
    positions = Image.fromarray(np.arange(height * width, dtype=np.int32).reshape(height, width))
    source = np.asarray(positions.rotate(degrees, fillcolor=-1))
    return images.reshape(count, -1).take(source, axis=1) * (source >= 0)


@lru_cache(maxsize=3)
def rotated_mnist(seed: int) -> Dataset:
    """Each angle gets its own training digits, 80 to 160 of each class, and all 10,000 test digits."""
    rng = np.random.default_rng(seed)
    train_labels, test_labels = digits("train")[1], digits("test")[1]
    counts = rng.integers(*DIGITS_PER_CLASS, size=(10, len(ANGLES)), endpoint=True)
    shares = [
        np.split(rng.permutation(np.flatnonzero(train_labels == digit)), counts[digit].cumsum())
        for digit in range(10)
    ]
    chosen = [np.concatenate([share[domain] for share in shares]) for domain in range(len(ANGLES))]
    pool = _rotated("train", chosen, first_group=0)
    test = _rotated("test", [np.arange(len(test_labels))] * len(ANGLES), first_group=len(train_labels))
    return Dataset(
        title="Rotated MNIST",
        class_names=tuple(map(str, range(10))),
        domain_names=tuple(map(str, ANGLES)),
        pool=pool,
        test=test,
        fingerprint=hashlib.sha256(pool.store.tobytes()).hexdigest()[:32],
        domain_unit="°",
    )


def _rotated(part: str, chosen: list[Indices], first_group: int) -> ImageSet:
    images, labels = digits(part)
    store = np.concatenate([rotate(images[rows], angle) for rows, angle in zip(chosen, ANGLES, strict=True)])
    sources = np.concatenate(chosen)
    domains = np.repeat(np.arange(len(ANGLES)), [len(rows) for rows in chosen])
    return ImageSet(store[:, None], np.arange(len(store)), labels[sources], domains, sources + first_group)
