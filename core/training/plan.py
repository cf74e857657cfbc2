"""How one network is trained. Nothing here imports torch."""

import math
from dataclasses import dataclass
from typing import Literal

from ..augment.recipe import Recipe
from ..value import Value, omitted_by_default
from .pretrained import Pretrained

# Raise this when a change to kernels, networks or the loop alters results: old trials then stop being reused.
ENGINE = 3
# This batch size takes in all the images of a benchmark at once.
WHOLE_BATCH = 50_000
WARM_UP_SHARE = 0.2
# A partner's discriminant needs about this many augmented images to estimate its covariance.
PARTNER_LOOKS, MOST_PARTNER_VIEWS = 1200, 4


class Diverged(Exception):
    """The loss is no longer a number."""


class Objective(Value):
    """The algorithm that replaces plain training, by its registered name, and how strongly it acts."""

    name: str
    weight: float
    # A penalty's weight is at most 1 until this share of the steps is done.
    switch: float = 0.2


class Partner(Value):
    backbone: Pretrained
    side: int


class Plan(Value):
    # "frozen" and "fine-tuned" put a linear head on `backbone`.
    network: Literal["mlp", "cnn", "wide-cnn", "pooled-cnn", "lenet", "wide-mlp", "frozen", "fine-tuned"]
    backbone: Pretrained | None = None
    side: int
    epochs: int
    batch_size: int
    learning_rate: float
    validation_share: float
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
    is_balanced: bool = omitted_by_default(False)
    # If the recipe turns images freely, an answer is the mean over this many turned and mirrored views.
    scored_views: int = omitted_by_default(1)
    # Fine-tuning leaves the weights of these layers of the backbone as they were pretrained.
    kept_layers: tuple[str, ...] = omitted_by_default(())
    # A learning curve is drawn from at most this many images, if that is fewer than usual.
    curve_images: int | None = omitted_by_default(None)
    # A partner is a frozen backbone under a linear discriminant, whose vote is added to the network's logits.
    partner: Partner | None = omitted_by_default(None)
    # The last layer is this many classifiers, one for each training domain, if it is not a single one.
    experts: int = omitted_by_default(0)

    def fed_side(self, stored_side: int) -> int:
        """A backbone enlarges images by itself, after augmentation, which is cheaper on few pixels."""
        return min(self.side, stored_side) if self.backbone else self.side

    @property
    def takes_one_core(self) -> bool:
        """A small network gains little from a second core, and stalls whenever another program takes one."""
        return self.network != "fine-tuned" or bool(self.backbone and self.backbone.stages)

    @property
    def pretrained(self) -> Pretrained | None:
        """The one pretrained model that this plan needs, if it needs any."""
        return self.partner.backbone if self.partner else self.backbone

    def of_partner(self, images: int) -> "Plan":
        """The plan by which the partner's features are made. Few images are each looked at several times."""
        assert self.partner
        views = min(math.ceil(PARTNER_LOOKS / images), MOST_PARTNER_VIEWS)
        return self.but(network="frozen", views=views, partner=None, **dict(self.partner))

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


@dataclass(frozen=True)
class ModelOption:
    """A model that a rule may choose. `final` trains it, and the two shorter plans try it out."""

    title: str
    final: Plan
    screening: Plan
    confirming: Plan


@dataclass(frozen=True)
class Plans:
    """The domain classifier of the paper's rule, and the final model.

    A rule that chooses its model is given `options`. It then keeps `training` for when it cannot test them.
    """

    selection: Plan
    training: Plan
    options: tuple[ModelOption, ...] = ()

    @property
    def finals(self) -> list[Plan]:
        return [option.final for option in self.options] or [self.training]
