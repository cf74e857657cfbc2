"""An image as a few hundred numbers, in five aspects that have as little as possible to do with each other.

A probe for each aspect sees what one augmentation hides even while another aspect gives the domain away.
"""

import math
from functools import cache

import torch
from torch import Tensor
from torch.nn.functional import adaptive_avg_pool2d

from .traits import roughness

ASPECTS = ("colour", "light", "layout", "edges", "grain")
THUMBNAIL_SIDE, CELLS, DIRECTIONS = 7, 2, 12
# Below about one grey level, a difference is rounding.
FLOOR = 0.01


def describe(images: Tensor) -> list[Tensor]:
    """(N, features) for each aspect, from (N, C, H, W) floats in 0..1."""
    # Shapes are read from the brightest channel, which a change of hue leaves alone.
    value = images.amax(dim=1)
    flat = value.flatten(1)
    mean = flat.mean(dim=1, keepdim=True)
    spread = (flat - mean).square_().mean(dim=1, keepdim=True).sqrt_() + FLOOR
    shape = (value - mean[..., None]) / spread[..., None]
    extremes = flat.amax(dim=1, keepdim=True), flat.amin(dim=1, keepdim=True)
    light = [_histogram(flat, 10).sqrt(), mean, spread, *extremes]
    return [_colour(images, value), torch.cat(light, dim=1), _layout(shape), _edges(shape), _grain(shape)]


def _histogram(values: Tensor, bins: int) -> Tensor:
    """Shares of each row, each value split between its two nearest bins."""
    place = values.clamp(0, 1).mul_(bins - 1.001)
    lower = place.long()
    upper_shares = torch.zeros(len(values), bins).scatter_add_(1, lower, place.frac_())
    counts = torch.zeros(len(values), bins).scatter_add_(1, lower, torch.ones(()).expand_as(place))
    return (counts - upper_shares + upper_shares.roll(1, dims=1)).clamp_min_(0) / values.shape[1]


def _colour(images: Tensor, value: Tensor) -> Tensor:
    if images.shape[1] == 1:
        return torch.zeros(len(images), 1)
    red, green, blue = images.flatten(2).unbind(1)
    across, up = red - (green + blue) / 2, (green - blue) * (3**0.5 / 2)
    chroma, light = value.flatten(1) - images.flatten(2).amin(dim=1), value.sum(dim=(1, 2)) + FLOOR
    length = (across.square() + up.square()).sqrt_().add_(FLOOR)
    cos, sin = across / length, up / length
    # Colour is described by the first two harmonics of the hue, weighted by how vivid each pixel is.
    waves = [cos, sin, cos * cos - sin * sin, 2 * cos * sin]
    total = chroma.sum(dim=1) + FLOOR * chroma.shape[1]
    return torch.stack(
        [chroma.sum(dim=1) / light, *((wave * chroma).sum(dim=1) / total for wave in waves)], dim=1
    )


def _layout(shape: Tensor) -> Tensor:
    weights = shape.clamp_min(0).flatten(1)
    x, y, xx, yy, xy = (
        weights @ _powers(shape.shape[1]) / (weights.sum(dim=1, keepdim=True) + FLOOR)
    ).unbind(1)
    moments = torch.stack([x, y, xx - x * x, yy - y * y, xy - x * y], dim=1)
    return torch.cat([adaptive_avg_pool2d(shape, THUMBNAIL_SIDE).flatten(1), 4 * moments], dim=1)


@cache
def _powers(side: int) -> Tensor:
    y, x = torch.cartesian_prod(*[torch.linspace(-1, 1, side)] * 2).T
    return torch.stack([x, y, x * x, y * y, x * y], dim=1)


def _edges(shape: Tensor) -> Tensor:
    """How much edge faces each way, in each quarter of the image."""
    across, down = shape[:, :, 2:] - shape[:, :, :-2], shape[:, 2:] - shape[:, :-2]
    across = across[:, :-2] + 2 * across[:, 1:-1] + across[:, 2:]
    down = down[:, :, :-2] + 2 * down[:, :, 1:-1] + down[:, :, 2:]
    energy = (across.square() + down.square()).flatten(1)
    angle = down.atan2(across).flatten(1)
    place = angle.mul_(DIRECTIONS / (2 * math.pi)).add_(DIRECTIONS / 2).clamp_(0, DIRECTIONS - 1e-3)
    bins = place.long() + _cells(across.shape[1]) * DIRECTIONS
    empty = torch.zeros(len(shape), CELLS**2 * DIRECTIONS)
    whole, upper = (
        empty.scatter_add(1, bins, part).unflatten(1, (-1, DIRECTIONS))
        for part in (energy, place.frac_() * energy)
    )
    shares = (whole - upper + upper.roll(1, dims=2)).flatten(1) / (energy.sum(dim=1, keepdim=True) + FLOOR)
    return shares.clamp_min_(0).sqrt_()


@cache
def _cells(side: int) -> Tensor:
    part = torch.arange(side) * CELLS // side
    return (CELLS * part[:, None] + part).flatten()


def _grain(shape: Tensor) -> Tensor:
    """How much fine detail there is, and whether it lies at edges or all over."""
    detail = roughness(shape).flatten(1).abs_()
    slopes = [
        (shape[:, step:] - shape[:, :-step]).abs_().mean(dim=(1, 2))
        + (shape[:, :, step:] - shape[:, :, :-step]).abs_().mean(dim=(1, 2))
        for step in (1, 3)
    ]
    sizes = [
        detail.mean(dim=1),
        detail.square().mean(dim=1).sqrt(),
        (detail + FLOOR).sqrt_().mean(dim=1).square(),
        *slopes,
    ]
    logs = (torch.stack(sizes, dim=1) + FLOOR).log()
    return torch.cat([logs[:, :3], logs[:, :4] - logs[:, 4:]], dim=1) / 4
