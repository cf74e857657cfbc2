"""Learning to generalise, or MLDG (Li et al. 2018): a step on some domains should also help on another."""

import numpy as np
import torch
from torch import Tensor

from ..algorithm import Algorithm, Batch, statistics_kept


class L2g(Algorithm, name="l2g"):
    """The gradient is first-order: the one after the trial step is used as if it had been taken before it."""

    def step(self, batch: Batch, share_done: float) -> Tensor:
        is_tested = (batch.domains == int(self.rng.choice(np.unique(self.train_feed.images.domains)))).float()
        loss = self._risk(batch, 1 - is_tested)
        loss.backward()
        moves = self.trial_step(share_done)
        with torch.no_grad():
            for weights, move in moves:
                weights -= move
        with statistics_kept(self.context.network):
            (self.weight * self._risk(batch, is_tested)).backward()
        with torch.no_grad():
            for weights, move in moves:
                weights += move
        self.descend(share_done)
        return loss.detach()

    def trial_step(self, share_done: float) -> list[tuple[Tensor, Tensor]]:
        """It follows the gradient, and is as long as a step of Adam, which moves a weight by about its
        rate."""
        moves = []
        for optimiser, share in self.steppers:
            used = [(one, one.grad) for one in optimiser.weights if one.grad is not None]
            size = torch.cat([gradient.flatten() for _, gradient in used]).square().mean().sqrt() + 1e-8
            moves += [
                (one, gradient * (share * self.plan.rate_at(share_done) / size)) for one, gradient in used
            ]
        return moves

    def _risk(self, batch: Batch, is_counted: Tensor) -> Tensor:
        losses = self.losses(self.context.forward(batch.inputs)[1], batch.labels)
        return is_counted @ losses / is_counted.sum().clamp_min(1)
