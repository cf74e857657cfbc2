"""The kernels as torchvision transforms. Exported recipes carry this source, and SDA Lab never imports it."""

from typing import Any

import numpy as np
import torch
from PIL import Image
from torch import Tensor
from torchvision.transforms import v2

from .geometry import sample_grid
from .kernel import KERNELS
from .viewing import as_seen


def as_seen_in_grey(image: Image.Image) -> Image.Image:
    return Image.fromarray(np.asarray(as_seen(image)).mean(axis=2).round().astype(np.uint8))


class Step(v2.Transform):
    """Runs the kernel of this name, with a strength that is drawn uniformly from low to high.

    A fitted step borrows from the last 200 images that it was given, so give it training images alone.
    """

    def __init__(self, name: str, low: float, high: float):
        super().__init__()
        self.name, self.span = name, (low, high)
        self.seen: list[Tensor] = []

    def transform(self, image: Tensor, params: Any) -> Tensor:
        images, step, table = image.reshape(-1, *image.shape[-3:]), KERNELS[self.name], None
        if step.fit:
            self.seen = [*self.seen, *images][-200:]
            other = self.seen[int(torch.randint(len(self.seen), ()))]
            table = step.fit(v2.functional.resize(other, list(image.shape[-2:]))[None])
        drawn = (one.to(image.device) for one in step.draw(images.shape, self.span, table=table))
        return step.function(images.clone(), *drawn).reshape(image.shape)


class Warp(v2.Transform):
    """Geometric steps as (name, low, high, probability), combined so that the image is resampled once."""

    def __init__(self, *steps: tuple[str, float, float, float]):
        super().__init__()
        self.steps = steps

    def transform(self, image: Tensor, params: Any) -> Tensor:
        images = image.reshape(-1, *image.shape[-3:])
        matrices = torch.eye(3).repeat(len(images), 1, 1)
        for name, low, high, probability in self.steps:
            if torch.rand(()) < probability:
                step = KERNELS[name]
                matrices = matrices @ step.function(images, *step.draw(images.shape, (low, high)))
        with_edge = any(KERNELS[name].fills_with_edge for name, *_ in self.steps)
        return sample_grid(images, matrices, with_edge).reshape(image.shape)
