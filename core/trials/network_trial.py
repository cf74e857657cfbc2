"""What the kinds of trial that train one network have in common."""

from collections.abc import Hashable, Iterator
from typing import ClassVar

from ..augment.recipe import Recipe
from ..training.plan import Plan
from ..training.pretrained import Pretrained
from . import cost
from .trial import DomainSizes, Result, Trial


class Accuracy(Result):
    """The accuracy on unaugmented images that were set aside from the trial's own domains."""

    validation: float = 0


class NetworkTrial(Trial):
    # A trial whose result is a score on other domains can do without validation images.
    needs_validation: ClassVar[bool] = True

    recipe: Recipe
    plan: Plan
    # Repeats of one trial differ in their first weights, their batches and their validation images.
    repeat: int

    def work(self, sizes: DomainSizes) -> Iterator[tuple[Hashable, cost.Work]]:
        plan, counts = self.plan, sizes.sampled(self.domains, self.plan.images_per_domain)
        yield self, cost.of_training(plan, sum(counts))
        plan = plan.of_partner(sum(counts)) if plan.partner else plan
        if plan.network == "frozen":
            for recipe in {self.recipe, Recipe()}:
                views, fitted_to = plan.views if recipe.steps else 1, self.domains if recipe.is_fitted else ()
                for domain, count in zip(self.domains, counts, strict=True):
                    yield (plan.side, recipe, fitted_to, domain, count), cost.of_features(plan, count * views)

    def scoring_work(self, domain: str, images: int) -> Iterator[tuple[Hashable, cost.Work]]:
        """Scoring takes a time worth counting only with a backbone."""
        if self.plan.backbone:
            is_cached = self.plan.network == "frozen"
            key = (self.plan.side, Recipe(), (), domain, images) if is_cached else (self, domain)
            yield key, cost.of_features(self.plan, images)

    @property
    def cache_key(self) -> Hashable:
        return self.recipe if self.plan.network == "frozen" else None

    @property
    def backbone(self) -> Pretrained | None:
        return self.plan.pretrained

    @property
    def takes_one_core(self) -> bool:
        return self.plan.takes_one_core
