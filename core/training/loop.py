"""The one training loop. It is given training and validation images, and never a held-out domain."""

import copy
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from statistics import fmean

import torch
from torch import Tensor, nn

from . import objectives, optimisers
from .devices import reduced_precision, seeded
from .feed import Feed
from .networks import Dropout
from .plan import Plan

WARM_UP_SHARE = 0.2
# Without convolutions, casting to bfloat16 costs more than it saves on any smaller batch.
LARGE_BATCH = 2048
# Without gradients, this many batches take about the memory of one.
BATCHES_SCORED_AT_ONCE = 4


class Diverged(Exception):
    """The loss is no longer a number."""


@dataclass(frozen=True)
class Epoch:
    number: int
    of: int
    loss: Tensor  # left on the device, because reading it makes a GPU wait


class Trainer:
    """Trains `network` in place. `heartbeat` is called often with the share done, and may raise to stop.

    A stacked network has `copies`, and its feeds a recipe for each.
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
        objective = self._objective(train, seed)
        with self._dropping(seed + 3):
            for epoch in self._epochs(train, objective, seed):
                if self.plan.checkpoint == "best":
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

    def accuracies(self, feed: Feed, generators: Sequence[torch.Generator] = ()) -> list[float]:
        answers = self.logits(feed, generators).unflatten(1, (self.copies, -1)).argmax(2)
        return [right / len(answers) for right in (answers == feed.targets[:, None]).sum(0).tolist()]

    def _dropping(self, seed: int) -> AbstractContextManager[None]:
        """Seeds dropout. A backbone's own can only take the global generator."""
        layers = [layer for layer in self.network.modules() if "Drop" in type(layer).__name__]
        for layer in layers:
            if not isinstance(layer, Dropout):
                return seeded(seed, self.device)
            layer.generator = torch.Generator(self.device).manual_seed(seed)
        return nullcontext()

    def _generators(self, seed: int) -> list[torch.Generator]:
        return [torch.Generator().manual_seed(seed) for _ in range(self.copies)]

    def _forward(self, inputs: Tensor) -> tuple[Tensor, Tensor]:
        with reduced_precision(self.device) if self._casts else nullcontext():
            features = self._encoder(inputs)
            logits = self._classifier(features).float()
        return features if self._learns_features else logits, logits

    def _objective(self, train: Feed, seed: int) -> objectives.Risk:
        if self.plan.objective is None:
            return objectives.Risk(self.plan, objectives.Sizes(0, 0, 0, self.copies), seed)
        features, logits = next(self.outputs(train))
        sizes = objectives.Sizes(features.shape[1], logits.shape[1], train.domain_count)
        with seeded(seed + 4, self.device):
            return objectives.build(self.plan, sizes, seed).to(self.device)

    def _epochs(self, train: Feed, objective: objectives.Risk, seed: int) -> Iterator[Epoch]:
        plan, count = self.plan, len(train.targets)
        batch_size = min(plan.batch_size, count)
        # The odd images out wait for the next shuffle: batch norm cannot learn from a batch of one.
        steps_per_epoch = count // batch_size
        epochs = plan.epochs_for(count)
        steps = epochs * steps_per_epoch
        chunk_size = max(1, train.chunk_size // batch_size) * batch_size
        steppers = optimisers.for_network(self.network, plan)
        # Apart, so that every candidate of one seed sees the same batches.
        shuffling, augmenting = torch.Generator().manual_seed(seed + 1), self._generators(seed + 2)

        step = 0
        for number in range(1, epochs + 1):
            self.network.train()
            order = torch.randperm(count, generator=shuffling)[: steps_per_epoch * batch_size]
            total_loss = torch.zeros((), device=self.device)
            for rows in order.to(self.device).split(chunk_size):
                chunk = (train.inputs(rows, augmenting), train.targets[rows], train.domains[rows])
                for batch in map(objectives.Batch, *(part.split(batch_size) for part in chunk)):
                    share_done = (step + 0.5) / steps
                    loss = objective(self._forward, batch, share_done)
                    if plan.l2:
                        loss = loss + plan.l2 * sum(one.square().sum() for one in self.network.parameters())
                    if (scale := objective.scale(share_done)) != 1:
                        loss = loss * scale
                    loss.backward()
                    for optimiser, share in steppers:
                        optimiser.step(share * learning_rate(plan, share_done))
                        optimiser.clear()
                    total_loss += loss.detach()
                    step += 1
                self._share_done = step / steps
                self._heartbeat(self._share_done)
            yield Epoch(number, epochs, total_loss / steps_per_epoch)


def learning_rate(plan: Plan, share_done: float) -> float:
    if plan.schedule == "constant":
        return plan.learning_rate
    if plan.schedule == "step":
        return plan.learning_rate * (1 if share_done < 0.8 else 0.1)
    return plan.learning_rate * min(share_done / WARM_UP_SHARE, (1 - share_done) / (1 - WARM_UP_SHARE))
