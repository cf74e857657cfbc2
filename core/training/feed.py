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
LEAST_CHUNK = 16
# Larger sets are read from their memory-mapped cache as they are needed.
RESIDENT_BYTES = 10**9
IMAGES_READ_AT_ONCE = 512


class Feed(Protocol):
    targets: Tensor
    domains: Tensor
    chunk_size: int

    def inputs(self, rows: Tensor, generator: torch.Generator | None) -> Tensor:
        """Augmented with draws from `generator`, or as they are without one."""


def resized(pixels: Pixels, side: int) -> Tensor:
    images = torch.from_numpy(pixels)
    if images.shape[2:] == (side, side):
        return images
    return interpolate(images, size=(side, side), mode="bilinear", antialias=True)


class ImageFeed:
    """Images of `side` pixels, augmented as they are taken."""

    def __init__(self, images: ImageSet, targets: Indices, recipe: Recipe, side: int, device: torch.device):
        self.images, self.recipe, self.side = images, recipe, side
        self.targets, self.domains = (torch.from_numpy(one).to(device) for one in (targets, images.domains))
        values = images.store.shape[1] * side * side
        self.chunk_size = max(LEAST_CHUNK, CHUNK_VALUES // values)
        self._pixels = None
        if len(images) * values <= RESIDENT_BYTES:
            starts = range(0, len(images), IMAGES_READ_AT_ONCE)
            parts = [resized(images[start : start + IMAGES_READ_AT_ONCE].pixels(), side) for start in starts]
            self._pixels = torch.cat(parts).to(device)

    def inputs(self, rows: Tensor, generator: torch.Generator | None) -> Tensor:
        if self._pixels is None:
            pixels = resized(self.images[rows.cpu().numpy()].pixels(), self.side).to(rows.device)
        else:
            pixels = self._pixels.index_select(0, rows)
        images = pixels.float().div_(255)
        return images if generator is None else augment(images, self.recipe, generator)


class FeatureFeed:
    """A frozen backbone's features: (views, N, F) of augmented images, and (N, F) of untouched ones."""

    chunk_size = 4096

    def __init__(self, augmented: Tensor, untouched: Tensor, targets: Indices, domains: Indices):
        self._augmented, self._untouched = augmented, untouched
        self.targets, self.domains = (
            torch.from_numpy(one).to(untouched.device) for one in (targets, domains)
        )

    def inputs(self, rows: Tensor, generator: torch.Generator | None) -> Tensor:
        if generator is None:
            return self._untouched[rows].float()
        views = torch.randint(len(self._augmented), rows.shape, generator=generator)
        return self._augmented[views.to(rows.device), rows].float()
