"""The optimisers, which move weights along their gradients."""

from collections.abc import Iterable
from itertools import compress
from typing import Any

import torch
from torch import Tensor, nn
from torch.optim.adamw import adamw
from torch.optim.sgd import sgd

from .plan import Plan


class Optimiser:
    """An optimiser calls torch's own update function, and holds its state in place of torch's class.

    Torch's classes spend 1.6 seconds loading a compiler on first use, and take 1.7 times as long for each
    step of a small network, as `benchmarks.optimisers` measures.
    """

    def __init__(self, weights: Iterable[Tensor], weight_decay: float = 0.0):
        self.weights, self.weight_decay = list(weights), weight_decay
        self.momenta = [torch.zeros_like(one) for one in self.weights]

    def clear(self) -> None:
        for one in self.weights:
            one.grad = None

    def step(self, rate: float) -> None:
        raise NotImplementedError

    def _in_use(self, *states: list[Tensor]) -> list[list[Any]]:
        """Gives the weights that have a gradient, their gradients, and their part of each of `states`."""
        # A backbone can hold layers that its features do not pass through.
        gradients = [one.grad for one in self.weights]
        is_used = [one is not None for one in gradients]
        lists: list[list[Any]] = [self.weights, gradients, *states]
        return [[*compress(one, is_used)] for one in lists]


class AdamW(Optimiser):
    def __init__(
        self, weights: Iterable[Tensor], weight_decay: float = 0.0, betas: tuple[float, float] = (0.9, 0.999)
    ):
        super().__init__(weights, weight_decay)
        self.betas = betas
        self.squares = [torch.zeros_like(one) for one in self.weights]
        self.counts = [one.new_zeros(()) for one in self.weights]

    @torch.no_grad()
    def step(self, rate: float) -> None:
        weights, gradients, momenta, squares, counts = self._in_use(self.momenta, self.squares, self.counts)
        adamw(
            weights, gradients, momenta, squares, [], counts,
            fused=True, amsgrad=False, beta1=self.betas[0], beta2=self.betas[1], lr=rate,
            weight_decay=self.weight_decay, eps=1e-8, maximize=False,
        )  # fmt: skip


class Nesterov(Optimiser):
    @torch.no_grad()
    def step(self, rate: float) -> None:
        weights, gradients, momenta = self._in_use(self.momenta)
        sgd(
            weights, gradients, momenta,
            weight_decay=self.weight_decay, momentum=0.9, lr=rate, dampening=0, nesterov=True, maximize=False,
        )  # fmt: skip


def for_network(network: nn.Module, plan: Plan) -> list[tuple[Optimiser, float]]:
    """Gives each optimiser with its share of the learning rate."""
    if plan.optimiser == "nesterov":
        return [(Nesterov(network.parameters(), plan.weight_decay), 1)]
    parts = [(network, 1.0)]
    if plan.is_fine_tuned:
        backbone, head = network.children()
        # Batch norm absorbs large steps. Without it, Adam at the head's rate wipes out what was pretrained.
        share = 0.3 if any(isinstance(layer, nn.BatchNorm2d) for layer in backbone.modules()) else 0.005
        parts = [(backbone, share), (head, 1)]
    return [(AdamW(part.parameters(), plan.weight_decay), share) for part, share in parts]
