"""A network's partner: a frozen backbone that errs on other images, so that together they do better."""

from collections.abc import Callable

import torch
from torch import Tensor, nn

from ..data.images import Dataset, ImageSet
from ..training import backbones, discriminant
from ..training.feed import FeatureFeed
from .cost import Work
from .feeding import Feeder, Source
from .network_trial import NetworkTrial


class Voter:
    """It learns from the same training images as the trial's network, under the same recipe."""

    def __init__(
        self,
        trial: NetworkTrial,
        dataset: Dataset,
        images: int,
        heartbeat: Callable[[float], None],
        timed: Callable[[Work, float], None],
    ):
        self._plan = trial.plan.of_partner(images)
        self.feeder = Feeder([trial.but(plan=self._plan)], dataset, "label", heartbeat, timed)
        feed = self.feeder.for_training(self.feeder.seed_and_split()[1])
        assert isinstance(feed, FeatureFeed)
        shares, classes = torch.from_numpy(feed.balance()), len(dataset.class_names)
        self._linear = discriminant.fitted(feed.augmented.cpu(), feed.targets.cpu(), shares, classes)

    def votes(self, source: Source, images: ImageSet) -> Tensor:
        feed = source(images)
        return self._linear(feed.inputs(torch.arange(len(images), device=feed.targets.device)).cpu())

    def network(self) -> nn.Sequential:
        """The whole partner, from images to votes."""
        assert self._plan.backbone
        return nn.Sequential(
            backbones.shared(self._plan.backbone, self._plan.side, torch.device("cpu")), self._linear
        )
