"""A final trial trains the model that a user gets, and scores it on the held-out domain."""

import math
from collections import Counter
from collections.abc import Hashable, Iterator
from typing import TYPE_CHECKING

import numpy as np

from .. import balance
from ..data.catalogue import feature_folder
from ..data.images import Dataset, ImageSet, Indices
from ..data.splits import mix_weights, sample
from ..models.card import Mistake
from ..models.stored import MADE, MISTAKES
from ..training.plan import Diverged
from ..value import Value
from .cost import Work
from .marks import Marks
from .network_trial import Accuracy, EnsembleTrial
from .trial import DomainSizes, Hooks

if TYPE_CHECKING:
    from torch import Tensor

    from ..training.loop import Epoch
    from .voters import Voters

CURVE_POINTS = 14
CURVE_IMAGES, FINE_TUNING_CURVE_IMAGES = 1000, 200
KEPT_MISTAKES = 16


class CurvePoint(Value):
    epoch: int
    epochs: int = 0
    loss: float
    validation: float
    held_out: float
    # These are the same two as balanced accuracies, which the first release did not record.
    balanced: tuple[float, float] | None = None


class FinalResult(Accuracy):
    held_out: float | None = None
    # The curve is of the first member alone.
    curve: tuple[CurvePoint, ...] = ()
    # These are the balanced accuracies of an ensemble's members, each by itself.
    alone: tuple[float, ...] = ()
    # Each tally is (domain, label, prediction, images), of the validation images or the held-out domain.
    tallies: tuple[tuple[int, int, int, int], ...] = ()
    # The marks are of the held-out domain or, if there is none, of the validation images.
    marks: Marks | None = None
    diverged: bool = False
    # A fresh linear classifier names the training domain from the learnt features with this accuracy.
    domain_readout: float | None = None


class Final(EnsembleTrial):
    """With no domain held out, it is scored on its validation images. The first repeat's model is kept."""

    result_type = FinalResult

    held_out: str | None = None
    # These rows of the held-out domain are copies of training images, and are not scored.
    copies: tuple[int, ...] = ()

    def work(self, sizes: DomainSizes) -> Iterator[tuple[Hashable, Work]]:
        yield from super().work(sizes)
        if self.held_out is not None:
            size = sizes.test[self.held_out]
            yield from self.scoring_work(self.held_out, min(size, self.plan.test_images or size))

    def perform(self, dataset: Dataset, hooks: Hooks) -> FinalResult:
        from .voters import Voters

        test = None
        if self.held_out is not None:
            test = sample(
                dataset.test_images(self.held_out).without(self.copies), self.plan.test_images, self.seed
            )
        try:
            return self._trained(Voters(self, dataset, hooks), dataset, test, hooks)
        except Diverged:
            return FinalResult(diverged=True)

    def left_a_model(self, result: FinalResult) -> bool:
        return self.repeat == 0 and not result.diverged

    def _trained(
        self, voters: "Voters", dataset: Dataset, test: ImageSet | None, hooks: Hooks
    ) -> FinalResult:
        first, folders = voters.first, [feature_folder(dataset, for_test) for for_test in (False, True)]
        glimpsed = FINE_TUNING_CURVE_IMAGES if self.plan.is_fine_tuned else CURVE_IMAGES
        watched, scored = [first.validation], [(first.validation_images, folders[0])]
        if test:
            watched.append(first.feeder.for_scoring(sample(test, glimpsed, self.seed), folders[1]))
            scored.append((test, folders[1]))
        curve: list[CurvePoint] = []

        def draw_curve(epoch: "Epoch") -> None:
            # The held-out domain is scored for the chart alone, and the trainer is told nothing of it.
            if (epoch.of - epoch.number) % math.ceil(epoch.of / CURVE_POINTS) and epoch.number > 1:
                return
            if not math.isfinite(loss := float(epoch.loss)):
                raise Diverged
            plain, balanced = zip(
                *(_accuracies(one.images, first.answers(one, in_haste=True)) for one in watched), strict=True
            )
            figures = {"validation": plain[0], "held_out": plain[-1], "balanced": (balanced[0], balanced[-1])}
            curve.append(CurvePoint.checked(epoch=epoch.number, epochs=epoch.of, loss=loss, **figures))
            first.so_far = FinalResult(curve=tuple(curve))

        score, tallies = voters.fit(draw_curve), Counter[tuple[int, int, int]]()
        for images, folder in scored:
            logits, alone = voters.answers(images, folder)
            answers = logits.argmax(dim=1).numpy()
            tallies.update(
                zip(images.domains.tolist(), images.labels.tolist(), answers.tolist(), strict=True)
            )
        if self.repeat == 0:
            hooks.keep(self.digest(), _model_file(voters, dataset, images, logits))
        return FinalResult(
            validation=score,
            domain_readout=first.domain_readout(max(glimpsed // len(self.domains), 5)),
            held_out=_accuracies(images, answers)[0],
            curve=tuple(curve),
            alone=tuple(_accuracies(images, one)[1] for one in alone if self.others),
            marks=Marks.of(images, answers),
            tallies=tuple((*cell, count) for cell, count in sorted(tallies.items())),
        )


def _accuracies(images: ImageSet, answers: Indices) -> tuple[float, float]:
    """The plain accuracy, at the mix of classes before any sampling, and the balanced one."""
    is_right = answers == images.labels
    return float(np.average(is_right, weights=mix_weights(images))), balance.accuracy(is_right, images.labels)


def _model_file(voters: "Voters", dataset: Dataset, images: ImageSet, logits: "Tensor") -> bytes:
    """Beside the weights, it holds the most confident mistakes and any images that the method made."""
    import torch

    confidences, answers = (one.numpy() for one in logits.softmax(dim=1).max(dim=1))
    wrong = np.flatnonzero(answers != images.labels)
    worst = wrong[np.argsort(-confidences[wrong], kind="stable")[:KEPT_MISTAKES]]
    mistakes = [
        Mistake(
            file=dataset.imported.files[images.rows[place]] if dataset.imported else "",
            domain=images.domains[place],
            label=images.labels[place],
            predicted=answers[place],
            confidence=confidences[place],
        )
        for place in worst
    ]
    pictures, model = {MISTAKES: torch.from_numpy(images[worst].pixels())}, voters.model()
    if (made := voters.first.trainer.algorithm.pictures()) is not None:
        pictures[MADE] = (made.clamp(0, 1) * 255).round().byte()
    return model.as_file(model.card.but(mistakes=mistakes), pictures)
