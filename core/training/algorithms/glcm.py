"""HEX (Wang et al. 2019): the logits are projected off what a branch that sees only texture can explain."""

import torch
from torch import Tensor, nn
from torch.nn.functional import batch_norm, interpolate

from ..algorithm import Batch, TrainingContext, WithOwnWeights

LEVELS, TEXTURE_SIDE = 16, 64
# The ridge keeps the projection defined where the branch's answers hardly differ.
RIDGE = 1e-2


def co_occurrences(images: Tensor) -> Tensor:
    """For each image, how often each grey level has each other to its right, as (N, LEVELS, LEVELS)."""
    # An Apple GPU cannot pool between sides that do not divide.
    grey = interpolate(images, min(images.shape[2], TEXTURE_SIDE), mode="bilinear").mean(dim=1)
    levels = (grey * LEVELS).long().clamp_(0, LEVELS - 1)
    pairs = (levels[:, :, :-1] * LEVELS + levels[:, :, 1:]).flatten(1)
    # A count by sorting is the same on every run of a GPU, which one by scattering is not.
    ends = torch.arange(LEVELS**2 + 1, device=images.device).repeat(len(images), 1)
    counts = torch.searchsorted(pairs.sort(dim=1).values, ends).diff(dim=1)
    return (counts / pairs.shape[1]).unflatten(1, (LEVELS, LEVELS))


def explained(logits: Tensor, by: Tensor) -> Tensor:
    """The part of `logits` that a linear function of `by` explains, over the batch."""
    gram = by.T @ by + RIDGE * torch.eye(by.shape[1], device=by.device)
    return by @ torch.linalg.solve_ex(gram, by.T @ logits)[0]


class Glcm(WithOwnWeights, name="glcm"):
    """The weight is the share of the explained part that is taken away. In use, the branch is dropped."""

    def __init__(self, context: TrainingContext):
        super().__init__(context)
        self.branch = nn.Sequential(nn.Linear(LEVELS**2, 32), nn.ReLU(), nn.Linear(32, context.sizes.classes))

    def loss(self, batch: Batch, share_done: float) -> Tensor:
        counts = co_occurrences(batch.inputs).flatten(1)
        textures = batch_norm(counts.sqrt(), None, None, training=True, eps=1e-3)
        by_texture, logits = self.branch(textures), self.context.forward(batch.inputs)[1]
        # The branch learns the label by itself, or it would learn to explain nothing.
        rest = logits - self.weight * explained(logits, by_texture.detach())
        return self.losses(rest, batch.labels, "mean") + self.losses(by_texture, batch.labels, "mean")
