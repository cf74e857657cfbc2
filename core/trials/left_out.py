"""A left-out trial trains one model on some domains, and is scored on each of the others apart."""

from collections.abc import Hashable, Iterator

from pydantic import Field

from ..data.catalogue import feature_folder
from ..data.images import Dataset
from ..data.splits import sample
from ..training.plan import Diverged
from ..training.pretrained import Unavailable
from .cost import Work
from .marks import Marks
from .network_trial import NetworkTrial
from .trial import DomainSizes, Hooks, Result


class Scored(Result):
    """It holds no marks if training diverged, or if the pretrained model could not be had."""

    by_domain: dict[str, Marks] = Field(default_factory=dict)
    is_unavailable: bool = False

    @property
    def is_lasting(self) -> bool:
        return not self.is_unavailable


class LeftOut(NetworkTrial):
    """No domain's marks depend on another scored domain, so runs that hold out different ones share it.

    Copies of training images are not scored, and nor are classes that the training domains lack. With no
    domain to be `scored_on`, its own validation images stand in.
    """

    result_type = Scored
    needs_validation = False

    scored_on: tuple[str, ...]
    copies: tuple[int, ...]

    def work(self, sizes: DomainSizes) -> Iterator[tuple[Hashable, Work]]:
        yield from super().work(sizes)
        counts = sizes.sampled(self.scored_on, self.plan.images_per_domain)
        for domain, count in zip(self.scored_on, counts, strict=True):
            yield from self.scoring_work(domain, count)

    def perform(self, dataset: Dataset, hooks: Hooks) -> Scored:
        from .kinds import learner_for

        try:
            learner = learner_for(self, dataset, hooks)
            learner.fit()
        except Diverged:
            return Scored()
        except Unavailable:
            return Scored(is_unavailable=True)
        marks, folder = (
            {self.domains[0]: None if self.scored_on else learner.stand_in()},
            feature_folder(dataset, False),
        )
        for domain in self.scored_on:
            # The sample is the one that training on this domain takes, so cached features serve both.
            images = sample(dataset.training_images([domain]), self.plan.images_per_domain, self.seed)
            marks[domain] = learner.marks(images.without(self.copies), folder)
        return Scored(by_domain={domain: own for domain, own in marks.items() if own})

    @property
    def takes_one_core(self) -> bool:
        """There are always enough of these trials to keep every core busy."""
        return True
