"""A model as one network, from pictures of any size to probabilities, in operations that can be exported.

It repeats what `squeezed`, `with_channels` and `resized` have Pillow and NumPy do, which no graph can call.
"""

import copy

import torch
from torch import Tensor, nn

from ..data.formats.picture import REDUCING_GAP
from .model import Model


class Whole(nn.Module):
    """It takes (N, H, W, 3) bytes."""

    def __init__(self, model: Model):
        super().__init__()
        self.card = model.card
        # An exporter swaps a network's weights while it works, and other threads may be using these.
        self.model = copy.deepcopy(model)
        self.to(memory_format=torch.contiguous_format).eval()

    def forward(self, pictures: Tensor) -> Tensor:
        side = self.card.stored_side
        stored = _squeezed(pictures.permute(0, 3, 1, 2).float(), side, REDUCING_GAP)
        if self.card.channels == 1:
            stored = stored.mean(dim=1, keepdim=True).round()
        features = [
            member((stored if member.side == side else _squeezed(stored, member.side)) / 255)
            for member in self.model.members
        ]
        return self.model.head(torch.cat(features, dim=1)).softmax(dim=1)


def _squeezed(images: Tensor, side: int, gap: int | None = None) -> Tensor:
    """It resizes across and then down, and rounds to whole levels after each, as Pillow does.

    ONNX's own Resize smooths differently, and many runtimes cannot smooth at all.
    """
    for _ in range(2):
        images = (images @ _shares(images.shape[3], side, gap) + 0.5).floor().transpose(2, 3)
    return images


def _shares(length: int, side: int, gap: int | None) -> Tensor:
    """A (length, side) matrix that says how much each old pixel gives to each new one.

    With a `gap`, blocks of pixels are averaged first, as long as that leaves `gap` blocks for a new pixel.
    """
    places = torch.arange(length).float()[:, None]
    # The length is held in a tensor, because an exported graph does not know it beforehand.
    total = places[-1] + 1
    block = (total / (side * gap)).floor().clamp_min(1) if gap else torch.ones(1)
    blocks, step = (places / block).floor(), total / block / side
    distances = (blocks + 0.5 - (torch.arange(side) + 0.5) * step) / step.clamp_min(1)
    # The last block may be short, and still counts as much as the others.
    shares = (1 - distances.abs()).clamp_min(0) / torch.minimum(block, total - blocks * block)
    return shares / shares.sum(dim=0)
