"""A rehearsal does the whole job on labelled images that stand in for the new site, and marks the answers."""

from collections.abc import Hashable, Iterator
from typing import TYPE_CHECKING

import numpy as np
from pydantic import Field

from ..data.images import Dataset, ImageSet
from ..data.splits import mix_weights, sample
from ..models.adaptations import ADAPTATIONS, Adaptation
from ..training.plan import Diverged
from ..training.pretrained import Unavailable
from ..trials import cost
from ..trials.marks import Marks
from ..trials.network_trial import NetworkTrial
from ..trials.trial import DomainSizes, Hooks, Result, Underway
from ..value import Value
from .differences import Difference

if TYPE_CHECKING:
    from ..models.model import Model

TEMPERATURES = tuple(2 ** (step / 4) for step in range(-8, 25))
# A rehearsal is scored on this many images in all, or on fewer if a large pretrained model must look at them.
SCORED_IMAGES, BACKBONE_SCORED_IMAGES = 600, 150


class Answered(Value):
    marks: Marks
    # This is the mean confidence at each of TEMPERATURES.
    confidences: tuple[float, ...]


class Rehearsed(Result):
    """It holds no answers if training diverged, or if the pretrained model could not be had."""

    by_domain: dict[str, dict[Adaptation, Answered]] = Field(default_factory=dict)
    is_unavailable: bool = False

    @property
    def is_lasting(self) -> bool:
        return not self.is_unavailable


class Rehearsal(NetworkTrial):
    """With no other domain to be `scored_on`, it is scored on the images that it sets aside from its own."""

    result_type = Rehearsed
    needs_validation = False

    scored_on: tuple[str, ...]
    copies: tuple[int, ...]
    adapts: bool
    # The scored images are made to differ in these ways, as the site with this fingerprint does.
    disguise: tuple[Difference, ...]
    site: str

    @property
    def _scored_of_each(self) -> int:
        is_costly = self.plan.backbone and not self.plan.backbone.stages
        return max(
            (BACKBONE_SCORED_IMAGES if is_costly else SCORED_IMAGES) // max(len(self.scored_on), 1), 50
        )

    def work(self, sizes: DomainSizes) -> Iterator[tuple[Hashable, cost.Work]]:
        yield from super().work(sizes)
        images = sum(sizes.sampled(self.scored_on or self.domains, self._scored_of_each))
        yield (self, "answering"), cost.of_answering(self.plan, images)

    def perform(self, dataset: Dataset, hooks: Hooks) -> Rehearsed:
        from ..trials.learner import Learner

        try:
            learner = Learner(self, dataset, hooks)
            # The partner comes first, so that no training is wasted if it cannot be had.
            learner.validation_exam()
            learner.fit()
        except Diverged:
            return Rehearsed()
        except Unavailable:
            return Rehearsed(is_unavailable=True)
        stand_ins = {name: dataset.training_images([name]).without(self.copies) for name in self.scored_on}
        if not self.scored_on and learner.validation_images is not learner.training_images:
            stand_ins = {self.domains[0]: learner.validation_images}
        model, known = learner.model(), np.unique(learner.training_images.labels)
        by_domain = {}
        for name, images in stand_ins.items() if len(known) > 1 else ():
            if scored := sample(images[np.isin(images.labels, known)], self._scored_of_each, self.seed):
                by_domain[name] = self._answers(model, scored, dataset, hooks)
        return Rehearsed(by_domain=by_domain)

    def _answers(
        self, model: "Model", images: ImageSet, dataset: Dataset, hooks: Hooks
    ) -> dict[Adaptation, Answered]:
        from ..models.adapter import Adapter
        from .disguise import disguised

        pixels = disguised(images.pixels(), self.disguise, dataset.new_site, self.seed)
        adapter, found = Adapter(model, pixels, lambda _: hooks.watch((self,), Underway(1))), {}
        for wanted in ADAPTATIONS if self.adapts else ADAPTATIONS[:1]:
            logits = adapter.at(adapter.safe(wanted)[0]).logits
            found[wanted] = Answered(
                marks=Marks.of(images, logits.argmax(dim=1).numpy()),
                confidences=tuple(
                    float(np.average((logits / one).softmax(dim=1).amax(dim=1), weights=mix_weights(images)))
                    for one in TEMPERATURES
                ),
            )
        return found

    @property
    def takes_one_core(self) -> bool:
        return True
