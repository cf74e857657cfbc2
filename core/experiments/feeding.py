"""What a trial's network is given: images, or a frozen backbone's features of them."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import torch

from ..augment.recipe import Recipe
from ..data.catalogue import feature_folder
from ..data.images import Dataset, ImageSet, Indices
from ..data.splits import sample, split
from ..training.features import Extractor
from ..training.feed import FeatureFeed, Feed, ImageFeed
from . import cost
from .stacks import Stack
from .trial import Trial

Timer = Callable[[cost.Work, float], None]


@dataclass(frozen=True)
class Feeder:
    """`training` feeds any part of `pool`, and `testing` any part of `test`."""

    pool: ImageSet
    test: ImageSet | None
    training: Callable[[ImageSet], Feed]
    testing: Callable[[ImageSet], Feed]
    feature_width: int | None = None


def seed_and_split(trial: Trial, pool: ImageSet) -> tuple[int, ImageSet, ImageSet]:
    """Torch's seed, the training images and the validation images. They do not depend on the recipe."""
    rng = np.random.default_rng([trial.seed, trial.repeat])
    return int(rng.integers(2**62)), *split(pool, trial.plan.validation_share, rng)


def feeder(stack: Stack, dataset: Dataset, heartbeat: Callable[[float], None], timed: Timer) -> Feeder:
    trial, recipes = stack[0], [one.recipe for one in stack]
    plan, device = trial.plan, torch.device(trial.device)
    pool = sample(dataset.training_images(trial.domains), plan.images_per_domain, trial.seed)
    test = (
        None
        if trial.held_out is None
        else sample(dataset.test_images(trial.held_out), plan.test_images, trial.seed)
    )

    def targets(images: ImageSet) -> Indices:
        return images.domains if trial.predicts == "domain" else images.labels

    def of_images(images: ImageSet) -> Feed:
        return ImageFeed(images, targets(images), recipes, plan.fed_side(dataset.side), device)

    if plan.network != "frozen":
        return Feeder(pool, test, of_images, of_images)

    def from_cache(
        whole: ImageSet, augmented: torch.Tensor, untouched: torch.Tensor
    ) -> Callable[[ImageSet], Feed]:
        def feed(part: ImageSet) -> Feed:
            places = torch.from_numpy(np.searchsorted(whole.rows, part.rows)).to(device)
            return FeatureFeed(augmented[:, places], untouched[0, places], targets(part), part.domains)

        return feed

    def extractor(is_test: bool) -> Extractor:
        def record(images: int, seconds: float) -> None:
            timed(cost.of_features(plan, images), seconds)

        return Extractor(plan, trial.seed, device, feature_folder(dataset, is_test), heartbeat, record)

    augmented, untouched = extractor(False).extract([(pool, trial.recipe), (pool, Recipe())])
    training = testing = from_cache(pool, augmented, untouched)
    if test is not None:
        (unseen,) = extractor(True).extract([(test, Recipe())])
        testing = from_cache(test, unseen, unseen)
    return Feeder(pool, test, training, testing, untouched.shape[2])
