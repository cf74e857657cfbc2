"""A final trial trains the model that a user gets, and scores it on the held-out domain."""

import math
from collections import Counter
from collections.abc import Hashable, Iterator
from typing import TYPE_CHECKING

from ..data.images import Dataset, ImageSet
from ..data.splits import sample
from ..training.plan import Diverged
from ..value import Value, omitted_by_default
from .cost import Work
from .marks import Marks
from .network_trial import Accuracy, NetworkTrial
from .trial import DomainSizes, Hooks

if TYPE_CHECKING:
    from ..training.loop import Epoch
    from .learner import Learner

CURVE_POINTS = 14
CURVE_IMAGES, FINE_TUNING_CURVE_IMAGES = 1000, 200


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
    curve: tuple[CurvePoint, ...] = ()
    # Each tally is (domain, label, prediction, images), of the validation images or the held-out domain.
    tallies: tuple[tuple[int, int, int, int], ...] = ()
    # The marks are of the held-out domain or, if there is none, of the validation images.
    marks: Marks | None = None
    diverged: bool = False
    # A fresh linear classifier names the training domain from the learnt features with this accuracy.
    domain_readout: float | None = None


class Final(NetworkTrial):
    """With no domain held out, it is scored on its validation images. The first repeat's model is kept."""

    result_type = FinalResult

    held_out: str | None = None
    # These rows of the held-out domain are copies of training images, and are not scored.
    copies: tuple[int, ...] = omitted_by_default(())

    def work(self, sizes: DomainSizes) -> Iterator[tuple[Hashable, Work]]:
        yield from super().work(sizes)
        if self.held_out is not None:
            size = sizes.test[self.held_out]
            yield from self.scoring_work(self.held_out, min(size, self.plan.test_images or size))

    def perform(self, dataset: Dataset, hooks: Hooks) -> FinalResult:
        from .learner import Learner

        test = None
        if self.held_out is not None:
            test = sample(
                dataset.test_images(self.held_out).without(self.copies), self.plan.test_images, self.seed
            )
        try:
            return self._trained(Learner(self, dataset, hooks), test, hooks)
        except Diverged:
            return FinalResult(diverged=True)

    def left_a_model(self, result: FinalResult) -> bool:
        return self.repeat == 0 and not result.diverged

    def _trained(self, learner: "Learner", test: ImageSet | None, hooks: Hooks) -> FinalResult:
        glimpsed = FINE_TUNING_CURVE_IMAGES if self.plan.network == "fine-tuned" else CURVE_IMAGES
        glimpsed = self.plan.curve_images or glimpsed
        watched, exams = [learner.validation_exam()], []
        if test:
            exam_of = learner.exams_among(test, is_test=True)
            watched.append(exam_of(sample(test, glimpsed, self.seed)))
            exams.append(exam_of(test))
        curve: list[CurvePoint] = []

        def draw_curve(epoch: "Epoch") -> None:
            # The held-out domain is scored for the chart alone, and the trainer is told nothing of it.
            if (epoch.of - epoch.number) % math.ceil(epoch.of / CURVE_POINTS) and epoch.number > 1:
                return
            if not math.isfinite(loss := float(epoch.loss)):
                raise Diverged
            plain, balanced = zip(
                *(learner.answers(one, in_haste=True).accuracies for one in watched), strict=True
            )
            figures = {"validation": plain[0], "held_out": plain[-1], "balanced": (balanced[0], balanced[-1])}
            curve.append(CurvePoint.checked(epoch=epoch.number, epochs=epoch.of, loss=loss, **figures))
            learner.so_far = FinalResult(curve=tuple(curve))

        score = learner.fit(draw_curve)
        scored = [learner.answers(exam) for exam in (watched[0], *exams)]
        if self.repeat == 0:
            hooks.keep(self.digest(), learner.model_file(scored[-1]))
        tallies = Counter(cell for answers in scored for cell in answers.cells)
        return FinalResult(
            validation=score,
            domain_readout=learner.domain_readout(max(glimpsed // len(self.domains), 5)),
            held_out=scored[-1].accuracies[0],
            curve=tuple(curve),
            marks=scored[-1].marks,
            tallies=tuple((*cell, count) for cell, count in sorted(tallies.items())),
        )
