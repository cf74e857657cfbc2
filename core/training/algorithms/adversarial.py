"""DANN (Ganin et al. 2016) and CDANN (Li et al. 2018): features that fool a domain discriminator."""

import math
from functools import cached_property

import torch
from torch import Tensor, nn
from torch.nn.functional import batch_norm, cross_entropy, leaky_relu

from ..algorithm import Algorithm, Batch, Sizes, TrainingContext, members
from ..optimisers import AdamW

# The discriminator takes this many steps for each step of the encoder. If it lags, the encoder dodges it and
# the domain stays readable.
DISCRIMINATOR_STEPS = 2
DISCRIMINATOR_RATE = 0.003
# This weight decay makes the discriminator forget within a few dozen batches. One that remembers can learn
# each image's domain by heart, and opposing that is only noise.
DISCRIMINATOR_DECAY = 30


class Discriminator(nn.Module):
    """Names the domain from features and, if `conditional`, from the class."""

    def __init__(self, sizes: Sizes, conditional: bool):
        super().__init__()
        self.hidden, self.verdict = nn.Linear(sizes.features, 128), nn.Linear(128, sizes.domains)
        self.given_class = nn.Parameter(torch.randn(sizes.classes, 128)) if conditional else None

    def forward(self, features: Tensor, batch: Batch) -> Tensor:
        """Returns the discriminator's loss. Given the class, every class in the batch counts alike."""
        hidden = self.hidden(features)
        if self.given_class is None:
            return cross_entropy(self.verdict(leaky_relu(hidden, 0.2)), batch.domains)
        in_class = members(batch.labels, len(self.given_class))
        logits = self.verdict(leaky_relu(hidden + in_class.T @ self.given_class, 0.2))
        counts = in_class.sum(1)
        by_class = in_class @ cross_entropy(logits, batch.domains, reduction="none") / counts.clamp_min(1)
        return by_class.sum() / (counts > 0).sum()


class Dann(Algorithm, name="dann"):
    """The discriminator learns inside each step, so the classifier gives up none of its steps to it."""

    is_conditional = False

    def __init__(self, context: TrainingContext):
        super().__init__(context)
        self.discriminator = Discriminator(context.sizes, self.is_conditional)

    @cached_property
    def _optimiser(self) -> AdamW:
        # The discriminator has little momentum, because its target keeps moving.
        return AdamW(self.discriminator.parameters(), DISCRIMINATOR_DECAY, betas=(0.5, 0.99))

    def loss(self, batch: Batch, share_done: float) -> Tensor:
        features, logits = self.context.forward(batch.inputs)
        # Without normalising, the encoder would hide the domain by shrinking the features that show it.
        features = batch_norm(features.float(), None, None, training=True, eps=1e-3)
        for _ in range(DISCRIMINATOR_STEPS):
            self._optimiser.clear()
            self.discriminator(features.detach(), batch).backward()
            self._optimiser.step(DISCRIMINATOR_RATE)
        # The weight rises from zero, because an untrained discriminator gives no useful direction.
        weight = self.weight * math.tanh(5 * share_done)
        return self.losses(logits, batch.labels, "mean") - weight * self.discriminator(features, batch)


class Cdann(Dann, name="cdann"):
    is_conditional = True
