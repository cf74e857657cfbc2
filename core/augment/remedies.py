"""Kernels that change all of an image's colours together, some of them by borrowing from a training image."""

import torch
from torch import Tensor

from .kernel import kernel, per_image
from .preparation import colour_moments, standardised

# At strength 1, exposure, each of the three channels, contrast and saturation change by e to these powers.
JITTER = (0.4, 0.25, 0.25, 0.25, 0.5, 0.7)


@kernel(values=len(JITTER))
def colour_jitter(images: Tensor, strengths: Tensor) -> Tensor:
    exposure, *gains, contrast, saturation = (
        per_image(one * power).exp() for one, power in zip(strengths.split(1, dim=1), JITTER, strict=True)
    )
    images.mul_(exposure * torch.cat(gains, dim=1) if images.shape[1] == 3 else exposure)
    images.mul_(contrast).add_(images.mean(dim=(1, 2, 3), keepdim=True) * (1 / contrast - 1))
    return torch.lerp(images.mean(dim=1, keepdim=True), images, saturation, out=images).clamp_(0, 1)


@kernel(fit=lambda examples: torch.stack(colour_moments(examples), dim=1))
def colour_transfer(images: Tensor, share: Tensor, borrowed: Tensor) -> Tensor:
    mean, spread = colour_moments(images)
    new_mean = mean.lerp(borrowed[:, 0], per_image(share))
    new_spread = spread.lerp(borrowed[:, 1], per_image(share))
    return images.sub_(mean).mul_(new_spread / spread).add_(new_mean).clamp_(0, 1)


@kernel(fit=lambda examples: torch.fft.rfft2(examples).abs())
def fourier_mix(images: Tensor, share: Tensor, borrowed: Tensor) -> Tensor:
    spectrum = torch.fft.rfft2(images)
    # The floor keeps the phase of a frequency that is only rounding from being amplified into a pattern.
    amplitude = spectrum.abs().clamp_min_(1e-2)
    gains = amplitude.lerp(borrowed, per_image(share)).div_(amplitude)
    return torch.fft.irfft2(spectrum * gains, s=images.shape[2:]).clamp_(0, 1)


@kernel(values=0)
def standardise(images: Tensor, _: Tensor) -> Tensor:
    return standardised(images)
