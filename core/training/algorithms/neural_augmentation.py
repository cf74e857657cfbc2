"""Neural augmentation (Perez and Wang 2017): a small network merges two images of a class into a third."""

import torch
from torch import Tensor, nn
from torch.nn.functional import mse_loss

from ..algorithm import Batch, TrainingContext, WithOwnWeights

WIDTH, MERGED_SHARE = 8, 0.5


class NeuralAugmentation(WithOwnWeights, name="neural-augmentation"):
    """The merging network learns through the classifier, and has no part in its use.

    The weight is that of a loss which keeps a merged image near its first source.
    """

    def __init__(self, context: TrainingContext):
        super().__init__(context)
        channels = self.train_feed.images.store.shape[1]
        self.merger = nn.Sequential(
            nn.Conv2d(2 * channels, WIDTH, 3, padding=1, padding_mode="replicate"),
            nn.ReLU(),
            nn.Conv2d(WIDTH, WIDTH, 3, padding=1),
            nn.ReLU(),
            nn.Conv2d(WIDTH, channels, 1),
        )

    def loss(self, batch: Batch, share_done: float) -> Tensor:
        count = max(int(MERGED_SHARE * len(batch.labels)), 1)
        first, second = batch.inputs[:count], batch.inputs[partners(batch.labels)[:count]]
        # Starting from the mean of the two makes even the first merged images look like their class.
        merged = ((first + second) / 2 + self.merger(torch.cat([first, second], dim=1))).clamp(0, 1)
        self.made = [first, second, merged.detach()]
        logits = self.context.forward(torch.cat([batch.inputs, merged]))[1]
        risk = self.losses(logits, torch.cat([batch.labels, batch.labels[:count]]), "mean")
        return risk + self.weight * mse_loss(merged, first)


def partners(labels: Tensor) -> Tensor:
    """For each image, the place of the next in the batch that has its class, or else its own."""
    places = torch.arange(len(labels), device=labels.device)
    ahead = (places - places[:, None] - 1) % len(labels)
    return torch.where(labels[:, None] == labels, ahead, len(labels)).argmin(dim=1)
