"""What the loop minimises. None of these reads a value back from the device."""

import math
from collections.abc import Callable
from functools import cached_property
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import batch_norm, cross_entropy, leaky_relu, softmax

from .optimisers import AdamW
from .plan import Plan

# For each of the encoder's. A discriminator that lags is dodged, and the domain stays readable.
DISCRIMINATOR_STEPS = 2
DISCRIMINATOR_RATE = 0.003
# It forgets within a few dozen batches. One that remembers can learn each image's domain by heart, and
# opposing that is only noise.
DISCRIMINATOR_DECAY = 30


class Batch(NamedTuple):
    inputs: Tensor
    labels: Tensor
    domains: Tensor


class Sizes(NamedTuple):
    features: int
    classes: int
    domains: int
    copies: int = 1


# From inputs to the last learnt features, and the logits.
Forward = Callable[[Tensor], tuple[Tensor, Tensor]]


class Risk(nn.Module):
    """Ordinary training (ERM). Every other method overrides `forward`."""

    def __init__(self, plan: Plan, sizes: Sizes, seed: int):
        super().__init__()
        self.weight: float = plan.objective.weight if plan.objective else 0
        self.switch: float = plan.objective.switch if plan.objective else 0
        self.smoothing, self.sizes = plan.label_smoothing, sizes

    def forward(self, network: Forward, batch: Batch, share_done: float) -> Tensor:
        """For a stack, the sum of its copies' risks, so that each learns as it would alone."""
        count, copies = len(batch.labels), self.sizes.copies
        logits = network(batch.inputs)[1].view(count * copies, -1)
        return self.losses(logits, batch.labels[:, None].expand(-1, copies).flatten(), "sum") / count

    def scale(self, share_done: float) -> float:
        """What the whole loss is multiplied by, so that a huge penalty weight does not mean huge steps."""
        return 1

    def losses(self, logits: Tensor, labels: Tensor, reduction: str = "none") -> Tensor:
        return cross_entropy(logits, labels, label_smoothing=self.smoothing, reduction=reduction)


class Mixup(Risk):
    """A batch is shuffled, so an image's neighbour is a random partner, from any domain."""

    def __init__(self, plan: Plan, sizes: Sizes, seed: int):
        super().__init__(plan, sizes, seed)
        self._rng = np.random.default_rng(seed)

    def forward(self, network: Forward, batch: Batch, share_done: float) -> Tensor:
        share = float(self._rng.beta(self.weight, self.weight))
        logits = network(torch.lerp(batch.inputs, batch.inputs.roll(1, 0), share))[1]
        own, partners = (self.losses(logits, one, "mean") for one in (batch.labels, batch.labels.roll(1)))
        return torch.lerp(own, partners, share)


def _members(groups: Tensor, count: int) -> Tensor:
    """(count, N): ones where an image is in a group. `one_hot` would make a GPU wait."""
    return (groups == torch.arange(count, device=groups.device)[:, None]).float()


class Penalised(Risk):
    """The mean of the domains' risks, plus a penalty. A domain that a batch lacks counts for nothing."""

    def forward(self, network: Forward, batch: Batch, share_done: float) -> Tensor:
        logits = network(batch.inputs)[1]
        members = _members(batch.domains, self.sizes.domains)
        counts = members.sum(1)
        averaging, present = members / counts.clamp_min(1)[:, None], (counts > 0).float()
        risks = averaging @ self.losses(logits, batch.labels)
        penalty = self.penalty(logits, batch.labels, averaging, present, risks)
        return risks.sum() / present.sum() + self._weight_at(share_done) * penalty

    def scale(self, share_done: float) -> float:
        return 1 / max(self._weight_at(share_done), 1)

    def _weight_at(self, share_done: float) -> float:
        return self.weight if share_done >= self.switch else min(self.weight, 1)

    def penalty(
        self, logits: Tensor, labels: Tensor, averaging: Tensor, present: Tensor, risks: Tensor
    ) -> Tensor:
        raise NotImplementedError


class Irm(Penalised):
    def penalty(
        self, logits: Tensor, labels: Tensor, averaging: Tensor, present: Tensor, risks: Tensor
    ) -> Tensor:
        classes = self.sizes.classes
        wanted = _members(labels, classes).T * (1 - self.smoothing) + self.smoothing / classes
        # Each loss's slope in a scale on the logits, in closed form: no second backward pass.
        slopes = ((softmax(logits, 1) - wanted) * logits).sum(1)
        return (averaging @ slopes).square().sum() / present.sum()


class Rex(Penalised):
    def penalty(
        self, logits: Tensor, labels: Tensor, averaging: Tensor, present: Tensor, risks: Tensor
    ) -> Tensor:
        """The sample variance, on whose scale the published weight for two domains lies."""
        gaps = (risks - risks.sum() / present.sum()) * present
        return gaps.square().sum() / (present.sum() - 1).clamp_min(1)


class Discriminator(nn.Module):
    """Names the domain from features and, if `conditional`, from the class."""

    def __init__(self, sizes: Sizes, conditional: bool):
        super().__init__()
        self.hidden, self.verdict = nn.Linear(sizes.features, 128), nn.Linear(128, sizes.domains)
        self.given_class = nn.Parameter(torch.randn(sizes.classes, 128)) if conditional else None

    def forward(self, features: Tensor, batch: Batch) -> Tensor:
        """Its loss. Given the class, every class in the batch counts alike."""
        hidden = self.hidden(features)
        if self.given_class is None:
            return cross_entropy(self.verdict(leaky_relu(hidden, 0.2)), batch.domains)
        members = _members(batch.labels, len(self.given_class))
        logits = self.verdict(leaky_relu(hidden + members.T @ self.given_class, 0.2))
        counts = members.sum(1)
        by_class = members @ cross_entropy(logits, batch.domains, reduction="none") / counts.clamp_min(1)
        return by_class.sum() / (counts > 0).sum()


class Adversarial(Risk):
    """DANN and CDANN. The discriminator learns inside each step, so the classifier loses none to it."""

    def __init__(self, plan: Plan, sizes: Sizes, seed: int):
        super().__init__(plan, sizes, seed)
        self.discriminator = Discriminator(
            sizes, conditional=bool(plan.objective and plan.objective.name == "cdann")
        )

    @cached_property
    def _optimiser(self) -> AdamW:
        # Little momentum, because its target keeps moving.
        return AdamW(self.discriminator.parameters(), DISCRIMINATOR_DECAY, betas=(0.5, 0.99))

    def forward(self, network: Forward, batch: Batch, share_done: float) -> Tensor:
        features, logits = network(batch.inputs)
        # Or the encoder would hide the domain by shrinking the features that show it.
        features = batch_norm(features.float(), None, None, training=True, eps=1e-3)
        for _ in range(DISCRIMINATOR_STEPS):
            self._optimiser.clear()
            self.discriminator(features.detach(), batch).backward()
            self._optimiser.step(DISCRIMINATOR_RATE)
        # It rises from zero: an untrained discriminator gives no useful direction (Ganin et al. 2016).
        weight = self.weight * math.tanh(5 * share_done)
        return self.losses(logits, batch.labels, "mean") - weight * self.discriminator(features, batch)


_BY_NAME: dict[str, type[Risk]] = {
    "mixup": Mixup,
    "irm": Irm,
    "rex": Rex,
    "dann": Adversarial,
    "cdann": Adversarial,
}


def build(plan: Plan, sizes: Sizes, seed: int) -> Risk:
    return (_BY_NAME[plan.objective.name] if plan.objective else Risk)(plan, sizes, seed)
