"""The eight changes of tone in TrivialAugment (Müller and Hutter 2021), with torchvision's ranges.

Each takes images and an amount from -1 to 1 for each, as (N, 1).
"""

import torch
from torch import Tensor
from torch.nn.functional import avg_pool2d

from .colour import brightness, contrast, saturation
from .kernel import kernel, per_image

LEVELS = 256


def _factor(amount: Tensor) -> Tensor:
    return 1 + 0.99 * amount


def _sharpened(images: Tensor, amount: Tensor) -> Tensor:
    if min(images.shape[2:]) > 2:
        inner = images[:, :, 1:-1, 1:-1]
        smooth = (9 * avg_pool2d(images, 3, 1) + 4 * inner) / 13
        inner.copy_(smooth.lerp_(inner, per_image(_factor(amount))))
    return images.clamp_(0, 1)


def _posterised(images: Tensor, amount: Tensor) -> Tensor:
    levels = per_image(2 ** (8 - (6 * amount.abs()).round()))
    return torch.minimum((images * levels).floor_(), levels - 1) / levels


def _solarised(images: Tensor, amount: Tensor) -> Tensor:
    return torch.where(images >= per_image(1 - amount.abs()), 1 - images, images)


def _stretched(images: Tensor, _: Tensor) -> Tensor:
    low, high = images.amin(dim=(2, 3), keepdim=True), images.amax(dim=(2, 3), keepdim=True)
    return torch.where(high > low, (images - low) / (high - low), images)


def _equalised(images: Tensor, _: Tensor) -> Tensor:
    """This is Pillow's way, which torchvision follows. It leaves out the pixels of the top level."""
    levels = (images * (LEVELS - 1e-3)).long().flatten(2)
    counts = images.new_zeros(*images.shape[:2], LEVELS)
    counts.scatter_add_(2, levels, images.new_ones(levels.shape))
    darker = counts.cumsum(2) - counts
    step = (darker.gather(2, levels.amax(2, keepdim=True)) / (LEVELS - 1)).floor_()
    table = ((darker + (step / 2).floor()) / step).floor_().clamp_(0, LEVELS - 1)
    return torch.where(step > 0, table.gather(2, levels), levels).view(images.shape) / (LEVELS - 1)


CHANGES = {
    "bright": lambda images, amount: brightness(images, _factor(amount)),
    "colour": lambda images, amount: saturation(images, _factor(amount)),
    "contrast": lambda images, amount: contrast(images, _factor(amount)),
    "sharp": _sharpened,
    "poster": _posterised,
    "solarise": _solarised,
    "stretch": _stretched,
    "equalise": _equalised,
}


def _draw_change(shape: torch.Size, generator: torch.Generator) -> Tensor:
    return torch.randint(len(CHANGES), shape[:1], generator=generator)


@kernel(extra=_draw_change)
def any_tone(images: Tensor, amount: Tensor, which: Tensor) -> Tensor:
    for place, change in enumerate(CHANGES.values()):
        is_drawn = which == place
        if not images.is_cpu:
            # Picking the rows out would make a GPU wait.
            images = torch.where(is_drawn[:, None, None, None], change(images.clone(), amount), images)
        elif len(rows := is_drawn.nonzero()[:, 0]):
            images.index_copy_(0, rows, change(images.index_select(0, rows), amount[rows]))
    return images
