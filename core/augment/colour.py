"""Kernels that change each pixel's colour. Images are (N, C, H, W) floats in 0..1, with 1 or 3 channels."""

import torch
from torch import Tensor

from . import opencv
from .kernel import kernel, per_image


def _grey(images: Tensor) -> Tensor:
    if images.shape[1] == 1:
        return images
    red, green, blue = images.unbind(1)
    return red.mul(0.2989).add_(green, alpha=0.587).add_(blue, alpha=0.114).unsqueeze(1)


@kernel()
def brightness(images: Tensor, factor: Tensor) -> Tensor:
    return images.mul_(per_image(factor)).clamp_(0, 1)


@kernel()
def contrast(images: Tensor, factor: Tensor) -> Tensor:
    factor, mean = per_image(factor), _grey(images.mean(dim=(2, 3), keepdim=True))
    return images.mul_(factor).add_(mean * (1 - factor)).clamp_(0, 1)


@kernel()
def saturation(images: Tensor, factor: Tensor) -> Tensor:
    if images.shape[1] == 1:
        return images
    return torch.lerp(_grey(images), images, per_image(factor), out=images).clamp_(0, 1)


@kernel()
def hue(images: Tensor, turns: Tensor) -> Tensor:
    if images.shape[1] == 1:
        return images
    if opencv.suits(images):
        return opencv.hue(images, turns)
    red, green, blue = images.split(1, dim=1)
    upper, lower = torch.maximum(green, blue), torch.minimum(green, blue)
    top, bottom = torch.maximum(red, upper), torch.minimum(red, lower)
    # The hue is found without branches, in sixths of a turn from red: first its size, and then its sign.
    distance = upper.add_(top).add_(lower).sub_(red).sub_(bottom, alpha=2)
    chroma = top - bottom
    distance.div_(chroma.clamp_min(1e-8)).copysign_(torch.sub(green, blue, out=lower))
    turned = torch.add(per_image(turns) + 1, distance, alpha=1 / 6, out=distance).frac_()
    # Red is at its bottom around half a turn, green at its top around a third, and blue around two thirds.
    for channel, centre, level, sign in (
        (red, 1 / 2, bottom, 1),
        (green, 1 / 3, top, -1),
        (blue, 2 / 3, top, -1),
    ):
        away = torch.sub(turned, centre, out=channel).abs_().sub_(1 / 6).clamp_(0, 1 / 6)
        torch.addcmul(level, away, chroma, value=6 * sign, out=channel)
    return images.clamp_(0, 1)


def _draw_order(shape: torch.Size, generator: torch.Generator) -> Tensor:
    return torch.rand(shape[:2], generator=generator).argsort(dim=1)


@kernel(values=0, extra=_draw_order)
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


# The rows are haematoxylin's, eosin's and DAB's optical densities in RGB (Ruifrok and Johnston 2001).
_DYES = torch.tensor([[0.65, 0.70, 0.29], [0.07, 0.99, 0.11], [0.27, 0.57, 0.78]])
# One grey level is added before the logarithm, because black has no finite density.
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
