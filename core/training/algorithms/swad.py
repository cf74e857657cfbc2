"""SWAD (Cha et al. 2021): the mean of the weights at every step while the validation loss stays low."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import Any

import torch
from torch import Tensor

from ..algorithm import Algorithm, Batch, Phase, TrainingContext, batch_norms

# The validation loss is read after each of this many stretches, on at most this many images.
STRETCHES, MOST_VALIDATED = 25, 200
# The valley begins at a loss that is the lowest of this many in a row, and ends after this many high ones.
SETTLING, PATIENCE = 3, 6
RENEWING_LENGTH = 0.1


@dataclass
class Sum:
    total: Any = 0
    count: int = 0

    def add(self, total: Tensor | float, count: int = 1) -> None:
        self.total, self.count = self.total + total, self.count + count


class Valley:
    """Follows the stretches' losses and weights. A loss is high at `tolerance` times the valley's first."""

    def __init__(self, tolerance: float):
        self._tolerance, self._limit = tolerance, math.nan
        self._window: list[tuple[float, Tensor]] = []
        # The weights of stretches with a high loss wait apart, and are kept only if a low loss follows them.
        self._kept, self._high = Sum(), Sum()

    def add(self, loss: float, weights: Tensor) -> None:
        if not self._kept.count:
            self._window = [*self._window, (loss, weights)][-SETTLING:]
            losses = [one for one, _ in self._window]
            if len(losses) == SETTLING and losses[0] == min(losses):
                self._limit = self._tolerance * fmean(losses)
                self._kept.add(sum(one for _, one in self._window), SETTLING)
        elif self._high.count < PATIENCE:
            self._high.add(weights)
            if loss <= self._limit:
                self._kept.add(self._high.total, self._high.count)
                self._high = Sum()

    def mean(self) -> Tensor:
        """If the loss never stopped falling, this is the last stretch's weights."""
        return self._kept.total / self._kept.count if self._kept.count else self._window[-1][1]


class Swad(Algorithm, name="swad"):
    """The weight is the valley's tolerance."""

    def __init__(self, context: TrainingContext):
        super().__init__(context)
        self.valley, self._stretch, self._renewed = Valley(self.weight), 0, 0
        self._steps = Sum()

    def phases(self) -> Sequence[Phase]:
        return [Phase(self.step), Phase(self.renew_statistics, RENEWING_LENGTH, self._take_the_mean)]

    def step(self, batch: Batch, share_done: float) -> Tensor:
        if (stretch := int(share_done * STRETCHES)) != self._stretch:
            self._end_stretch()
            self._stretch = stretch
        loss = super().step(batch, share_done)
        self._steps.add(torch.cat([one.detach().reshape(-1) for one in self.context.network.parameters()]))
        return loss

    @torch.no_grad()
    def _end_stretch(self) -> None:
        if not self._steps.count:
            return
        assert self.context.feeds
        feed = self.context.feeds[1]
        rows = torch.arange(len(feed.targets), device=feed.targets.device)
        rows = rows[:: -(-len(rows) // MOST_VALIDATED)]
        self.context.network.eval()
        logits = [self.context.forward(feed.inputs(some))[1] for some in rows.split(self.plan.batch_size)]
        self.context.network.train()
        loss = float(self.losses(torch.cat(logits), feed.targets[rows], "mean"))
        self.valley.add(loss, self._steps.total / self._steps.count)
        self._steps = Sum()

    @torch.no_grad()
    def _take_the_mean(self) -> None:
        self._end_stretch()
        weights = list(self.context.network.parameters())
        means = self.valley.mean().split([one.numel() for one in weights])
        for one, mean in zip(weights, means, strict=True):
            one.copy_(mean.view(one.shape))

    @torch.no_grad()
    def renew_statistics(self, batch: Batch, share_done: float) -> Tensor:
        """No batch norm has seen the mean weights, so each takes the mean of its statistics anew."""
        self._renewed += 1
        for norm in batch_norms(self.context.network):
            norm.momentum = 1 / self._renewed
        return self.loss(batch, share_done)
