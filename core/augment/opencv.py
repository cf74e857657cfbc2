"""Resampling by OpenCV, which on a CPU is faster than torch once images are large."""

import numpy as np
import torch
from torch import Tensor

# On fewer pixels, a call for each image costs more than it saves.
LEAST_PIXELS = 80 * 80


def suits(images: Tensor) -> bool:
    return images.is_cpu and images.shape[2:].numel() >= LEAST_PIXELS


def resample(images: Tensor, matrices: Tensor, with_edge: bool) -> Tensor:
    import cv2

    height, width = images.shape[2:]
    centre = np.array([width - 1, height - 1]) / 2
    from_corner = matrices[:, :2].numpy().astype(np.float64)
    from_corner[:, :, 2] += centre - from_corner[:, :, :2] @ centre
    result, how = torch.empty(images.shape), cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    outside = cv2.BORDER_REPLICATE if with_edge else cv2.BORDER_CONSTANT
    for image, matrix, target in zip(images.numpy(), from_corner, result.numpy(), strict=True):
        for channel, place in zip(image, target, strict=True):
            cv2.warpAffine(channel, matrix, (width, height), place, how, outside)
    return torch.clamp(result, 0, 1, out=images)
