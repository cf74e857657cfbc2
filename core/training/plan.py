"""How one network is trained. Nothing here imports torch."""

import math
from typing import Literal

from ..value import Value
from .pretrained import Pretrained

# Raise this when a change to kernels, networks or the loop alters results: old trials then stop being reused.
ENGINE = 2
# A batch size that takes in all the images of a benchmark.
WHOLE_BATCH = 50_000


class Objective(Value):
    """A method's loss, in place of the plain risk."""

    name: Literal["mixup", "irm", "rex", "dann", "cdann"]
    weight: float  # of the penalty or the adversary; for mixup, the Beta distribution's parameter
    # The share of the steps before which a penalty's weight is at most 1.
    switch: float = 0.2


class Plan(Value):
    # The last two put a linear head on `backbone`.
    network: Literal["mlp", "cnn", "wide-cnn", "lenet", "wide-mlp", "frozen", "fine-tuned"]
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
    # Times the sum of the squared weights, inside the loss.
    l2: float = 0.0
    objective: Objective | None = None
    # Units in each layer of "wide-mlp".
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
    # How many augmented copies of each image a frozen backbone looks at. The head meets them in turn.
    views: int = 1

    def fed_side(self, stored_side: int) -> int:
        """A backbone enlarges images by itself, after augmentation, which is cheaper on few pixels."""
        return min(self.side, stored_side) if self.backbone else self.side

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
