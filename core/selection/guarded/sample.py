"""The images that the rule looks at, and their descriptors under any change."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from ...augment.preparation import resized
from ...data.images import ImageSet
from ...preview.descriptors import describe
from ...training.feed import CHUNK_VALUES, FITTED_EXAMPLES

Change = Callable[[Tensor], Tensor]


@dataclass(frozen=True, eq=False)
class Sample:
    """Images at the side that the rule looks at, with their labels, domains and groups numbered from 0."""

    pixels: Tensor
    labels: Tensor
    domains: Tensor
    groups: Tensor
    # The heartbeat is called often, and may raise to stop the search.
    heartbeat: Callable[[], None]

    @classmethod
    def of(cls, images: ImageSet, side: int, heartbeat: Callable[[], None]) -> "Sample":
        parts = [resized(images[start : start + 512].pixels(), side) for start in range(0, len(images), 512)]
        columns = (images.labels, images.domains, images.groups)
        labels, domains, groups = (
            torch.from_numpy(np.unique(one, return_inverse=True)[1]) for one in columns
        )
        return cls(torch.cat(parts).contiguous(), labels, domains, groups, heartbeat)

    def __len__(self) -> int:
        return len(self.pixels)

    @property
    def examples(self) -> Tensor:
        """Evenly spaced images, to which a recipe's steps can be fitted."""
        return self.pixels[:: -(-len(self) // FITTED_EXAMPLES)] / 255

    def described(self, change: Change, rows: Tensor | None = None) -> list[Tensor]:
        self.heartbeat()
        pixels = self.pixels if rows is None else self.pixels[rows]
        chunks = pixels.split(max(1, CHUNK_VALUES // pixels[0].numel()))
        by_chunk = [describe(change(one / 255)) for one in chunks]
        return [torch.cat(parts) for parts in zip(*by_chunk, strict=True)]
