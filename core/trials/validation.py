"""A validation trial trains on some domains, and is scored on each of the others apart."""

from collections.abc import Hashable, Iterator

import numpy as np
from pydantic import Field

from ..data.images import Dataset
from ..data.splits import sample
from ..training.plan import Diverged
from ..training.pretrained import Unavailable
from .cost import Work
from .marks import Marks
from .network_trial import NetworkTrial
from .trial import DomainSizes, Hooks, Result


class Validated(Result):
    """It holds no marks if training diverged, or if the pretrained model could not be had."""

    by_domain: dict[str, Marks] = Field(default_factory=dict)
    is_unavailable: bool = False

    @property
    def is_lasting(self) -> bool:
        return not self.is_unavailable


class Validation(NetworkTrial):
    """No domain's marks depend on another scored domain, so runs that hold out different ones share the
    trial.

    Copies of training images are not scored, and nor are classes that the training domains lack.
    """

    result_type = Validated
    needs_validation = False

    scored_on: tuple[str, ...]
    copies: tuple[int, ...]

    def work(self, sizes: DomainSizes) -> Iterator[tuple[Hashable, Work]]:
        yield from super().work(sizes)
        counts = sizes.sampled(self.scored_on, self.plan.images_per_domain)
        for domain, count in zip(self.scored_on, counts, strict=True):
            yield from self.scoring_work(domain, count)

    def perform(self, dataset: Dataset, hooks: Hooks) -> Validated:
        from .learner import Learner

        try:
            learner = Learner(self, dataset, hooks)
            # The partner comes first, so that no training is wasted if it cannot be had.
            learner.validation_exam()
            learner.fit()
        except Diverged:
            return Validated()
        except Unavailable:
            return Validated(is_unavailable=True)
        known, by_domain = np.unique(learner.training_images.labels), {}
        for domain in self.scored_on if len(known) > 1 else ():
            # The sample is the one that training on this domain takes, so cached features serve both.
            images = sample(dataset.training_images([domain]), self.plan.images_per_domain, self.seed)
            if scored := images[np.isin(images.labels, known)].without(self.copies):
                by_domain[domain] = learner.answers(learner.exams_among(images, is_test=False)(scored)).marks
        return Validated(by_domain=by_domain)

    @property
    def takes_one_core(self) -> bool:
        """There are always enough of these trials to keep every core busy."""
        return True
