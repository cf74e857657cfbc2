"""Trains a stack of domain classifiers as one network, or in parts if memory is short."""

import time

import torch

from ..data.images import Dataset
from ..training import networks, stacked
from ..training.devices import free_bytes, seeded
from ..training.feed import GPU_CHUNK_VALUES
from ..training.loop import Trainer
from . import cost
from .feeding import Feeder
from .network_trial import NetworkTrial
from .stacks import evenly
from .trial import Hooks, Underway

# A copy's activations and their gradients take about this many bytes for each pixel of a batch, which is
# twice what the authors' network needs.
BYTES_PER_PIXEL = 1000

Stack = tuple[NetworkTrial, ...]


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
    # Only half the free memory is used, because kernels need room for what they make on the way.
    return max(free // 2 // (inputs + BYTES_PER_PIXEL * plan.batch_size * plan.side**2), 1)


def _train(stack: Stack, dataset: Dataset, hooks: Hooks) -> list[float]:
    def report(share_done: float) -> None:
        hooks.watch(stack, Underway(share_done))

    report(0)
    first, began = stack[0], time.monotonic()
    plan, device = first.plan, torch.device(first.device)
    feeds = Feeder(stack, dataset, "domain", report, hooks.timed)
    torch_seed, *parts = feeds.seed_and_split()
    train, validation = map(feeds.for_training, parts)
    with seeded(torch_seed, device):
        network = networks.build(plan, dataset.channels, len(dataset.domain_names))
    trainer = Trainer(stacked.stack(network, len(stack)), plan, device, report, copies=len(stack))
    scores = trainer.fit(train, validation, torch_seed, lambda _: None)
    kind, seconds_each = cost.of_training(plan, len(feeds.pool))
    hooks.timed(cost.Work(kind, seconds_each * len(stack)), time.monotonic() - began)
    return scores
