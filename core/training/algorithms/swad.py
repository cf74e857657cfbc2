"""SWAD (Cha et al. 2021): the mean of the weights at every step while the validation loss stays low."""

import math
from collections.abc import Sequence
from statistics import fmean

import torch
from torch import Tensor

from ..algorithm import Algorithm, Batch, Phase, TrainingContext, batch_norms

# The validation loss is read after each of this many stretches, on at most this many images.
STRETCHES, MOST_VALIDATED = 25, 200
# The valley begins at a loss that is the lowest of this many in a row, and ends after this many high ones.
SETTLING, PATIENCE = 3, 6
RENEWING_LENGTH = 0.1


class Valley:
    """Follows the stretches' losses and mean weights.

    A loss is high at `tolerance` times those at the start.
    """

    def __init__(self, tolerance: float):
        self._tolerance, self._limit = tolerance, math.nan
        self._window: list[tuple[float, Tensor]] = []
        # Each of these is a sum of stretches' weights, with their number.
        self._kept: tuple[Tensor | float, int] = (0, 0)
        self._high: tuple[Tensor | float, int] = (0, 0)

    def add(self, loss: float, weights: Tensor) -> None:
        if not self._kept[1]:
            self._window = [*self._window, (loss, weights)][-SETTLING:]
            losses = [one for one, _ in self._window]
            if len(losses) == SETTLING and losses[0] == min(losses):
                self._limit = self._tolerance * fmean(losses)
                self._kept = (sum(one for _, one in self._window), SETTLING)
        elif self._high[1] < PATIENCE:
            self._high = (self._high[0] + weights, self._high[1] + 1)
            if loss <= self._limit:
                self._kept, self._high = (
                    (self._kept[0] + self._high[0], self._kept[1] + self._high[1]),
                    (0, 0),
                )

    def mean(self) -> Tensor:
        """If the loss never stopped falling, this is the last stretch's."""
        total, count = self._kept
        return total / count if isinstance(total, Tensor) else self._window[-1][1]


class Swad(Algorithm, name="swad"):
    """The weight is the valley's tolerance."""

    def __init__(self, context: TrainingContext):
        super().__init__(context)
        self.valley, self._stretch, self._renewed = Valley(self.weight), 0, 0
        self._sum: Tensor | float = 0
        self._steps = 0

    def phases(self) -> Sequence[Phase]:
        return [Phase(self.step), Phase(self.renew_statistics, RENEWING_LENGTH, self._take_the_mean)]

    def step(self, batch: Batch, share_done: float) -> Tensor:
        if (stretch := int(share_done * STRETCHES)) != self._stretch:
            self._end_stretch()
            self._stretch = stretch
        loss = super().step(batch, share_done)
        self._sum = self._sum + torch.cat(
            [one.detach().reshape(-1) for one in self.context.network.parameters()]
        )
        self._steps += 1
        return loss

    @torch.no_grad()
    def _end_stretch(self) -> None:
        if not isinstance(self._sum, Tensor):
            return
        assert self.context.feeds
        feed = self.context.feeds[1]
        rows = torch.arange(len(feed.targets), device=feed.targets.device)
        rows = rows[:: -(-len(rows) // MOST_VALIDATED)]
        self.context.network.eval()
        logits = torch.cat(
            [self.context.forward(feed.inputs(some))[1] for some in rows.split(self.plan.batch_size)]
        )
        self.context.network.train()
        self.valley.add(float(self.losses(logits, feed.targets[rows], "mean")), self._sum / self._steps)
        self._sum, self._steps = 0, 0

    @torch.no_grad()
    def _take_the_mean(self) -> None:
        self._end_stretch()
        weights = list(self.context.network.parameters())
        for one, mean in zip(
            weights, self.valley.mean().split([one.numel() for one in weights]), strict=True
        ):
            one.copy_(mean.view(one.shape))

    @torch.no_grad()
    def renew_statistics(self, batch: Batch, share_done: float) -> Tensor:
        """No batch norm has seen the mean weights, so each takes the mean of its statistics anew."""
        self._renewed += 1
        for norm in batch_norms(self.context.network):
            norm.momentum = 1 / self._renewed
        return self.loss(batch, share_done)
