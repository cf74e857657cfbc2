"""Mixup (Zhang et al. 2018): training on blends of two images and of their labels."""

import torch
from torch import Tensor

from ..algorithm import Algorithm, Batch


class Mixup(Algorithm, name="mixup"):
    """The weight is the parameter of the Beta distribution from which each blend's share is drawn."""

    def loss(self, batch: Batch, share_done: float) -> Tensor:
        share = float(self.rng.beta(self.weight, self.weight))
        # A batch is shuffled, so an image's neighbour is a random partner from any domain.
        logits = self.context.forward(torch.lerp(batch.inputs, batch.inputs.roll(1, 0), share))[1]
        own, partners = (self.losses(logits, one, "mean") for one in (batch.labels, batch.labels.roll(1)))
        return torch.lerp(own, partners, share)
