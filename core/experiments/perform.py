"""Carries out trials."""

import math
import time
from collections import Counter
from collections.abc import Callable

import numpy as np
import torch
from torch import Tensor, nn

from ..data.images import Dataset, ImageSet
from ..data.splits import sample
from ..errors import LabError
from ..models import predictor
from ..models.stored import Card, Mistake
from ..selection.guarded.findings import Findings
from ..selection.guarded.search import search
from ..training import networks
from ..training.devices import seeded
from ..training.loop import Diverged, Epoch, Trainer
from ..training.readout import domain_readout
from . import cost, probes
from .feeding import feeder, seed_and_split
from .hooks import Hooks
from .stacks import Stack, is_stackable
from .trial import CurvePoint, Guard, Trial, TrialResult, Underway

CURVE_POINTS = 14
CURVE_IMAGES, FINE_TUNING_CURVE_IMAGES = 1000, 200
KEPT_MISTAKES = 16


def perform_stack(stack: Stack, dataset: Dataset, hooks: Hooks) -> list[TrialResult]:
    first = stack[0]
    try:
        if is_stackable(first):
            return [TrialResult(validation=score) for score in probes.accuracies(stack, dataset, hooks)]
        return [_search(first, first.guard, dataset, hooks) if first.guard else _train(first, dataset, hooks)]
    except Diverged:
        if first.predicts == "domain":
            raise LabError(
                "A domain classifier diverged: its loss is no longer a number. Try another seed or model."
            ) from None
        return [TrialResult(diverged=True)]


def perform(trial: Trial, dataset: Dataset) -> TrialResult:
    return perform_stack((trial,), dataset, Hooks())[0]


def _train(trial: Trial, dataset: Dataset, hooks: Hooks) -> TrialResult:
    plan, device = trial.plan, torch.device(trial.device)
    outputs = len(dataset.domain_names if trial.predicts == "domain" else dataset.class_names)
    curve: list[CurvePoint] = []

    def report(share_done: float) -> None:
        hooks.watch((trial,), Underway(share_done, tuple(curve)))

    report(0)
    feeds = feeder((trial,), dataset, report, hooks.timed)
    torch_seed, training_images, validation_images = seed_and_split(trial, feeds.pool)
    train, validation = feeds.training(training_images), feeds.training(validation_images)
    with seeded(torch_seed, device):
        width = feeds.feature_width
        network = networks.head(width, outputs) if width else networks.build(plan, dataset.channels, outputs)
    # Nearly all of a frozen trial's time has gone into its features by now.
    trainer = Trainer(network, plan, device, heartbeat=lambda share: report(1 if width else share))

    def fit(on_epoch: Callable[[Epoch], None]) -> float:
        began = time.monotonic()
        (score,) = trainer.fit(train, validation, torch_seed, on_epoch)
        hooks.timed(cost.of_training(plan, len(feeds.pool)), time.monotonic() - began)
        return score

    if trial.predicts == "domain" or trial.is_tuning:
        return TrialResult(validation=fit(lambda _: None))

    glimpsed = FINE_TUNING_CURVE_IMAGES if plan.network == "fine-tuned" else CURVE_IMAGES
    glimpse = feeds.testing(sample(feeds.test, glimpsed, trial.seed)) if feeds.test else None

    def draw_curve(epoch: Epoch) -> None:
        # For the chart alone: the trainer is told nothing of it.
        if (epoch.of - epoch.number) % math.ceil(epoch.of / CURVE_POINTS) and epoch.number > 1:
            return
        if not math.isfinite(loss := float(epoch.loss)):
            raise Diverged
        (seen,) = trainer.accuracies(validation)
        unseen = trainer.accuracies(glimpse)[0] if glimpse else seen
        curve.append(
            CurvePoint(epoch=epoch.number, epochs=epoch.of, loss=loss, validation=seen, held_out=unseen)
        )

    score = fit(draw_curve)
    scored = [(validation_images, trainer.logits(validation).cpu())]
    if feeds.test:
        scored.append((feeds.test, trainer.logits(feeds.testing(feeds.test)).cpu()))
    images, logits = scored[-1]
    if trial.repeat == 0:
        hooks.keep(trial.digest(), _model_file(trial, dataset, network, images, logits))
    tallies = Counter(cell for part in scored for cell in _cells(*part))
    read_from = feeds.training(sample(training_images, max(glimpsed // len(trial.domains), 5), trial.seed))
    return TrialResult(
        validation=score,
        domain_readout=domain_readout(trainer, read_from, validation),
        held_out=float(np.mean(logits.argmax(1).numpy() == images.labels)),
        curve=tuple(curve),
        tallies=tuple((*cell, count) for cell, count in sorted(tallies.items())),
    )


def _search(trial: Trial, guard: Guard, dataset: Dataset, hooks: Hooks) -> TrialResult:
    began, work, so_far = time.monotonic(), cost.of_guard(guard), None

    def report(news: Findings | None) -> None:
        nonlocal so_far
        so_far = news or so_far
        # How long a search takes depends on what it finds.
        seconds = time.monotonic() - began
        hooks.watch((trial,), Underway(seconds / (seconds + work.reference_seconds), findings=so_far))

    seeds = np.random.default_rng(trial.seed).integers(2**31, size=guard.seeds).tolist()
    images = sample(dataset.training_images(trial.domains), guard.images_per_domain, trial.seed)
    findings = search(
        images, guard.candidates, side=guard.side, count=guard.images, seeds=seeds, watch=report
    )
    hooks.timed(work, time.monotonic() - began)
    return TrialResult(findings=findings)


def _cells(images: ImageSet, logits: Tensor) -> list[tuple[int, int, int]]:
    return list(zip(images.domains.tolist(), images.labels.tolist(), logits.argmax(1).tolist(), strict=True))


def _model_file(
    trial: Trial, dataset: Dataset, network: nn.Sequential, images: ImageSet, logits: Tensor
) -> bytes:
    confidence, predicted = (part.numpy() for part in logits.softmax(1).max(1))
    wrong = np.flatnonzero(predicted != images.labels)
    worst = wrong[np.argsort(-confidence[wrong], kind="stable")[:KEPT_MISTAKES]]
    mistakes = [
        Mistake(
            file=dataset.imported.files[images.rows[place]] if dataset.imported else "",
            domain=images.domains[place],
            label=images.labels[place],
            predicted=predicted[place],
            confidence=confidence[place],
        )
        for place in worst
    ]
    card = Card.checked(
        plan=trial.plan,
        recipe=trial.recipe,
        class_names=dataset.class_names,
        channels=dataset.channels,
        stored_side=dataset.side,
        blueprint=getattr(network[0], "blueprint", None),
        mistakes=mistakes,
    )
    return predictor.as_file(network, card, images[worst].pixels())
