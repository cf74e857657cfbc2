"""Carries out one trial."""

import math
from collections.abc import Callable, Sequence

import numpy as np
import torch

from ..data.images import Dataset, ImageSet
from ..data.splits import sample, split
from ..errors import LabError
from ..training import networks
from ..training.devices import seeded
from ..training.feed import Feed, ImageFeed
from ..training.loop import Epoch, Trainer
from .trial import CurvePoint, Trial, TrialResult

CURVE_POINTS = 14
CURVE_IMAGES = 1000

# Told the share done and the curve so far. It may raise to stop the trial.
Watcher = Callable[[float, Sequence[CurvePoint]], None]


def perform(trial: Trial, dataset: Dataset, watch: Watcher = lambda *_: None) -> TrialResult:
    plan, device = trial.plan, torch.device(trial.device)
    rng = np.random.default_rng([trial.seed, trial.repeat])
    torch_seed = int(rng.integers(2**62))
    names = dataset.domain_names if trial.predicts == "domain" else dataset.class_names

    def feed(images: ImageSet) -> Feed:
        targets = images.domains if trial.predicts == "domain" else images.labels
        return ImageFeed(images, targets, trial.recipe, plan.side, device)

    pool = sample(dataset.training_images(trial.domains), plan.images_per_domain, trial.seed)
    train, validation = map(feed, split(pool, plan.validation_share, rng))
    curve: list[CurvePoint] = []

    with seeded(torch_seed, device):
        network = networks.build(plan, dataset.channels, len(names))
    trainer = Trainer(network, plan, device, heartbeat=lambda share: watch(share, curve))
    if trial.held_out is None:
        return TrialResult(validation=trainer.fit(train, validation, torch_seed, lambda _: None))

    test = dataset.test_images(trial.held_out)
    glimpse = feed(sample(test, CURVE_IMAGES, trial.seed))

    def draw_curve(epoch: Epoch) -> None:
        # For the chart alone: the trainer is told nothing of it.
        if (epoch.of - epoch.number) % math.ceil(epoch.of / CURVE_POINTS) and epoch.number > 1:
            return
        if not math.isfinite(loss := float(epoch.loss)):
            raise LabError("Training diverged: the loss is no longer a number. Try another seed or model.")
        seen, unseen = trainer.accuracy(validation), trainer.accuracy(glimpse)
        curve.append(CurvePoint(epoch=epoch.number, loss=loss, validation=seen, held_out=unseen))

    score = trainer.fit(train, validation, torch_seed, draw_curve)
    return TrialResult(validation=score, held_out=trainer.accuracy(feed(test)), curve=tuple(curve))
