"""The images that a trial's network is given."""

from collections.abc import Callable, Sequence
from functools import cached_property
from pathlib import Path
from typing import Literal

import numpy as np
import torch

from ..augment.apply import Fitted
from ..data.images import Dataset, ImageSet, Indices
from ..data.splits import sample, split
from ..training.feed import Feed, ImageFeed, fitted_to
from . import cost
from .network_trial import NetworkTrial

# With fewer groups than this, setting one aside would take too much of the training images, or all.
FEW_GROUPS = 5

Predicts = Literal["domain", "label"]


class Feeder:
    """Feeds a stack of trials. Fitted steps learn from `pool`, which holds the trials' own domains alone."""

    def __init__(
        self,
        stack: Sequence[NetworkTrial],
        dataset: Dataset,
        predicts: Predicts,
        heartbeat: Callable[[float], None],
        timed: Callable[[cost.Work, float], None],
    ):
        self._trial, self._recipes = stack[0], [one.recipe for one in stack]
        self._dataset, self._predicts, self._heartbeat, self._timed = dataset, predicts, heartbeat, timed
        trial, plan = self._trial, self._trial.plan
        self._device, self._side = torch.device(trial.device), plan.fed_side(dataset.side)
        self.pool = sample(dataset.training_images(trial.domains), plan.images_per_domain, trial.seed)

    @cached_property
    def _fitted(self) -> Fitted:
        tables = (fitted_to(self.pool, recipe, self._side) for recipe in self._recipes)
        return {name: table for own in tables for name, table in own.items()}

    def seed_and_split(self) -> tuple[int, ImageSet, ImageSet]:
        """Torch's seed, the training images and the validation images. They do not depend on the recipe."""
        rng = np.random.default_rng([self._trial.seed, self._trial.repeat])
        has_few_groups = len(np.unique(self.pool.groups)) < FEW_GROUPS
        if not self._trial.plan.validation_share or (has_few_groups and not self._trial.needs_validation):
            return int(rng.integers(2**62)), self.pool, self.pool
        return int(rng.integers(2**62)), *split(self.pool, self._trial.plan.validation_share, rng)

    def for_training(self, images: ImageSet) -> Feed:
        """Feeds a part of `pool`."""
        return ImageFeed(images, self._targets(images), self._recipes, self._side, self._device, self._fitted)

    def for_scoring(self, images: ImageSet, folder: Path) -> Feed:
        """Feeds other images, which are never augmented. `folder` holds the features of their store."""
        return self.for_training(images)

    def _targets(self, images: ImageSet) -> Indices:
        return images.domains if self._predicts == "domain" else images.labels
