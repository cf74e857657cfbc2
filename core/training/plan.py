"""How one network is trained, and how several vote. Nothing here imports torch."""

import math
from dataclasses import dataclass
from typing import Literal

from ..augment.recipe import Recipe
from ..value import Value
from .pretrained import Pretrained

# Raise this when a change to kernels, networks or the loop alters results: old trials then stop being reused.
ENGINE = 4
# This batch size takes in all the images of a benchmark at once.
WHOLE_BATCH = 50_000
WARM_UP_SHARE = 0.2

Scratch = Literal["mlp", "cnn", "wide-cnn", "pooled-cnn", "lenet", "wide-mlp"]
# These put a linear layer on a backbone. That of a discriminant is found in closed form, and not by steps.
OnBackbone = Literal["frozen", "fine-tuned", "discriminant"]


class Diverged(Exception):
    """The loss is no longer a number."""


class Objective(Value):
    """The algorithm that replaces plain training, by its registered name, and how strongly it acts."""

    name: str
    weight: float
    # A penalty's weight is at most 1 until this share of the steps is done.
    switch: float = 0.2


class Plan(Value):
    network: Scratch | OnBackbone
    backbone: Pretrained | None = None
    side: int
    epochs: int = 1
    batch_size: int = 128
    learning_rate: float = 0
    validation_share: float = 0
    # "one-cycle" rises for a fifth of the steps and falls to zero; "step" is a tenth in the last fifth.
    schedule: Literal["one-cycle", "constant", "step"] = "one-cycle"
    optimiser: Literal["adamw", "nesterov"] = "adamw"
    weight_decay: float = 0.0
    # The loss gains the sum of the squared weights, times this.
    l2: float = 0.0
    objective: Objective | None = None
    # Each layer of "wide-mlp" has this many units, and the last of "pooled-cnn" this many channels.
    hidden: int = 256
    label_smoothing: float = 0.0
    # "best" keeps the weights that did best on augmented validation images.
    checkpoint: Literal["last", "best"] = "last"
    # Validation accuracy is the mean over this many last epochs.
    scored_epochs: int = 1
    min_steps: int = 0
    # Many images need fewer passes, and more would only learn their wrong labels by heart.
    max_images_seen: int | None = None
    images_per_domain: int | None = None
    test_images: int | None = None
    # A frozen backbone looks at this many augmented copies of each image, and the head draws among them.
    views: int = 1
    # A balanced plan draws each class equally often, and each domain equally often within a class.
    is_balanced: bool = False
    # If the recipe turns images freely, an answer is the mean over this many turned and mirrored views.
    scored_views: int = 1
    # The last layer is this many classifiers, one for each training domain, if it is not a single one.
    experts: int = 0

    @property
    def is_frozen(self) -> bool:
        """A frozen model learns from cached features, and any other from pixels."""
        return self.network in ("frozen", "discriminant")

    @property
    def is_fine_tuned(self) -> bool:
        return bool(self.backbone) and not self.is_frozen

    @property
    def title(self) -> str:
        if not self.backbone:
            return "small network"
        return (
            self.backbone.title if self.network == "discriminant" else f"{self.network} {self.backbone.title}"
        )

    def fed_side(self, stored_side: int) -> int:
        """A backbone enlarges images by itself, after augmentation, which is cheaper on few pixels."""
        return min(self.side, stored_side) if self.backbone else self.side

    @property
    def takes_one_core(self) -> bool:
        """A small network gains little from a second core, and stalls whenever another program takes one."""
        return not self.is_fine_tuned

    def views_under(self, recipe: Recipe) -> int:
        return self.scored_views if recipe.turns_freely else 1

    def rate_at(self, share_done: float) -> float:
        if self.schedule == "constant":
            return self.learning_rate
        if self.schedule == "step":
            return self.learning_rate * (1 if share_done < 0.8 else 0.1)
        return self.learning_rate * min(share_done / WARM_UP_SHARE, (1 - share_done) / (1 - WARM_UP_SHARE))

    def shortened(self, share: float) -> "Plan":
        return self.but(
            epochs=math.ceil(self.epochs * share),
            min_steps=math.ceil(self.min_steps * share),
            max_images_seen=self.max_images_seen and math.ceil(self.max_images_seen * share),
        )

    def epochs_for(self, images: int) -> int:
        """`epochs`, unless there are too many images for that, or too few to make `min_steps` steps."""
        affordable = max(3, self.max_images_seen // images) if self.max_images_seen else self.epochs
        steps_per_epoch = max(1, images // self.batch_size)
        return max(min(self.epochs, affordable), -(-self.min_steps // steps_per_epoch))


class Member(Value):
    """One model of an ensemble, with the recipe that it learns under and its share of the vote."""

    plan: Plan
    recipe: Recipe = Recipe()
    weight: float = 1


@dataclass(frozen=True)
class Plans:
    """The domain classifier of the paper's rule, and the model that learns from the selected recipe.

    A rule that tests recipes is also given a short `screening` of that model, and the `frozen` models that
    may vote with it, the quickest first.
    """

    selection: Plan
    training: Plan
    screening: Plan | None = None
    frozen: tuple[Plan, ...] = ()

    @property
    def members(self) -> tuple[Plan, ...]:
        return (self.training, *self.frozen)
