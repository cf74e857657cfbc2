"""Kernels that change fine detail, or cover some of it."""

import torch
from torch import Tensor
from torch.nn.functional import conv2d, pad

from .kernel import draw_position, kernel, per_image

FOURIER_BANDS = 6


def _smoothing(sigma: Tensor, size: int) -> Tensor:
    """(N, 1, size, size): a Gaussian along one axis, mirrored at both ends.

    As a matrix it needs no kernel size, so every image in a batch can have its own radius.
    """
    distance = torch.arange(2 * size, device=sigma.device)
    exponent = -0.5 * (distance / sigma.clamp_min(1e-3)) ** 2
    bell = exponent.exp().masked_fill_(exponent < -16, 0)  # Subnormal numbers are slow to multiply.
    target, source = distance[:size, None], distance[:size]
    weights = bell[:, (target - source).abs()]
    weights += bell[:, target + source] * (source > 0)
    weights += bell[:, 2 * (size - 1) - target - source] * (source < size - 1)
    return weights.div_(weights.sum(dim=2, keepdim=True))[:, None]


@kernel()
def blur(images: Tensor, percent: Tensor) -> Tensor:
    height, width = images.shape[2:]
    sigma = percent * (min(height, width) / 100)
    down = _smoothing(sigma, height)
    across = down if width == height else _smoothing(sigma, width)
    return (down @ images @ across.mT).clamp_(0, 1)


@kernel(extra=lambda shape, generator: torch.randn(shape, generator=generator))
def noise(images: Tensor, sigma: Tensor, grain: Tensor) -> Tensor:
    return torch.addcmul(images, grain, per_image(sigma)).clamp_(0, 1)


@kernel(extra=draw_position)
def cutout(images: Tensor, area: Tensor, position: Tensor) -> Tensor:
    def covered(size: int, place: Tensor) -> Tensor:
        length = (area.sqrt() * size).round()
        offset = torch.arange(size, device=images.device) - (place[:, None] * (size - length + 1)).floor()
        return (offset >= 0) & (offset < length)

    columns, rows = covered(images.shape[3], position[:, 0]), covered(images.shape[2], position[:, 1])
    return images.masked_fill(rows[:, None, :, None] & columns[:, None, None, :], 0)


def _draw_filters(shape: torch.Size, generator: torch.Generator) -> Tensor:
    count, channels = shape[:2]
    return torch.randn(count, channels, channels, 3, 3, generator=generator) / (9 * channels) ** 0.5


@kernel(extra=_draw_filters)
def random_convolution(images: Tensor, share: Tensor, filters: Tensor) -> Tensor:
    """A 3×3 filter of its own for each image, around mid-grey, blended with the original."""
    side_by_side = pad(images - 0.5, (1, 1, 1, 1), mode="replicate").flatten(0, 1)[None]
    filtered = conv2d(side_by_side, filters.flatten(0, 1), groups=len(images)).reshape(images.shape)
    return images.lerp(filtered + 0.5, per_image(share)).clamp_(0, 1)


@kernel(extra=lambda shape, generator: torch.randn(*shape[:2], FOURIER_BANDS, generator=generator))
def fourier(images: Tensor, spread: Tensor, log_gains: Tensor) -> Tensor:
    """Scales each channel's amplitudes by a random gain per octave, and leaves the phases alone."""
    height, width = images.shape[2:]
    down = torch.fft.fftfreq(height, 1 / height, device=images.device)[:, None]
    across = torch.fft.rfftfreq(width, 1 / width, device=images.device)
    octave = (1 + down.hypot(across)).log2().clamp_max(FOURIER_BANDS - 1)
    bands = (1 - (octave[..., None] - torch.arange(FOURIER_BANDS, device=images.device)).abs()).clamp_min(0)
    gains = torch.einsum("ncb,hwb->nchw", log_gains * spread[:, :, None], bands).exp_()
    return torch.fft.irfft2(torch.fft.rfft2(images) * gains, s=(height, width)).clamp_(0, 1)
