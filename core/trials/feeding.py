"""What a trial's network is given: images, or a frozen backbone's features of them."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Literal

import numpy as np
import torch

from ..data.catalogue import feature_folder
from ..data.images import Dataset, ImageSet, Indices
from ..data.splits import sample, split
from ..training.features import Extractor
from ..training.feed import FeatureFeed, Feed, ImageFeed, fitted_to
from . import cost
from .network_trial import NetworkTrial

# With fewer groups than this, setting one aside would take too much of the training images, or all.
FEW_GROUPS = 5

Predicts = Literal["domain", "label"]
# A source makes a feed of any part of the images for which it was set up.
Source = Callable[[ImageSet], Feed]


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
        self._predicts, self._heartbeat, self._timed = predicts, heartbeat, timed
        trial, plan = self._trial, self._trial.plan
        self._device, self._side = torch.device(trial.device), plan.fed_side(dataset.side)
        self.pool = sample(dataset.training_images(trial.domains), plan.images_per_domain, trial.seed)
        self.feature_width: int | None = None
        self.for_training: Source = self._of_images
        if plan.is_frozen:
            wanted = [(self.pool, trial.recipe), (self.pool, trial.recipe.in_use)]
            augmented, untouched = self._extractor(feature_folder(dataset, for_test=False)).extract(wanted)
            self.for_training = self._of_features(self.pool, augmented, untouched)
            self.feature_width = untouched.shape[2]
        else:
            self._fitted = {
                name: table
                for recipe in self._recipes
                for name, table in fitted_to(self.pool, recipe, self._side).items()
            }

    def seed_and_split(self) -> tuple[int, ImageSet, ImageSet]:
        """Torch's seed, the training images and the validation images. They do not depend on the recipe."""
        rng = np.random.default_rng([self._trial.seed, self._trial.repeat])
        has_few_groups = len(np.unique(self.pool.groups)) < FEW_GROUPS
        if not self._trial.plan.validation_share or (has_few_groups and not self._trial.needs_validation):
            return int(rng.integers(2**62)), self.pool, self.pool
        return int(rng.integers(2**62)), *split(self.pool, self._trial.plan.validation_share, rng)

    def for_scoring(self, images: ImageSet, folder: Path) -> Feed:
        """Feeds other images, which are never augmented. `folder` holds the features of their store."""
        if self.feature_width is None:
            return self._of_images(images)
        (untouched,) = self._extractor(folder).extract([(images, self._trial.recipe.in_use)])
        return FeatureFeed(untouched, untouched[0], self._targets(images), images)

    def _targets(self, images: ImageSet) -> Indices:
        return images.domains if self._predicts == "domain" else images.labels

    def _of_images(self, images: ImageSet) -> Feed:
        return ImageFeed(images, self._targets(images), self._recipes, self._side, self._device, self._fitted)

    def _of_features(self, whole: ImageSet, augmented: torch.Tensor, untouched: torch.Tensor) -> Source:
        def feed(part: ImageSet) -> Feed:
            places = torch.from_numpy(np.searchsorted(whole.rows, part.rows)).to(self._device)
            return FeatureFeed(augmented[:, places], untouched[0, places], self._targets(part), part)

        return feed

    def _extractor(self, folder: Path) -> Extractor:
        def record(images: int, seconds: float) -> None:
            self._timed(cost.of_features(self._trial.plan, images), seconds)

        return Extractor(self._trial.plan, self._trial.seed, self._device, folder, self._heartbeat, record)
