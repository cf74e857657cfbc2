"""The steps that change weights."""

from collections.abc import Iterable

import torch
from torch import Tensor, nn
from torch.optim.adamw import adamw
from torch.optim.sgd import sgd

from .plan import Plan


class Optimiser:
    """It calls torch's own update functions, and holds their state in place of torch's optimiser classes.

    The classes spend 1.6 seconds loading a compiler on first use, and take 1.7 times as long for each step of
    a small network, as `benchmarks.optimisers` measures.
    """

    def __init__(self, weights: Iterable[Tensor], weight_decay: float = 0.0):
        self.weights, self.weight_decay = list(weights), weight_decay
        self.momenta = [torch.zeros_like(one) for one in self.weights]

    def clear(self) -> None:
        for one in self.weights:
            one.grad = None

    @torch.no_grad()
    def step(self, rate: float) -> None:
        # A backbone can hold layers that its features do not pass through.
        used = [place for place, one in enumerate(self.weights) if one.grad is not None]
        gradients = [one.grad for one in self.weights if one.grad is not None]
        weights, *state = ([tensors[place] for place in used] for tensors in (self.weights, *self._state()))
        self._update(weights, gradients, state, rate)

    def _state(self) -> list[list[Tensor]]:
        return [self.momenta]

    def _update(
        self, weights: list[Tensor], gradients: list[Tensor], state: list[list[Tensor]], rate: float
    ) -> None:
        raise NotImplementedError


class AdamW(Optimiser):
    def __init__(
        self, weights: Iterable[Tensor], weight_decay: float = 0.0, betas: tuple[float, float] = (0.9, 0.999)
    ):
        super().__init__(weights, weight_decay)
        self.betas = betas
        self.squares = [torch.zeros_like(one) for one in self.weights]
        self.counts = [one.new_zeros(()) for one in self.weights]

    def _state(self) -> list[list[Tensor]]:
        return [self.momenta, self.squares, self.counts]

    def _update(
        self, weights: list[Tensor], gradients: list[Tensor], state: list[list[Tensor]], rate: float
    ) -> None:
        momenta, squares, counts = state
        adamw(
            weights, gradients, momenta, squares, [], counts,
            fused=True, amsgrad=False, beta1=self.betas[0], beta2=self.betas[1], lr=rate,
            weight_decay=self.weight_decay, eps=1e-8, maximize=False,
        )  # fmt: skip


class Nesterov(Optimiser):
    def _update(
        self, weights: list[Tensor], gradients: list[Tensor], state: list[list[Tensor]], rate: float
    ) -> None:
        sgd(
            weights, gradients, [*state[0]],
            weight_decay=self.weight_decay, momentum=0.9, lr=rate, dampening=0, nesterov=True, maximize=False,
        )  # fmt: skip


def for_network(network: nn.Module, plan: Plan) -> list[tuple[Optimiser, float]]:
    """Gives each optimiser with its share of the learning rate."""
    if plan.optimiser == "nesterov":
        return [(Nesterov(network.parameters(), plan.weight_decay), 1)]
    parts = [(network, 1.0)]
    if plan.network == "fine-tuned":
        backbone, head = network.children()
        # Batch norm absorbs large steps. Without it, Adam at the head's rate wipes out what was pretrained.
        share = 0.3 if any(isinstance(layer, nn.BatchNorm2d) for layer in backbone.modules()) else 0.005
        parts = [(backbone, share), (head, 1)]
    return [(AdamW(part.parameters(), plan.weight_decay), share) for part, share in parts]
