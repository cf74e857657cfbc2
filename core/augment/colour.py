"""Kernels that change each pixel's colour. Images are (N, C, H, W) floats in 0..1, with 1 or 3 channels."""

import torch
from torch import Tensor

from .kernel import kernel, per_image


def _grey(images: Tensor) -> Tensor:
    if images.shape[1] == 1:
        return images
    red, green, blue = images.split(1, dim=1)
    return red.mul(0.2989).add_(green, alpha=0.587).add_(blue, alpha=0.114)


def _blend(images: Tensor, reference: Tensor, factor: Tensor) -> Tensor:
    return (images - reference).mul_(per_image(factor)).add_(reference).clamp_(0, 1)


@kernel()
def brightness(images: Tensor, factor: Tensor) -> Tensor:
    return (images * per_image(factor)).clamp_(0, 1)


@kernel()
def contrast(images: Tensor, factor: Tensor) -> Tensor:
    return _blend(images, _grey(images).mean(dim=(1, 2, 3), keepdim=True), factor)


@kernel()
def saturation(images: Tensor, factor: Tensor) -> Tensor:
    return images if images.shape[1] == 1 else _blend(images, _grey(images), factor)


@kernel()
def hue(images: Tensor, turns: Tensor) -> Tensor:
    if images.shape[1] == 1:
        return images
    red, green, blue = images.split(1, dim=1)
    upper, lower = torch.maximum(green, blue), torch.minimum(green, blue)
    top = torch.maximum(red, upper)
    chroma = top - torch.minimum(red, lower)
    # HSV's hue, in sixths of a turn from red, without branches: its size, then its side of the wheel.
    distance = (upper - lower).add_(top - red).add_((lower - red).clamp_min_(0), alpha=2)
    distance.div_(chroma.clamp_min(1e-8))
    sixths = distance.copysign_(green - blue).add_(6 * per_image(turns))
    # Each channel is at the top within one sixth of its own hue, and at the bottom beyond two.
    primaries = torch.arange(0, 6, 2, device=images.device).view(1, 3, 1, 1)
    away = sixths - primaries
    away = away.sub_(away.div(6).round_(), alpha=6).abs_()
    return torch.addcmul(top, away.sub_(1).clamp_(0, 1), chroma, value=-1).clamp_(0, 1)
