"""Weighs recipes: the domain signal that each removes against the label signal that it costs."""

from collections.abc import Callable
from typing import NamedTuple

import torch
from torch import Tensor

from ...augment.apply import apply, draw, fit
from ...augment.recipe import Recipe
from ..findings import Weighing
from .constants import LEAST_LABEL_SIGNAL
from .sample import Sample
from .signal import Signals, measure


class Estimate(NamedTuple):
    mean: float
    error: float

    def exceeds(self, least: float, bar: float) -> bool:
        """Whether it is at least `least`, and more than `bar` standard errors above nothing."""
        return self.mean >= least and self.mean > bar * self.error


class Weigher:
    def __init__(self, sample: Sample, seeds: list[int]):
        self.sample, self.seeds = sample, seeds
        self.untouched = sample.described(lambda images: images)
        self.on_weighing: Callable[[Weighing], None] = lambda _: None
        self._signals: dict[Recipe, Signals] = {}
        self._weighings: dict[Recipe, Weighing] = {}

    def by_aspect(self) -> list[Estimate]:
        """The domain signal in untouched images."""
        return [self._estimate(parts) for parts in self._measured(Recipe()).domain.unbind(1)]

    def further_removed(self, before: Recipe, after: Recipe) -> Estimate:
        whole, first, second = (self._measured(one).domain.sum(dim=1) for one in (Recipe(), before, after))
        return self._estimate((first - second) / whole.mean().clamp_min(1e-6))

    def weigh(self, recipe: Recipe) -> Weighing:
        if recipe not in self._weighings:
            removed = self.further_removed(Recipe(), recipe)
            whole, left = (self._measured(one).label for one in (Recipe(), recipe))
            lost = self._estimate((whole - left) / whole.mean().clamp_min(LEAST_LABEL_SIGNAL))
            self._weighings[recipe] = Weighing(
                recipe=recipe,
                removed=removed.mean,
                removed_error=removed.error,
                lost=lost.mean,
                lost_error=lost.error,
            )
            self.on_weighing(self._weighings[recipe])
        return self._weighings[recipe]

    def described(self, recipe: Recipe, seed: int) -> list[Tensor]:
        if not recipe.steps:
            return self.untouched
        fitted = fit(recipe, self.sample.examples) if recipe.is_fitted else {}
        generator = torch.Generator().manual_seed(seed + 1)
        return self.sample.described(lambda some: apply(some, draw(recipe, some.shape, generator, fitted)))

    def _measured(self, recipe: Recipe) -> Signals:
        """Stacks the signals of all seeds. A seed gives every recipe the same folds."""
        if recipe not in self._signals:
            by_seed = [
                measure(self.sample, self.described(recipe, seed), torch.Generator().manual_seed(seed))
                for seed in self.seeds
            ]
            self._signals[recipe] = Signals(*map(torch.stack, zip(*by_seed, strict=True)))
        return self._signals[recipe]

    def _estimate(self, parts: Tensor) -> Estimate:
        """Takes (seeds, N) values. The error covers the seeds, and which groups happened to be drawn."""
        groups, by_image = self.sample.groups, parts.mean(dim=0)
        count = int(groups.max()) + 1
        by_group = torch.zeros(count).index_add_(0, groups, by_image - by_image.mean())
        of_sample = by_group.square().sum() / len(groups) ** 2 * count / max(count - 1, 1)
        of_seeds = parts.mean(dim=1).var() / len(parts) if len(parts) > 1 else 0
        return Estimate(float(by_image.mean()), float((of_sample + of_seeds) ** 0.5))
