"""Trains one trial's network, and questions it afterwards."""

import copy
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import nn

from .. import balance
from ..data.images import Dataset, ImageSet, Indices
from ..data.splits import mix_weights, sample
from ..models import predictor
from ..models.model import Model
from ..models.stored import Card, Mistake
from ..training import backbones, networks
from ..training.backbone import head
from ..training.devices import seeded
from ..training.feed import Feed
from ..training.loop import Epoch, Trainer
from ..training.readout import domain_readout
from . import cost
from .feeding import Feeder, Predicts
from .marks import Marks
from .network_trial import NetworkTrial
from .partner import Voter
from .trial import Hooks, Result, Underway

KEPT_MISTAKES = 16


@dataclass(frozen=True)
class Answers:
    """The class that a network gave each of some images, and the probability that it gave that class."""

    images: ImageSet
    predicted: Indices
    confidence: NDArray[np.float32]

    @property
    def is_right(self) -> NDArray[np.bool_]:
        return self.predicted == self.images.labels

    @property
    def accuracies(self) -> tuple[float, float]:
        """The plain accuracy, at the mix of classes before any sampling, and the balanced one."""
        plain = np.average(self.is_right, weights=mix_weights(self.images))
        return float(plain), float(balance.weights(self.images.labels) @ self.is_right)

    @property
    def marks(self) -> Marks:
        return Marks.of(self.images, self.predicted)

    @property
    def cells(self) -> list[tuple[int, int, int]]:
        columns = (self.images.domains, self.images.labels, self.predicted)
        return list(zip(*(column.tolist() for column in columns), strict=True))


class Exam(NamedTuple):
    """Some images to score, their feed, and the votes of the network's partner if it has one."""

    images: ImageSet
    feed: Feed
    votes: torch.Tensor | None


class Learner:
    """Whatever is put in `so_far` is passed on to those who watch the trial."""

    def __init__(self, trial: NetworkTrial, dataset: Dataset, hooks: Hooks, predicts: Predicts = "label"):
        self.trial, self.dataset, self.hooks = trial, dataset, hooks
        self.so_far: Result | None = None
        plan, device = trial.plan, torch.device(trial.device)
        self._report(0)
        self.feeder = Feeder((trial,), dataset, predicts, self._report, hooks.timed)
        self._seed, self.training_images, self.validation_images = self.feeder.seed_and_split()
        self.validation = self.feeder.for_training(self.validation_images)
        outputs = len(dataset.domain_names if predicts == "domain" else dataset.class_names)
        width = self.feeder.feature_width
        with seeded(self._seed, device):
            self.network = (
                head(width, outputs, plan.experts)
                if width
                else networks.build(plan, dataset.channels, outputs)
            )
        # Nearly all of a frozen trial's time has gone into its features by now.
        self.trainer = Trainer(self.network, plan, device, lambda share: self._report(1 if width else share))

    def fit(self, on_epoch: Callable[[Epoch], None] = lambda _: None) -> float:
        """Gives the accuracy on the validation images, or raises Diverged."""
        train, began = self.feeder.for_training(self.training_images), time.monotonic()
        (score,) = self.trainer.fit(train, self.validation, self._seed, on_epoch)
        self.hooks.timed(cost.of_training(self.trial.plan, len(self.feeder.pool)), time.monotonic() - began)
        return score

    @cached_property
    def voter(self) -> Voter | None:
        if self.trial.plan.partner is None:
            return None
        return Voter(
            self.trial, self.dataset, len(self.feeder.pool), lambda _: self._report(0), self.hooks.timed
        )

    def validation_exam(self) -> Exam:
        images, voter = self.validation_images, self.voter
        return Exam(
            images, self.validation, voter.votes(voter.feeder.for_training, images) if voter else None
        )

    def exams_among(self, images: ImageSet, *, is_test: bool) -> Callable[[ImageSet], Exam]:
        """Sets up images of other domains, and gives a function that makes an exam of any part of them."""
        source, voter = self.feeder.for_scoring(images, is_test=is_test), self.voter
        if voter is None:
            return lambda part: Exam(part, source(part), None)
        voters_source = voter.feeder.for_scoring(images, is_test=is_test)
        return lambda part: Exam(part, source(part), voter.votes(voters_source, part))

    def answers(self, exam: Exam, *, in_haste: bool = False) -> Answers:
        """In haste, each image is looked at once, even if the model would average several views of it."""
        views = 1 if in_haste else self.trial.plan.views_under(self.trial.recipe)
        logits = self.trainer.logits_over_views(exam.feed, views).cpu()
        if exam.votes is not None:
            logits = logits + exam.votes
        return Answers(exam.images, logits.argmax(1).numpy(), logits.softmax(1).amax(1).numpy())

    def domain_readout(self, images_per_domain: int) -> float | None:
        read_from = self.feeder.for_training(sample(self.training_images, images_per_domain, self.trial.seed))
        return domain_readout(self.trainer, read_from, self.validation)

    def model_file(self, answers: Answers) -> bytes:
        """The file holds the weights, and the most confident of the mistakes among these answers."""
        dataset, images, wrong = self.dataset, answers.images, np.flatnonzero(~answers.is_right)
        worst = wrong[np.argsort(-answers.confidence[wrong], kind="stable")[:KEPT_MISTAKES]]
        mistakes = [
            Mistake(
                file=dataset.imported.files[images.rows[place]] if dataset.imported else "",
                domain=images.domains[place],
                label=images.labels[place],
                predicted=answers.predicted[place],
                confidence=answers.confidence[place],
            )
            for place in worst
        ]
        partner = self.voter.network() if self.voter else None
        return predictor.as_file(
            self.network,
            partner,
            self._card.but(mistakes=mistakes),
            images[worst].pixels(),
            self.trainer.algorithm.pictures(),
        )

    def model(self) -> Model:
        """A copy of what has been trained, from pixels to logits."""
        plan, network = self.trial.plan, copy.deepcopy(self.network).cpu().eval().requires_grad_(False)
        if plan.backbone and plan.network == "frozen":
            network = nn.Sequential(backbones.shared(plan.backbone, plan.side, torch.device("cpu")), network)
        return predictor.model_of(self._card, network, self.voter.network() if self.voter else None)

    def file_of(self, model: Model) -> bytes:
        """Stores a model that was made from this one."""
        own, *partners = (voter.network for voter in model.voters)
        # A frozen backbone is not stored.
        kept = own[-1] if model.voters[0].is_frozen else own
        return predictor.as_file(
            kept, next(iter(partners), None), self._card, self.training_images[:0].pixels()
        )

    @property
    def _card(self) -> Card:
        return Card.checked(
            plan=self.trial.plan,
            recipe=self.trial.recipe,
            class_names=self.dataset.class_names,
            channels=self.dataset.channels,
            stored_side=self.dataset.side,
            blueprint=getattr(self.network[0], "blueprint", None),
            partners_blueprint=self.voter.network()[0].blueprint if self.voter else None,
            mistakes=(),
            view=self.dataset.view,
        )

    def _report(self, share_done: float) -> None:
        self.hooks.watch((self.trial,), Underway(share_done, self.so_far))
