"""The one training loop. It is given training and validation images, and never a held-out domain."""

import copy
import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from statistics import fmean

import numpy as np
import torch
from torch import Tensor, nn

from ..augment.preparation import mean_over_views
from ..data.splits import mix_weights
from . import algorithms  # noqa: F401 - importing the package registers every algorithm
from .algorithm import ALGORITHMS, Algorithm, Batch, Phase, Sizes, TrainingContext
from .devices import reduced_precision, seeded
from .feed import Feed
from .plan import Diverged, Plan
from .scratch import Dropout

# Without convolutions, casting to bfloat16 costs more than it saves on any smaller batch.
LARGE_BATCH = 2048
# Scoring needs no gradients, so this many batches take about the memory of one training batch.
BATCHES_SCORED_AT_ONCE = 4
NEARLY_EVEN = 1.15


@dataclass(frozen=True)
class Epoch:
    number: int
    of: int
    # The loss stays on the device, because reading it makes a GPU wait.
    loss: Tensor
    is_in_last_phase: bool


class Trainer:
    """Trains `network` in place. `heartbeat` is called often with the share done, and may raise to stop.

    A stacked network holds several `copies`, and its feeds then hold a recipe for each copy.
    """

    def __init__(
        self,
        network: nn.Sequential,
        plan: Plan,
        device: torch.device,
        heartbeat: Callable[[float], None],
        copies: int = 1,
    ):
        self.network = network.to(device, memory_format=torch.channels_last)  # type: ignore[call-overload]
        self.plan = plan
        self.device = device
        self.copies = copies
        self._heartbeat = heartbeat
        self._share_done = 0.0
        convolves = any(isinstance(layer, nn.Conv2d) for layer in network.modules())
        self._casts = convolves or plan.batch_size >= LARGE_BATCH
        self._encoder, self._classifier = network[:-1], network[-1]
        # Under a frozen backbone, the logits are all that is learnt.
        self._learns_features = bool(list(self._encoder.parameters()))

    def fit(self, train: Feed, validation: Feed, seed: int, on_epoch: Callable[[Epoch], None]) -> list[float]:
        """Gives each copy's accuracy on unaugmented validation images, or raises Diverged."""
        assert self.copies == 1 or self.plan.checkpoint == "last"
        scores: list[list[float]] = []
        best = None
        algorithm = self.algorithm = self._algorithm(train, validation, seed)
        with self._dropping(seed + 3):
            for epoch in self._epochs(train, algorithm, seed):
                if not epoch.is_in_last_phase:
                    pass  # An earlier phase only prepares the last, so none of its weights can be kept.
                elif self.plan.checkpoint == "best":
                    # Unaugmented images would reward a model that leans on what the recipe removes.
                    scores.append(self.accuracies(validation, self._generators(seed)))
                    if scores[-1] == max(scores):
                        best = copy.deepcopy(self.network.state_dict())
                elif epoch.number > epoch.of - self.plan.scored_epochs:
                    scores.append(self.accuracies(validation))
                on_epoch(epoch)
        if not epoch.loss.isfinite():
            raise Diverged
        if best is None:
            return [fmean(own) for own in zip(*scores, strict=True)]
        self.network.load_state_dict(best)
        return self.accuracies(validation)

    @torch.no_grad()
    def outputs(
        self, feed: Feed, generators: Sequence[torch.Generator] = ()
    ) -> Iterator[tuple[Tensor, Tensor]]:
        """The last learnt features and the logits, some images at a time."""
        self.network.eval()
        for rows in torch.arange(len(feed.targets), device=self.device).split(feed.chunk_size):
            yield from map(
                self._forward,
                feed.inputs(rows, generators).split(BATCHES_SCORED_AT_ONCE * self.plan.batch_size),
            )
            self._heartbeat(self._share_done)

    def logits(self, feed: Feed, generators: Sequence[torch.Generator] = ()) -> Tensor:
        return torch.cat([logits for _, logits in self.outputs(feed, generators)])

    @torch.no_grad()
    def over_views(self, layers: nn.Module, feed: Feed, views: int) -> Tensor:
        """What some first layers of the network make of unaugmented images, as a mean over their views."""
        self.network.eval()
        parts = []
        for rows in torch.arange(len(feed.targets), device=self.device).split(feed.chunk_size):
            for inputs in feed.inputs(rows).split(BATCHES_SCORED_AT_ONCE * self.plan.batch_size):
                with self._precision():
                    parts.append(mean_over_views(layers, inputs, views).float().cpu())
            self._heartbeat(self._share_done)
        return torch.cat(parts)

    def accuracies(self, feed: Feed, generators: Sequence[torch.Generator] = ()) -> list[float]:
        answers = self.logits(feed, generators).unflatten(1, (self.copies, -1)).argmax(2)
        is_right = (answers == feed.targets[:, None]).cpu().numpy()
        return np.average(is_right, axis=0, weights=mix_weights(feed.images)).tolist()

    def _dropping(self, seed: int) -> AbstractContextManager[None]:
        """Seeds dropout. A backbone's own dropout layers can only draw from the global generator."""
        layers = [layer for layer in self.network.modules() if "Drop" in type(layer).__name__]
        for layer in layers:
            if not isinstance(layer, Dropout):
                return seeded(seed, self.device)
            layer.generator = torch.Generator(self.device).manual_seed(seed)
        return nullcontext()

    def _generators(self, seed: int) -> list[torch.Generator]:
        return [torch.Generator().manual_seed(seed) for _ in range(self.copies)]

    def _precision(self) -> AbstractContextManager[object]:
        return reduced_precision(self.device) if self._casts else nullcontext()

    def _forward(self, inputs: Tensor) -> tuple[Tensor, Tensor]:
        with self._precision():
            features = self._encoder(inputs)
            logits = self._classifier(features).float()
        return features if self._learns_features else logits, logits

    def _algorithm(self, train: Feed, validation: Feed, seed: int) -> Algorithm:
        if self.plan.objective is None:
            return Algorithm(
                TrainingContext(self.network, self._forward, self.plan, Sizes(0, 0, 0, self.copies), seed)
            )
        features, logits = next(self.outputs(train))
        sizes = Sizes(features.shape[1], logits.shape[1], train.domain_count)
        with seeded(seed + 4, self.device):
            context = TrainingContext(
                self.network, self._forward, self.plan, sizes, seed, (train, validation)
            )
            return ALGORITHMS[self.plan.objective.name](context).to(self.device)

    def _epochs(self, train: Feed, algorithm: Algorithm, seed: int) -> Iterator[Epoch]:
        phases = algorithm.phases()
        lengths = [math.ceil(phase.length * self.plan.epochs_for(len(train.targets))) for phase in phases]
        # Shuffling has a generator of its own, so that every candidate of one seed sees the same batches.
        orders = self._orders(train, torch.Generator().manual_seed(seed + 1))
        augmenting = self._generators(seed + 2)
        before, total = 0, sum(lengths)
        for phase, epochs in zip(phases, lengths, strict=True):
            phase.begin()
            for done in range(epochs):
                self.network.train()
                losses = self._steps(train, phase, done, epochs, next(orders), augmenting)
                for share_of_epoch, loss in losses:  # noqa: B007 - the epoch's loss is the last one yielded
                    self._share_done = (before + done + share_of_epoch) / total
                    self._heartbeat(self._share_done)
                yield Epoch(before + done + 1, total, loss, before + epochs == total)
            before += epochs

    def _orders(self, train: Feed, shuffling: torch.Generator) -> Iterator[Tensor]:
        """Yields each epoch's rows, in the order in which they are learnt from."""
        count = len(train.targets)
        shares = torch.from_numpy(train.balance()) if self.plan.is_balanced else None
        # Where the shares are nearly even already, drawing by them would only skip some images for nothing.
        if shares is not None and shares.max() < NEARLY_EVEN * shares.min():
            shares = None
        while True:
            order = torch.randperm(count, generator=shuffling)
            if shares is not None:
                # Evenly spaced draws give each image its share to within one, which independent draws would
                # not.
                places = (
                    torch.randperm(count, generator=shuffling) + torch.rand((), generator=shuffling)
                ) / count
                order = order[torch.searchsorted(shares[order].cumsum(0), places).clamp_max_(count - 1)]
            yield order

    def _steps(
        self,
        train: Feed,
        phase: Phase,
        epochs_done: int,
        epochs: int,
        order: Tensor,
        augmenting: Sequence[torch.Generator],
    ) -> Iterator[tuple[float, Tensor]]:
        """Takes one epoch's steps. Now and then it yields the share taken, and the mean loss so far."""
        count = len(train.targets)
        batch_size = min(self.plan.batch_size, count)
        # The odd images out wait for the next shuffle, because batch norm cannot learn from a batch of one.
        steps = count // batch_size
        order = order[: steps * batch_size]
        taken, total_loss = 0, torch.zeros((), device=self.device)
        for rows in order.to(self.device).split(max(1, train.chunk_size // batch_size) * batch_size):
            chunk = (train.inputs(rows, augmenting), train.targets[rows], train.domains[rows])
            for batch in map(Batch, *(part.split(batch_size) for part in chunk)):
                total_loss += phase.step(batch, (epochs_done * steps + taken + 0.5) / (epochs * steps))
                taken += 1
            yield taken / steps, total_loss / taken
