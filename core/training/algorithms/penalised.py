"""What IRM and REx share: the mean of the domains' risks, plus a penalty that grows large after a warm-up."""

from torch import Tensor

from ..algorithm import Algorithm, Batch, ByDomain


class Penalised(Algorithm):
    def loss(self, batch: Batch, share_done: float) -> Tensor:
        logits = self.context.forward(batch.inputs)[1]
        domains = ByDomain(batch.domains, self.sizes.domains)
        risks = domains.means(self.losses(logits, batch.labels))
        penalty = self.penalty(logits, batch.labels, domains, risks)
        return domains.average(risks) + self._weight_at(share_done) * penalty

    def scale(self, share_done: float) -> float:
        return 1 / max(self._weight_at(share_done), 1)

    def penalty(self, logits: Tensor, labels: Tensor, domains: ByDomain, risks: Tensor) -> Tensor:
        raise NotImplementedError

    def _weight_at(self, share_done: float) -> float:
        assert self.plan.objective
        return self.weight if share_done >= self.plan.objective.switch else min(self.weight, 1)
