"""How stored pixels become a model's input. Training, the pages and downloaded models all run this code.

Downloaded models carry this file's source, so it must import nothing from SDA Lab.
"""

from collections.abc import Callable

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import interpolate


def with_channels(pixels: np.ndarray, channels: int) -> np.ndarray:
    """A model that was trained on grey images is given the mean of red, green and blue."""
    return pixels.mean(axis=-3, keepdims=True).round().astype(np.uint8) if channels == 1 else pixels


def resized(pixels: np.ndarray, side: int) -> Tensor:
    """Takes (N, C, H, W) bytes, and keeps them as bytes, in which training holds its images."""
    images = torch.from_numpy(pixels)
    if images.shape[2:] == (side, side):
        return images
    return interpolate(images, size=(side, side), mode="bilinear", antialias=True)


def colour_moments(images: Tensor) -> tuple[Tensor, Tensor]:
    """Each channel's mean and spread. The spread has a floor, so that a flat image gives no noise."""
    mean = images.mean(dim=(2, 3), keepdim=True)
    return mean, (images - mean).square_().mean(dim=(2, 3), keepdim=True).add_(1e-4).sqrt_()


def standardised(images: Tensor) -> Tensor:
    """The spread is small enough that next to nothing is cut off at black or white."""
    mean, spread = colour_moments(images)
    return (images - mean).mul_(0.15 / spread).add_(0.5).clamp_(0, 1)


# These are the steps of a recipe that a model keeps in use.
IN_USE = {"standardise": standardised}


def mean_over_views(network: Callable[[Tensor], Tensor], images: Tensor, views: int) -> Tensor:
    """Averages over up to eight quarter turns and mirror images. The first view is the image as it is."""
    outputs = []
    for turns, is_mirrored in ((0, 0), (1, 1), (2, 0), (3, 1), (1, 0), (2, 1), (3, 0), (0, 1))[:views]:
        view = images.rot90(turns, (2, 3)) if turns else images
        outputs.append(network(view.flip(3) if is_mirrored else view))
    return torch.stack(outputs).mean(dim=0)
