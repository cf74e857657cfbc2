"""Inputs and targets that stay on the device, with no DataLoader."""

from typing import Protocol

import torch
from torch import Tensor
from torch.nn.functional import interpolate

from ..augment.apply import augment
from ..augment.recipe import Recipe
from ..data.images import ImageSet, Indices, Pixels

# Augmenting this many values at once spreads the cost of a call and still fits a CPU's cache.
CHUNK_VALUES = 2**18


class Feed(Protocol):
    targets: Tensor
    chunk_size: int

    def inputs(self, rows: Tensor, generator: torch.Generator | None) -> Tensor:
        """Augmented with draws from `generator`, or as they are without one."""


def resized(pixels: Pixels, side: int) -> Tensor:
    images = torch.from_numpy(pixels)
    if images.shape[2:] == (side, side):
        return images
    return interpolate(images, size=(side, side), mode="bilinear", antialias=True)


class ImageFeed:
    def __init__(self, images: ImageSet, targets: Indices, recipe: Recipe, side: int, device: torch.device):
        self.recipe = recipe
        self.targets = torch.from_numpy(targets).to(device)
        self.chunk_size = max(1, CHUNK_VALUES // (images.store.shape[1] * side * side))
        self._pixels = resized(images.pixels(), side).to(device)

    def inputs(self, rows: Tensor, generator: torch.Generator | None) -> Tensor:
        images = self._pixels.index_select(0, rows).float().div_(255)
        return images if generator is None else augment(images, self.recipe, generator)
