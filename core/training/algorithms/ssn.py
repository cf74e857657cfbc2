"""Source-specific nets (Mancini et al. 2018): a guess at the domain mixes the domains' own classifiers."""

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import cross_entropy

from ..algorithm import Algorithm, Batch, TrainingContext, tapped
from ..backbone import Experts

# The authors give naming the domain this weight in the loss.
DOMAIN_WEIGHT = 0.5


class Ssn(Algorithm, name="ssn"):
    """The plan's network ends in `Experts`. The weight is the share in which they are mixed evenly."""

    expert_of: Tensor

    def __init__(self, context: TrainingContext):
        super().__init__(context)
        self._experts.evenness.fill_(self.weight)
        experts = self.train_domains.searchsorted(np.arange(context.sizes.domains))
        self.register_buffer("expert_of", torch.from_numpy(experts))

    @property
    def _experts(self) -> Experts:
        return next(layer for layer in self.context.network.modules() if isinstance(layer, Experts))

    def loss(self, batch: Batch, share_done: float) -> Tensor:
        with tapped(self._experts.gate) as seen:
            logits = self.context.forward(batch.inputs)[1]
        naming = cross_entropy(seen[1], self.expert_of[batch.domains])
        return self.losses(logits, batch.labels, "mean") + DOMAIN_WEIGHT * naming
