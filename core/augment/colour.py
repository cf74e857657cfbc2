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


def _draw_order(shape: torch.Size, generator: torch.Generator) -> Tensor:
    return torch.rand(shape[:2], generator=generator).argsort(dim=1)


def _describe_order(order: Tensor) -> str:
    return "".join("RGB"[channel] for channel in order) if len(order) == 3 else "on"


@kernel(values=0, extra=_draw_order, describe_extra=_describe_order)
def channel_permutation(images: Tensor, _: Tensor, order: Tensor) -> Tensor:
    return images.gather(1, per_image(order).expand_as(images))


@kernel(values=0)
def greyscale(images: Tensor, _: Tensor) -> Tensor:
    return _grey(images).expand_as(images).contiguous()


@kernel(values=0)
def invert(images: Tensor, _: Tensor) -> Tensor:
    return 1 - images


@kernel()
def gamma(images: Tensor, exponent: Tensor) -> Tensor:
    return images ** per_image(exponent)


# Optical densities in red, green and blue of haematoxylin, eosin and DAB (Ruifrok and Johnston 2001).
_DYES = torch.tensor([[0.65, 0.70, 0.29], [0.07, 0.99, 0.11], [0.27, 0.57, 0.78]])
# Added before the logarithm, because black has no finite density.
_ONE_LEVEL = 1 / 255


@kernel(values=6)
def stain(images: Tensor, changes: Tensor) -> Tensor:
    """Each dye's amount becomes amount × (1 + change) + change, with a change of its own for each."""
    if images.shape[1] == 1:
        return images
    to_colours, to_dyes = _DYES.T.to(images.device), _DYES.T.inverse().to(images.device)
    gains, offsets = changes[:, :, None].split(3, dim=1)
    log_light = (images + _ONE_LEVEL).log_().flatten(2)
    log_light = torch.baddbmm(-to_colours @ offsets, to_colours @ ((1 + gains) * to_dyes), log_light)
    return log_light.exp_().sub_(_ONE_LEVEL).clamp_(0, 1).view(images.shape)
