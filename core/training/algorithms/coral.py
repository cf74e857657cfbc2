"""Deep CORAL (Sun and Saenko 2016), over every pair of training domains and with their means matched too."""

from torch import Tensor

from ..algorithm import Algorithm, Batch, ByDomain, mean_where


class Coral(Algorithm, name="coral"):
    def loss(self, batch: Batch, share_done: float) -> Tensor:
        features, logits = self.context.forward(batch.inputs)
        domains = ByDomain(batch.domains, self.sizes.domains)
        risk = domains.average(domains.means(self.losses(logits, batch.labels)))
        return risk + self.weight * self.penalty(features.float(), domains)

    def penalty(self, features: Tensor, domains: ByDomain) -> Tensor:
        means = domains.means(features)
        centred = features - domains.members.T @ means
        products = (domains.members[:, None] * centred.T) @ centred
        covariances = products.flatten(1) / (domains.counts - 1).clamp_min(1)[:, None]
        # A domain with one image in the batch has no covariance, and a mean that is mostly noise.
        counted = (domains.counts > 1).float()
        return _gap_between_pairs(means, counted) + _gap_between_pairs(covariances, counted)


def _gap_between_pairs(rows: Tensor, counted: Tensor) -> Tensor:
    """The mean squared difference between two counted rows, which is twice their sample variance."""
    gaps = rows - mean_where(counted, rows)
    return 2 * counted @ gaps.square().mean(1) / (counted.sum() - 1).clamp_min(1)
