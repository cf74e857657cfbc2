"""MetaReg (Balaji et al. 2018): learns which of the last layer's weights to penalise, then starts again."""

import copy
from collections.abc import Sequence
from functools import cached_property

import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy

from ..algorithm import Algorithm, Batch, Phase, TrainingContext, mean_where, members, tapped
from ..optimisers import AdamW, for_network

# The penalty is learnt for this share of the training's length, through this many steps at this rate.
LEARNING_LENGTH, INNER_STEPS, INNER_RATE = 0.5, 2, 0.1
PENALTY_RATE = 2e-4


class MetaReg(Algorithm, name="metareg"):
    """The weight multiplies the penalty that was learnt."""

    def __init__(self, context: TrainingContext):
        super().__init__(context)
        classes, features = self._last.weight.shape
        self.heads = nn.Parameter(0.01 * torch.randn(context.sizes.domains, classes, features))
        self.penalties = nn.Parameter(torch.zeros(classes, features))
        self._first_weights = copy.deepcopy(context.network.state_dict())

    @property
    def _last(self) -> nn.Linear:
        return [layer for layer in self.context.network.modules() if isinstance(layer, nn.Linear)][-1]

    @cached_property
    def _own_optimisers(self) -> tuple[AdamW, AdamW]:
        return AdamW([self.heads]), AdamW([self.penalties])

    def phases(self) -> Sequence[Phase]:
        return [Phase(self.learn_penalty, LEARNING_LENGTH), Phase(self.step, begin=self._start_afresh)]

    def learn_penalty(self, batch: Batch, share_done: float) -> Tensor:
        with tapped(self._last) as seen:
            self.context.forward(batch.inputs)
        features, in_domain = seen[0], members(batch.domains, self.sizes.domains)
        logits = torch.einsum("dn,dcf,nf->nc", in_domain, self.heads, features)
        loss = self.losses(logits, batch.labels, "mean")
        first, second = self.rng.permutation(self.train_domains)[:2].tolist()
        tested = self.loss_after_steps(
            self.heads[first].detach(), features.detach(), batch.labels, in_domain[first], in_domain[second]
        )
        (loss + tested).backward()
        self.descend(share_done)
        rates = (self.plan.rate_at(share_done), PENALTY_RATE)
        for optimiser, rate in zip(self._own_optimisers, rates, strict=True):
            optimiser.step(rate)
            optimiser.clear()
        self.penalties.data.clamp_min_(0)
        return loss.detach()

    def loss_after_steps(
        self, head: Tensor, features: Tensor, labels: Tensor, is_own: Tensor, is_other: Tensor
    ) -> Tensor:
        """The loss on the other domain, after penalised steps on the head's own."""
        wanted, shares = members(labels, len(head)).T, is_own / is_own.sum().clamp_min(1)
        for _ in range(INNER_STEPS):
            # Cross-entropy's gradient has a closed form, through which the penalty's own gradient can flow.
            gradient = ((features @ head.T).softmax(1) - wanted).T * shares @ features
            head = head - INNER_RATE * (gradient + self.penalties * head.sign())
        return mean_where(is_other, cross_entropy(features @ head.T, labels, reduction="none"))

    def _start_afresh(self) -> None:
        self.context.network.load_state_dict(self._first_weights)
        self.optimisers = for_network(self.context.network, self.plan)

    def loss(self, batch: Batch, share_done: float) -> Tensor:
        penalty = (self.penalties.detach() * self._last.weight.abs()).sum()
        return super().loss(batch, share_done) + self.weight * penalty
