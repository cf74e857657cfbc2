"""The kinds of model that learn from a frozen backbone's cached features."""

from collections.abc import Callable
from functools import cached_property
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn

from ..data.catalogue import feature_folder
from ..data.images import ImageSet
from ..training import backbones, discriminant
from ..training.backbone import head
from ..training.devices import seeded
from ..training.features import Extractor
from ..training.feed import FeatureFeed, Feed
from ..training.loop import Epoch
from . import cost
from .feeding import Feeder
from .learner import Learner


class FeatureFeeder(Feeder):
    def for_training(self, images: ImageSet) -> Feed:
        augmented, untouched = self._of_pool
        places = torch.from_numpy(np.searchsorted(self.pool.rows, images.rows)).to(self._device)
        return FeatureFeed(augmented[:, places], untouched[0, places], self._targets(images), images)

    def for_scoring(self, images: ImageSet, folder: Path) -> Feed:
        (untouched,) = self._extractor(folder).extract([(images, self._trial.recipe.in_use)])
        return FeatureFeed(untouched, untouched[0], self._targets(images), images)

    @cached_property
    def _of_pool(self) -> list[Tensor]:
        wanted = [(self.pool, self._trial.recipe), (self.pool, self._trial.recipe.in_use)]
        return self._extractor(feature_folder(self._dataset, for_test=False)).extract(wanted)

    def _extractor(self, folder: Path) -> Extractor:
        def record(images: int, seconds: float) -> None:
            self._timed(cost.of_features(self._trial.plan, images), seconds)

        return Extractor(self._trial.plan, self._trial.seed, self._device, folder, self._heartbeat, record)


class Frozen(Learner):
    """Its network is only a head, which is trained by steps."""

    feeder_type = FeatureFeeder

    def _network(self) -> nn.Sequential:
        width = self.validation.inputs(self.validation.targets[:0]).shape[1]
        with seeded(self._seed, torch.device(self.trial.device)):
            return head(width, self._outputs, self.plan.experts)

    def encoder(self) -> nn.Sequential:
        assert self.plan.backbone
        backbone = backbones.shared(self.plan.backbone, self.plan.side, torch.device("cpu"))
        return nn.Sequential(backbone, super().encoder())

    def _report_training(self, share_done: float) -> None:
        """Nearly all of the trial's time has gone into its features by now."""
        self._report(1)


class Discriminant(Frozen):
    """It is fitted in closed form as soon as it has its features."""

    def _network(self) -> nn.Sequential:
        feed = self.feeder.for_training(self.training_images)
        rows, shares = torch.arange(len(feed.targets), device=feed.targets.device), feed.balance()
        features, labels = feed.inputs(rows, [torch.Generator()]).cpu(), feed.targets.cpu()
        return nn.Sequential(discriminant.fitted(features, labels, torch.from_numpy(shares), self._outputs))

    def fit(self, on_epoch: Callable[[Epoch], None] = lambda _: None) -> float:
        return self.trainer.accuracies(self.validation)[0]
