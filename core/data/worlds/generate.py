"""A world as a data set: the label chooses the picture, and the features say how it looks."""

import hashlib
from collections.abc import Collection
from functools import lru_cache

import numpy as np
from PIL import Image

from ...causal.graph import Look
from ..images import Dataset, ImageSet, Indices, Pixels
from ..mnist import digits
from .looks import render
from .world import DOMAINS, TEST, World

TEST_IMAGES = 1500
INK = np.array([1, 0.55, 0.1])


@lru_cache(maxsize=3)
def of_digits(world: World, seed: int) -> Dataset:
    return generate(world, seed, *digits("train"))


def generate(world: World, seed: int, pictures: Pixels, kinds: Indices) -> Dataset:
    """Renders a world from `pictures`, which are (N, H, W) or (N, H, W, 3) and have the classes `kinds`.

    A picture is used more than once only if its class has too few.
    """
    rng = np.random.default_rng(seed)
    domains, labels, looks = world.draw(len(DOMAINS) * world.images_per_domain, rng, is_test=False)
    _, test_labels, test_looks = world.draw(TEST_IMAGES, rng, is_test=True)
    domains = np.concatenate([domains, np.full(TEST_IMAGES, len(DOMAINS))])
    labels = np.concatenate([labels, test_labels])
    looks = {look: np.concatenate([values, test_looks[look]]) for look, values in looks.items()}
    sources = np.zeros(len(labels), np.int64)
    for label in range(world.classes):
        own = rng.permutation(np.flatnonzero(kinds == label))
        sources[labels == label] = np.resize(own, (labels == label).sum())

    drawn = (
        render(canvas(pictures[source], looks), {look: looks[look][row] for look in looks}, rng)
        for row, source in enumerate(sources)
    )
    store = np.stack([*map(as_pixels, drawn)])
    everything = ImageSet(store, np.arange(len(store)), labels, domains, sources)
    return Dataset(
        title=world.graph.title or "World",
        class_names=tuple(map(str, range(world.classes))),
        domain_names=(*DOMAINS, TEST),
        pool=everything,
        test=everything,
        fingerprint=hashlib.sha256(store.tobytes() + labels.tobytes() + domains.tobytes()).hexdigest()[:32],
        test_domain=TEST,
        planted=world.planted,
    )


def canvas(picture: Pixels, looks: Collection[Look]) -> Image.Image:
    """The picture for Pillow. A grey one is tinted if its hue is to be turned, because grey has none."""
    needs_ink = picture.ndim == 2 and "hue" in looks
    return Image.fromarray((picture[..., None] * INK).astype(np.uint8) if needs_ink else picture)


def as_pixels(image: Image.Image) -> Pixels:
    return np.moveaxis(np.atleast_3d(np.asarray(image)), 2, 0)
