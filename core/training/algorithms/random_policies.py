"""RandAugment (Cubuk et al. 2020) and TrivialAugment (Müller and Hutter 2021), with torchvision's ranges.

Torchvision's own classes take one image at a time, and draw from the global generator, so its functions are
called here on parts of a batch.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from ..algorithm import Algorithm, Batch

MAGNITUDES = 30


class Reach(NamedTuple):
    """What the largest magnitude does. A shift is a share of the side, and `bits` counts the bits lost."""

    shear: float
    shift: float
    degrees: float
    factor: float
    bits: int


# TrivialAugment shifts by up to 32 pixels, which was chosen for 224.
USUAL, WIDE = Reach(0.3, 150 / 331, 30, 0.9, 4), Reach(0.99, 32 / 224, 135, 0.99, 6)


def operations(images: Tensor, amount: float, reach: Reach) -> list[Callable[[], Tensor]]:
    """The fourteen operations that both methods draw from. `amount` is from -1 to 1."""
    # Torchvision takes seconds to load, so only these two methods wait for it.
    from torchvision.transforms.v2 import functional as tv

    shear = float(np.degrees(np.arctan(amount * reach.shear)))
    shift = int(amount * reach.shift * images.shape[2])
    factor = 1 + amount * reach.factor
    return [
        lambda: images,
        lambda: tv.affine(images, 0, [0, 0], 1, [shear, 0], center=[0, 0]),
        lambda: tv.affine(images, 0, [0, 0], 1, [0, shear], center=[0, 0]),
        lambda: tv.affine(images, 0, [shift, 0], 1, [0, 0]),
        lambda: tv.affine(images, 0, [0, shift], 1, [0, 0]),
        lambda: tv.rotate(images, amount * reach.degrees),
        lambda: tv.adjust_brightness(images, factor),
        lambda: tv.adjust_saturation(images, factor),
        lambda: tv.adjust_contrast(images, factor),
        lambda: tv.adjust_sharpness(images, factor),
        lambda: tv.posterize(images, 8 - round(abs(amount) * reach.bits)),
        lambda: tv.solarize(images, 1 - abs(amount)),
        lambda: tv.autocontrast(images),
        lambda: tv.equalize(images),
    ]


class RandomPolicy(Algorithm):
    def changed(self, images: Tensor, magnitude: Callable[[], float], reach: Reach) -> Tensor:
        """Gives each image a random operation, by cutting the shuffled batch into parts of random sizes."""
        count, shift = len(operations(images, 0, reach)), int(self.rng.integers(len(images)))
        parts = images.roll(shift, 0).split(self.rng.multinomial(len(images), [1 / count] * count).tolist())
        done = [
            operations(part, magnitude() / MAGNITUDES * self.rng.choice([-1, 1]), reach)[which]()
            for part, which in zip(parts, self.rng.permutation(count), strict=True)
            if len(part)
        ]
        return torch.cat(done).roll(-shift, 0)


class RandAugment(RandomPolicy, name="randaugment"):
    """Each image gets two operations. The weight is their magnitude."""

    def loss(self, batch: Batch, share_done: float) -> Tensor:
        inputs = batch.inputs
        for _ in range(2):
            inputs = self.changed(inputs, lambda: self.weight, USUAL)
        return super().loss(batch._replace(inputs=inputs), share_done)


class TrivialAugment(RandomPolicy, name="trivialaugment"):
    """An image gets one operation at a random magnitude. The weight is the share of images that do."""

    def loss(self, batch: Batch, share_done: float) -> Tensor:
        count = max(round(self.weight * len(batch.labels)), 1)
        changed = self.changed(batch.inputs[:count], lambda: float(self.rng.integers(MAGNITUDES + 1)), WIDE)
        return super().loss(batch._replace(inputs=torch.cat([changed, batch.inputs[count:]])), share_done)
