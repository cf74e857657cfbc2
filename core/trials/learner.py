"""Trains one trial's network from pixels, and questions it afterwards. Other kinds of model extend this."""

import copy
import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import ClassVar

import numpy as np
import torch
from torch import Tensor, nn

from ..augment.apply import augment
from ..augment.recipe import Recipe
from ..data.images import Dataset, ImageSet
from ..data.splits import sample
from ..models.ensemble import without_head
from ..training import networks
from ..training.devices import seeded
from ..training.discriminant import linear_layer
from ..training.feed import Feed
from ..training.loop import Epoch, Trainer
from ..training.readout import domain_readout
from . import cost
from .feeding import Feeder, Predicts
from .marks import Marks
from .network_trial import NetworkTrial
from .trial import Hooks, Result, Underway

# The usual size of a network's logits is read from about this many of its training images.
SCALING_IMAGES = 200
# Sites mostly differ in colour and sharpness, so up to this many images are changed in those to imitate one.
STAND_IN_IMAGES, ANOTHER_LOOK = 150, Recipe.parse("stain+colour-jitter+blur@0.5")


class Learner:
    """Whatever is put in `so_far` is passed on to those who watch the trial.

    It learns nothing from the `spared` groups, on which another member of its ensemble is validated.
    """

    feeder_type: ClassVar[type[Feeder]] = Feeder

    def __init__(
        self,
        trial: NetworkTrial,
        dataset: Dataset,
        hooks: Hooks,
        predicts: Predicts = "label",
        spared: Sequence[int] = (),
    ):
        self.trial, self.plan, self.dataset, self.hooks = trial, trial.plan, dataset, hooks
        self.so_far: Result | None = None
        self._report(0)
        self.feeder = self.feeder_type((trial,), dataset, predicts, self._report, hooks.timed)
        self._seed, training_images, self.validation_images = self.feeder.seed_and_split()
        self.training_images = training_images[~np.isin(training_images.groups, spared)]
        self.validation = self.feeder.for_training(self.validation_images)
        self._outputs = len(dataset.domain_names if predicts == "domain" else dataset.class_names)
        self.is_known = torch.from_numpy(np.isin(np.arange(self._outputs), self.training_images.labels))
        self.network = self._network()
        self.trainer = Trainer(self.network, self.plan, torch.device(trial.device), self._report_training)

    def _network(self) -> nn.Sequential:
        with seeded(self._seed, torch.device(self.trial.device)):
            return networks.build(self.plan, self.dataset.channels, self._outputs)

    def fit(self, on_epoch: Callable[[Epoch], None] = lambda _: None) -> float:
        """Gives the accuracy on the validation images, or raises Diverged."""
        train, began = self.feeder.for_training(self.training_images), time.monotonic()
        (score,) = self.trainer.fit(train, self.validation, self._seed, on_epoch)
        self.hooks.timed(cost.of_training(self.plan, len(self.feeder.pool)), time.monotonic() - began)
        return score

    def answers(self, feed: Feed, *, in_haste: bool = False) -> np.ndarray:
        """In haste, each image is looked at once, even if the model would average several views of it."""
        views = 1 if in_haste else self.plan.views_under(self.trial.recipe)
        logits = self.trainer.over_views(self.network, feed, views)
        return logits.masked_fill(~self.is_known, -torch.inf).argmax(dim=1).numpy()

    def marks(self, images: ImageSet, folder: Path) -> Marks | None:
        """Images of classes that it never saw are not scored. `folder` holds their store's features."""
        scored = images[self.is_known.numpy()[images.labels]]
        if not scored or self.is_known.sum() < 2:
            return None
        return Marks.of(scored, self.answers(self.feeder.for_scoring(scored, folder)))

    def stand_in(self) -> Marks | None:
        """Its marks on validation images that are given another look, to stand in for another domain."""
        if not (images := self.validation_images.without(self.training_images.rows.tolist())):
            return None
        images = sample(images, -(-STAND_IN_IMAGES // len(self.trial.domains)), self.trial.seed)
        generator = torch.Generator().manual_seed(self.trial.seed)
        changed = augment(torch.from_numpy(images.pixels()) / 255, ANOTHER_LOOK, generator)
        images = replace(images, store=(changed * 255).round().byte().numpy(), rows=np.arange(len(images)))
        with TemporaryDirectory() as folder:
            return self.marks(images, Path(folder))

    def features(self, feed: Feed) -> Tensor:
        """What the last linear layer is given."""
        views = self.plan.views_under(self.trial.recipe)
        return self.trainer.over_views(without_head(self.network)[0], feed, views)

    def vote(self) -> nn.Linear:
        """The last linear layer, centred and scaled so that unlike members' logits can be added."""
        same = linear_layer(torch.eye(self._outputs), torch.zeros(self._outputs))
        last, known = without_head(self.network)[1] or same, self.is_known[:, None]
        both = torch.cat([last.weight, last.bias[:, None]], dim=1).detach().cpu()
        both = (both - both[self.is_known].mean(dim=0)) * known
        some = sample(self.training_images, -(-SCALING_IMAGES // len(self.trial.domains)), self.trial.seed)
        logits = self.features(self.feeder.for_training(some)) @ both[:, :-1].T + both[:, -1]
        both /= logits[:, self.is_known].square().mean().sqrt() + 1e-9
        return linear_layer(both[:, :-1], both[:, -1])

    def encoder(self) -> nn.Sequential:
        """A copy of what has been trained, from pixels to features, on the CPU."""
        return without_head(copy.deepcopy(self.network).cpu())[0]

    def domain_readout(self, images_per_domain: int) -> float | None:
        read_from = self.feeder.for_training(sample(self.training_images, images_per_domain, self.trial.seed))
        return domain_readout(self.trainer, read_from, self.validation)

    def _report(self, share_done: float) -> None:
        self.hooks.watch((self.trial,), Underway(share_done, self.so_far))

    def _report_training(self, share_done: float) -> None:
        self._report(share_done)
