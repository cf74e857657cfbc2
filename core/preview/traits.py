"""Measures of light, colour and detail for each image, as logarithms, so that a difference is a ratio."""

from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn.functional import adaptive_avg_pool2d

# A person just notices about this much of each trait.
NOTICEABLE = {"light": 0.1, "contrast": 0.2, "saturation": 0.3, "cast": 0.05, "detail": 0.2}
# A value below about this is only rounding.
FLOOR = 0.005
# Unit noise gives a roughness with a deviation of √1.25, and a quarter of its sizes lie below this.
QUARTILE_OF_ROUGHNESS = 0.356


class Traits(NamedTuple):
    light: Tensor
    # Dimming lowers the plain spread, and haze the relative one. Only a change of both is one of contrast.
    spread: Tensor
    relative_spread: Tensor
    saturation: Tensor
    # The cast is a point in the plane of hues, with red on its first axis.
    cast: Tensor
    detail: Tensor


def traits(images: Tensor) -> Traits:
    """`images` is (N, C, H, W) floats in 0..1. Grey images have no saturation and no cast."""
    images = images.expand(-1, 3, -1, -1)
    grey, means = images.mean(dim=1), images.mean(dim=(2, 3)) + FLOOR
    light, spread = grey.mean(dim=(1, 2)) + FLOOR, grey.std(dim=(1, 2)) + FLOOR
    # With each channel divided by its mean, a cast no longer counts as saturation.
    # Pooling keeps coloured noise from counting.
    balanced = adaptive_avg_pool2d(images, max(images.shape[2] // 4, 1)) / means[..., None, None]
    chroma = (balanced.amax(dim=1) - balanced.amin(dim=1)).mean(dim=(1, 2))
    red, green, blue = means.log().T
    cast = torch.stack([(2 * red - green - blue) / 6**0.5, (green - blue) / 2**0.5], dim=1)
    detail = roughness(grey).square().mean(dim=(1, 2)).sqrt() / spread
    return Traits(
        light.log(), spread.log(), (spread / light).log(), (chroma + 0.03).log(), cast, (detail + FLOOR).log()
    )


def noise(images: Tensor) -> float:
    """The standard deviation of the noise in a channel, read from the flattest quarter of each image."""
    flattest = roughness(images.mean(dim=1)).flatten(1).abs().quantile(0.25, dim=1)
    return float(flattest.median()) * images.shape[1] ** 0.5 / QUARTILE_OF_ROUGHNESS


def roughness(grey: Tensor) -> Tensor:
    """How far each inner pixel lies from the mean of its four neighbours."""
    neighbours = grey[:, 2:, 1:-1] + grey[:, :-2, 1:-1] + grey[:, 1:-1, 2:] + grey[:, 1:-1, :-2]
    return grey[:, 1:-1, 1:-1] - neighbours / 4
