"""The Algorithm contract. The loop hands out batches, and an algorithm decides what is learnt from them.

A step must not read a value back from the device, because that makes a GPU wait.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy

from .feed import Feed
from .optimisers import AdamW, Optimiser, for_network
from .plan import Plan

SHOWN_PICTURES = 8


class Batch(NamedTuple):
    inputs: Tensor
    labels: Tensor
    domains: Tensor


class Sizes(NamedTuple):
    features: int
    classes: int
    domains: int
    copies: int = 1


@dataclass(frozen=True)
class TrainingContext:
    """What an algorithm works with. `forward` gives inputs' last learnt features and their logits."""

    network: nn.Module
    forward: Callable[[Tensor], tuple[Tensor, Tensor]]
    plan: Plan
    sizes: Sizes
    seed: int
    # The training and the validation feed serve an algorithm that needs more than its batches.
    feeds: tuple[Feed, Feed] | None = None


class Phase(NamedTuple):
    """`step` learns from one batch, given the share of the phase that is done, and returns its loss.

    A phase lasts `length` times the plan's epochs, and `begin` is called before its first step.
    """

    step: Callable[[Batch, float], Tensor]
    length: float = 1
    begin: Callable[[], None] = lambda: None


ALGORITHMS: dict[str, type["Algorithm"]] = {}


class Algorithm(nn.Module):
    """Ordinary training (ERM). A subclass overrides `loss`, `step` or `phases`, whichever is the smallest.

    `class Mine(Algorithm, name="mine")` registers it. Extra heads and state are its own modules and buffers,
    which are made under the trial's seed and moved to the device.
    """

    def __init_subclass__(cls, name: str | None = None):
        super().__init_subclass__()
        if name:
            ALGORITHMS[name] = cls

    def __init__(self, context: TrainingContext):
        super().__init__()
        self.context, self.plan, self.sizes = context, context.plan, context.sizes
        self.weight: float = context.plan.objective.weight if context.plan.objective else 0
        # An algorithm that makes images keeps here two batches of real ones, and what it made of them.
        self.made: list[Tensor] = []

    def phases(self) -> Sequence[Phase]:
        return [Phase(self.step)]

    def step(self, batch: Batch, share_done: float) -> Tensor:
        loss = self.loss(batch, share_done)
        if self.plan.l2:
            loss = loss + self.plan.l2 * sum(one.square().sum() for one in self.context.network.parameters())
        if (scale := self.scale(share_done)) != 1:
            loss = loss * scale
        loss.backward()
        self.descend(share_done)
        return loss.detach()

    def loss(self, batch: Batch, share_done: float) -> Tensor:
        """A stack's loss is the sum of its copies' risks, so that each copy learns as it would alone."""
        count, copies = len(batch.labels), self.sizes.copies
        logits = self.context.forward(batch.inputs)[1].view(count * copies, -1)
        return self.losses(logits, batch.labels[:, None].expand(-1, copies).flatten(), "sum") / count

    def scale(self, share_done: float) -> float:
        """The whole loss is multiplied by this, so that a huge penalty weight need not mean huge steps."""
        return 1

    @cached_property
    def optimisers(self) -> list[tuple[Optimiser, float]]:
        """The optimisers that `descend` moves, each with its share of the learning rate."""
        return for_network(self.context.network, self.plan)

    def descend(self, share_done: float) -> None:
        """Moves the weights along the gradients that they hold, and clears those gradients."""
        for optimiser, share in self.optimisers:
            optimiser.step(share * self.plan.rate_at(share_done))
            optimiser.clear()

    def pictures(self) -> Tensor | None:
        """Gives a few of the images in `made`, as (N, 3, C, H, W)."""
        return torch.stack(self.made, dim=1)[:SHOWN_PICTURES] if self.made else None

    @property
    def train_feed(self) -> Feed:
        assert self.context.feeds
        return self.context.feeds[0]

    @cached_property
    def train_domains(self) -> np.ndarray:
        return np.unique(self.train_feed.images.domains)

    @cached_property
    def rng(self) -> np.random.Generator:
        """Single numbers are drawn here, on the CPU, because they reach the device without a transfer."""
        return np.random.default_rng(self.context.seed)

    def losses(self, logits: Tensor, labels: Tensor, reduction: str = "none") -> Tensor:
        return cross_entropy(logits, labels, label_smoothing=self.plan.label_smoothing, reduction=reduction)


def members(groups: Tensor, count: int) -> Tensor:
    """A (count, N) matrix with ones where an image is in a group. `one_hot` would make a GPU wait."""
    return (groups == torch.arange(count, device=groups.device)[:, None]).float()


def mean_where(is_counted: Tensor, values: Tensor) -> Tensor:
    """The mean of the values that `is_counted` marks with a one. Indexing would make a GPU wait."""
    return is_counted @ values / is_counted.sum().clamp_min(1)


class ByDomain:
    """Takes means over each domain's images in a batch. A domain that the batch lacks counts for nothing."""

    def __init__(self, domains: Tensor, count: int):
        self.members = members(domains, count)
        self.counts = self.members.sum(1)
        self.present = (self.counts > 0).float()
        self._averaging = self.members / self.counts.clamp_min(1)[:, None]

    def means(self, values: Tensor) -> Tensor:
        return self._averaging @ values

    def average(self, by_domain: Tensor) -> Tensor:
        return by_domain.sum() / self.present.sum()


@contextmanager
def tapped(layer: nn.Module) -> Iterator[list[Tensor]]:
    """Gives a list that holds the layer's input and then its output, once the network has run."""
    seen: list[Tensor] = []
    with layer.register_forward_hook(
        lambda _, inputs, output: seen.extend([inputs[0].float(), output.float()])
    ):
        yield seen


@contextmanager
def statistics_kept(network: nn.Module) -> Iterator[None]:
    """Within it, batch norms go on using each batch's statistics, and do not remember them."""
    norms = batch_norms(network)
    for norm in norms:
        norm.track_running_stats = False
    try:
        yield
    finally:
        for norm in norms:
            norm.track_running_stats = True


def batch_norms(network: nn.Module) -> list[nn.BatchNorm1d | nn.BatchNorm2d]:
    return [layer for layer in network.modules() if isinstance(layer, nn.BatchNorm1d | nn.BatchNorm2d)]


class WithOwnWeights(Algorithm):
    """An algorithm whose own modules learn together with the network."""

    @cached_property
    def optimisers(self) -> list[tuple[Optimiser, float]]:
        return [*super().optimisers, (AdamW(self.parameters()), 1)]
