"""How stored pixels become a model's input. Training, the pages and downloaded models all run this code.

Downloaded models carry this file's source, so it must import nothing from SDA Lab.
"""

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


def as_input(pixels: np.ndarray, channels: int, side: int) -> Tensor:
    """One stored image as a batch of one, just as training scores an image that it does not augment."""
    return resized(with_channels(pixels, channels)[None].copy(), side) / 255
