"""Benchmarks made from the bundled MNIST."""

import hashlib
from functools import cache, lru_cache
from typing import Annotated, Self

import numpy as np
from PIL import Image
from pydantic import Field

from ..errors import LabError
from ..paths import ASSETS
from ..value import Value
from .images import Dataset, ImageSet, Indices, Pixels

ANGLES = (0, 30, 60, 90)
DIGITS_PER_CLASS = (80, 160)


Share = Annotated[float, Field(ge=0, le=1)]


class Colouring(Value):
    """How often a label is wrong, and in each domain how often the colour goes against the label."""

    label_noise: Share = 0.25
    flip_rates: tuple[Share, Share, Share] = (0.2, 0.1, 0.9)

    @classmethod
    def parse(cls, text: str) -> Self:
        if not text:
            return cls()
        noise, _, rates = text.partition(":")
        if rates.count(",") != 2:
            raise LabError(
                "Colored MNIST takes its label noise and three flip rates, as in "
                "colored-mnist:0.25:0.2,0.1,0.9."
            )
        return cls.checked(label_noise=noise, flip_rates=rates.split(","))

    @property
    def text(self) -> str:
        rates = ",".join(f"{rate:g}" for rate in self.flip_rates)
        return "" if self == Colouring() else f"{self.label_noise:g}:{rates}"

    @property
    def title(self) -> str:
        return f"noise {self.label_noise:.0%}, flips " + "/".join(f"{rate:.0%}" for rate in self.flip_rates)


@cache
def digits(part: str) -> tuple[Pixels, Indices]:
    with np.load(ASSETS / "mnist.npz") as archive:
        return archive[f"{part}_images"], archive[f"{part}_labels"].astype(np.int64)


def rotate(images: Pixels, degrees: int) -> Pixels:
    """Turns the images anticlockwise with nearest-neighbour sampling, as the paper's code does."""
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


@lru_cache(maxsize=2)
def colored_mnist(seed: int, colouring: Colouring) -> Dataset:
    """Colored MNIST as Arjovsky et al. (2019) build it.

    The images are 14 pixels wide. Each of the two training domains has 25,000, and the test has 10,000.
    """
    rng = np.random.default_rng(seed)
    images, digit = digits("train")
    sources = np.concatenate([rng.permutation(50_000), np.arange(50_000, 60_000)])
    domains = np.repeat(np.arange(3), [25_000, 25_000, 10_000])
    labels = (digit[sources] >= 5) ^ (rng.random(len(sources)) < colouring.label_noise)
    is_green = labels ^ (rng.random(len(sources)) < np.array(colouring.flip_rates)[domains])
    store = np.zeros((len(sources), 3, 14, 14), np.uint8)
    store[np.arange(len(sources)), is_green.astype(int)] = images[:, ::2, ::2][sources]
    everything = ImageSet(store, np.arange(len(sources)), labels.astype(np.int64), domains, sources)
    return Dataset(
        title="Colored MNIST" + ("" if colouring == Colouring() else f" ({colouring.title})"),
        class_names=("0 to 4", "5 to 9"),
        domain_names=("first", "second", "test"),
        pool=everything,
        test=everything,
        fingerprint=hashlib.sha256(store.tobytes() + labels.tobytes()).hexdigest()[:32],
        test_domain="test",
    )


@lru_cache(maxsize=2)
def digit_collections(seed: int) -> Dataset:
    """The digits that ship in scikit-learn, enlarged from 8 pixels, beside as many of MNIST's."""
    from sklearn.datasets import load_digits

    uci, (images, labels) = load_digits(), digits("train")
    small = (Image.fromarray((one * 255 / 16).astype(np.uint8)) for one in uci.images)
    enlarged = np.array([one.resize(images.shape[1:], Image.Resampling.BILINEAR) for one in small])
    chosen = np.random.default_rng(seed).permutation(len(images))[: len(enlarged)]
    store, rows = np.concatenate([images[chosen], enlarged])[:, None], np.arange(2 * len(chosen))
    both = ImageSet(store, rows, np.concatenate([labels[chosen], uci.target]), rows // len(chosen), rows)
    return Dataset(
        title="Digit collections",
        class_names=tuple(map(str, range(10))),
        domain_names=("MNIST", "UCI"),
        pool=both,
        test=both,
        fingerprint=hashlib.sha256(store.tobytes()).hexdigest()[:32],
    )


def _rotated(part: str, chosen: list[Indices], first_group: int) -> ImageSet:
    images, labels = digits(part)
    store = np.concatenate([rotate(images[rows], angle) for rows, angle in zip(chosen, ANGLES, strict=True)])
    sources = np.concatenate(chosen)
    domains = np.repeat(np.arange(len(ANGLES)), [len(rows) for rows in chosen])
    return ImageSet(store[:, None], np.arange(len(store)), labels[sources], domains, sources + first_group)
