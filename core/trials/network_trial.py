"""What the kinds of trial that train a network, or an ensemble around one, have in common."""

from collections.abc import Hashable, Iterator
from typing import ClassVar

from ..augment.recipe import Recipe
from ..training.plan import Member, Plan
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

    @property
    def members(self) -> tuple[Member, ...]:
        return (Member(plan=self.plan, recipe=self.recipe),)

    def work(self, sizes: DomainSizes) -> Iterator[tuple[Hashable, cost.Work]]:
        for member in self.members:
            plan, counts = member.plan, sizes.sampled(self.domains, member.plan.images_per_domain)
            yield (self, plan), cost.of_training(plan, sum(counts))
            for recipe in {member.recipe, Recipe()} if plan.is_frozen else ():
                views, fitted_to = plan.views if recipe.steps else 1, self.domains if recipe.is_fitted else ()
                for domain, count in zip(self.domains, counts, strict=True):
                    key = (plan.backbone, plan.side, recipe, fitted_to, domain, count)
                    yield key, cost.of_features(plan, count * views)

    def scoring_work(self, domain: str, images: int) -> Iterator[tuple[Hashable, cost.Work]]:
        """Scoring takes a time worth counting only with a backbone."""
        for plan in (member.plan for member in self.members if member.plan.backbone):
            key = (
                (plan.backbone, plan.side, Recipe(), (), domain, images) if plan.is_frozen else (self, domain)
            )
            yield key, cost.of_features(plan, images)

    @property
    def cache_key(self) -> Hashable:
        return self.recipe if self.plan.is_frozen else None

    @property
    def backbones(self) -> tuple[Pretrained, ...]:
        return tuple(one.plan.backbone for one in self.members if one.plan.backbone)

    @property
    def takes_one_core(self) -> bool:
        return self.plan.takes_one_core


class EnsembleTrial(NetworkTrial):
    """Its own network has `weight` in a vote with the `others`."""

    weight: float = 1
    others: tuple[Member, ...] = ()
    # The best member had this accuracy at domains that were left out, if it was tested on any.
    expected: float | None = None

    @property
    def members(self) -> tuple[Member, ...]:
        return (Member(plan=self.plan, recipe=self.recipe, weight=self.weight), *self.others)
