"""How one network is trained. Nothing here imports torch."""

from typing import Literal

from ..value import Value


class Plan(Value):
    network: Literal["mlp", "cnn", "wide-cnn", "lenet"]
    side: int
    epochs: int
    batch_size: int
    learning_rate: float
    validation_share: float
    # "one-cycle" rises for a fifth of the steps and falls to zero.
    schedule: Literal["one-cycle", "constant"] = "one-cycle"
    weight_decay: float = 0.0
    label_smoothing: float = 0.0
    # "best" keeps the weights that did best on augmented validation images.
    checkpoint: Literal["last", "best"] = "last"
    # Validation accuracy is the mean over this many last epochs.
    scored_epochs: int = 1
    min_steps: int = 0
    images_per_domain: int | None = None

    def epochs_for(self, images: int) -> int:
        """More than `epochs` where few images would make fewer than `min_steps` steps."""
        steps_per_epoch = max(1, images // self.batch_size)
        return max(self.epochs, -(-self.min_steps // steps_per_epoch))
