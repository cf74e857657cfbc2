"""The one training loop. It is given training and validation images, and never a held-out domain."""

import copy
from collections.abc import Callable, Iterator
from contextlib import nullcontext
from dataclasses import dataclass
from statistics import fmean
from typing import Any

import torch
from torch import Tensor, nn

from . import objectives
from .devices import reduced_precision, seeded
from .feed import Feed
from .plan import Plan

WARM_UP_SHARE = 0.2
# Without convolutions, casting to bfloat16 costs more than it saves on any smaller batch.
LARGE_BATCH = 2048


class Diverged(Exception):
    """The loss is no longer a number."""


@dataclass(frozen=True)
class Epoch:
    number: int
    of: int
    loss: Tensor  # left on the device, because reading it makes a GPU wait


class Trainer:
    """Trains `network` in place. `heartbeat` is called often with the share done, and may raise to stop."""

    def __init__(
        self, network: nn.Sequential, plan: Plan, device: torch.device, heartbeat: Callable[[float], None]
    ):
        self.network = network.to(device, memory_format=torch.channels_last)  # type: ignore[call-overload]
        self.plan = plan
        self.device = device
        self._heartbeat = heartbeat
        self._share_done = 0.0
        convolves = any(isinstance(layer, nn.Conv2d) for layer in network.modules())
        self._casts = convolves or plan.batch_size >= LARGE_BATCH
        self._encoder, self._classifier = network[:-1], network[-1]
        # Under a frozen backbone, the logits are all that is learnt.
        self._learns_features = bool(list(self._encoder.parameters()))

    def fit(self, train: Feed, validation: Feed, seed: int, on_epoch: Callable[[Epoch], None]) -> float:
        """Gives the accuracy on unaugmented validation images, or raises Diverged."""
        scores: list[float] = []
        best = None
        has_dropout = any("Drop" in type(layer).__name__ for layer in self.network.modules())
        objective = self._objective(train, seed)
        with seeded(seed + 3, self.device) if has_dropout else nullcontext():
            for epoch in self._epochs(train, objective, seed):
                if self.plan.checkpoint == "best":
                    # Unaugmented images would reward a model that leans on what the recipe removes.
                    scores.append(self.accuracy(validation, torch.Generator().manual_seed(seed)))
                    if scores[-1] == max(scores):
                        best = copy.deepcopy(self.network.state_dict())
                elif epoch.number > epoch.of - self.plan.scored_epochs:
                    scores.append(self.accuracy(validation))
                on_epoch(epoch)
        if not epoch.loss.isfinite():
            raise Diverged
        if best is None:
            return fmean(scores)
        self.network.load_state_dict(best)
        return self.accuracy(validation)

    @torch.no_grad()
    def outputs(
        self, feed: Feed, generator: torch.Generator | None = None
    ) -> Iterator[tuple[Tensor, Tensor]]:
        """The last learnt features and the logits, a chunk at a time."""
        self.network.eval()
        for rows in torch.arange(len(feed.targets), device=self.device).split(feed.chunk_size):
            yield self._forward(feed.inputs(rows, generator))
            self._heartbeat(self._share_done)

    def logits(self, feed: Feed, generator: torch.Generator | None = None) -> Tensor:
        return torch.cat([logits for _, logits in self.outputs(feed, generator)])

    def accuracy(self, feed: Feed, generator: torch.Generator | None = None) -> float:
        return int((self.logits(feed, generator).argmax(1) == feed.targets).sum()) / len(feed.targets)

    def _forward(self, inputs: Tensor) -> tuple[Tensor, Tensor]:
        with reduced_precision(self.device) if self._casts else nullcontext():
            features = self._encoder(inputs)
            logits = self._classifier(features).float()
        return features if self._learns_features else logits, logits

    def _objective(self, train: Feed, seed: int) -> objectives.Risk:
        if self.plan.objective is None:
            return objectives.build(self.plan, objectives.Sizes(0, 0, 0), seed)
        features, logits = next(self.outputs(train))
        sizes = objectives.Sizes(features.shape[1], logits.shape[1], int(train.domains.max()) + 1)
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
        optimiser = self._optimiser()
        # Apart, so that every candidate of one seed sees the same batches.
        shuffling, augmenting = (torch.Generator().manual_seed(seed + offset) for offset in (1, 2))

        step = 0
        for number in range(1, epochs + 1):
            self.network.train()
            order = torch.randperm(count, generator=shuffling)[: steps_per_epoch * batch_size]
            total_loss = torch.zeros((), device=self.device)
            for rows in order.to(self.device).split(chunk_size):
                chunk = (train.inputs(rows, augmenting), train.targets[rows], train.domains[rows])
                for batch in map(objectives.Batch, *(part.split(batch_size) for part in chunk)):
                    share_done = (step + 0.5) / steps
                    for group in optimiser.param_groups:
                        group["lr"] = group["share"] * learning_rate(plan, share_done)
                    loss = objective(self._forward, batch, share_done)
                    if plan.l2:
                        loss = loss + plan.l2 * sum(one.square().sum() for one in self.network.parameters())
                    if (scale := objective.scale(share_done)) != 1:
                        loss = loss * scale
                    optimiser.zero_grad()
                    loss.backward()
                    optimiser.step()
                    total_loss += loss.detach()
                    step += 1
                self._share_done = step / steps
                self._heartbeat(self._share_done)
            yield Epoch(number, epochs, total_loss / steps_per_epoch)

    def _optimiser(self) -> torch.optim.Optimizer:
        plan, groups = self.plan, [{"params": self.network.parameters(), "share": 1}]
        if plan.network == "fine-tuned" and plan.optimiser == "adamw":
            groups = _fine_tuning_groups(self.network)
        if plan.optimiser == "nesterov":
            return torch.optim.SGD(groups, momentum=0.9, nesterov=True, weight_decay=plan.weight_decay)
        return torch.optim.AdamW(groups, weight_decay=plan.weight_decay, fused=True)


def _fine_tuning_groups(network: nn.Module) -> list[dict[str, Any]]:
    backbone, head = network.children()
    # Batch norm absorbs large steps. Without it, Adam at the head's rate wipes out what was pretrained.
    share = 0.3 if any(isinstance(layer, nn.BatchNorm2d) for layer in backbone.modules()) else 0.005
    return [{"params": backbone.parameters(), "share": share}, {"params": head.parameters(), "share": 1}]


def learning_rate(plan: Plan, share_done: float) -> float:
    if plan.schedule == "constant":
        return plan.learning_rate
    if plan.schedule == "step":
        return plan.learning_rate * (1 if share_done < 0.8 else 0.1)
    return plan.learning_rate * min(share_done / WARM_UP_SHARE, (1 - share_done) / (1 - WARM_UP_SHARE))
