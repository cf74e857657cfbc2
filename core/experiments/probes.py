"""Trains a stack of domain classifiers as one network, or in parts if memory is short."""

import time

import torch

from ..data.images import Dataset
from ..training import networks, stacked
from ..training.devices import free_bytes, seeded
from ..training.feed import GPU_CHUNK_VALUES
from ..training.loop import Trainer
from . import cost
from .feeding import feeder, seed_and_split
from .hooks import Hooks
from .stacks import Stack, evenly
from .trial import Underway

# A copy's activations and their gradients, for each pixel of a batch: twice those of the authors' network.
BYTES_PER_PIXEL = 1000


def accuracies(stack: Stack, dataset: Dataset, hooks: Hooks) -> list[float]:
    found: list[float] = []
    most = _room_for(stack, dataset)
    while waiting := stack[len(found) :]:
        part = evenly(waiting, most)[0]
        try:
            found += _train(part, dataset, hooks)
        except torch.OutOfMemoryError:
            if len(part) == 1:
                raise
            # The next try must come after this block, as the error keeps the failed one's tensors alive.
            most = len(part) // 2
    return found


def _room_for(stack: Stack, dataset: Dataset) -> int:
    plan = stack[0].plan
    if not (free := free_bytes(torch.device(stack[0].device))):
        return len(stack)
    inputs = 4 * min(GPU_CHUNK_VALUES, len(dataset.pool) * dataset.channels * plan.side**2)
    # Half of it, because kernels need room for what they make on the way.
    return max(free // 2 // (inputs + BYTES_PER_PIXEL * plan.batch_size * plan.side**2), 1)


def _train(stack: Stack, dataset: Dataset, hooks: Hooks) -> list[float]:
    def report(share_done: float) -> None:
        hooks.watch(stack, Underway(share_done))

    report(0)
    first, began = stack[0], time.monotonic()
    plan, device = first.plan, torch.device(first.device)
    feeds = feeder(stack, dataset, report, hooks.timed)
    torch_seed, *parts = seed_and_split(first, feeds.pool)
    train, validation = map(feeds.training, parts)
    with seeded(torch_seed, device):
        network = networks.build(plan, dataset.channels, len(dataset.domain_names))
    trainer = Trainer(stacked.stack(network, len(stack)), plan, device, report, copies=len(stack))
    scores = trainer.fit(train, validation, torch_seed, lambda _: None)
    kind, seconds_each = cost.of_training(plan, len(feeds.pool))
    hooks.timed(cost.Work(kind, seconds_each * len(stack)), time.monotonic() - began)
    return scores
