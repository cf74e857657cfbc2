"""Group distributionally robust optimisation (Sagawa et al. 2020), with each domain as a group."""

import torch
from torch import Tensor

from ..algorithm import Algorithm, Batch, ByDomain, TrainingContext


class GroupDro(Algorithm, name="groupdro"):
    """Each step multiplies a domain's share of the loss by exp(weight × its risk)."""

    log_shares: Tensor

    def __init__(self, context: TrainingContext):
        super().__init__(context)
        # The shares start equal in every trial, so a resumed trial repeats them exactly.
        self.register_buffer("log_shares", torch.zeros(context.sizes.domains))

    def loss(self, batch: Batch, share_done: float) -> Tensor:
        domains = ByDomain(batch.domains, self.sizes.domains)
        risks = domains.means(self.losses(self.context.forward(batch.inputs)[1], batch.labels))
        # Measuring risks from their mean keeps the share of a domain that the batch lacks about where it was.
        excess = (risks - domains.average(risks)) * domains.present
        self.log_shares += self.weight * excess.detach()
        return (self.log_shares + domains.present.log()).softmax(0) @ risks
