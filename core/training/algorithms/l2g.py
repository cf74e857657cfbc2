"""Learning to generalise, or MLDG (Li et al. 2018): a step on some domains should also help on another."""

import torch
from torch import Tensor

from ..algorithm import Algorithm, Batch, mean_where, statistics_kept


class L2g(Algorithm, name="l2g"):
    """The gradient is first-order: the one after the trial step is used as if it had been taken before it."""

    def step(self, batch: Batch, share_done: float) -> Tensor:
        is_tested = (batch.domains == int(self.rng.choice(self.train_domains))).float()
        loss = self._risk(batch, 1 - is_tested)
        loss.backward()
        moves = self.trial_step(share_done)
        for weights, move in moves:
            weights.detach().sub_(move)
        with statistics_kept(self.context.network):
            (self.weight * self._risk(batch, is_tested)).backward()
        for weights, move in moves:
            weights.detach().add_(move)
        self.descend(share_done)
        return loss.detach()

    def trial_step(self, share_done: float) -> list[tuple[Tensor, Tensor]]:
        """A move along the gradient, as long as a step of Adam, which changes a weight by about its rate."""
        moves = []
        for optimiser, share in self.optimisers:
            used = [(one, one.grad) for one in optimiser.weights if one.grad is not None]
            size = torch.cat([gradient.flatten() for _, gradient in used]).square().mean().sqrt() + 1e-8
            rate = share * self.plan.rate_at(share_done)
            moves += [(one, gradient * (rate / size)) for one, gradient in used]
        return moves

    def _risk(self, batch: Batch, is_counted: Tensor) -> Tensor:
        return mean_where(is_counted, self.losses(self.context.forward(batch.inputs)[1], batch.labels))
