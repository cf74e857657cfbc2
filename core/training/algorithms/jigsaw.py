"""JiGen (Carlucci et al. 2019): a second head names the order in which an image's tiles were shuffled."""

from functools import cache

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy, pad

from ..algorithm import Batch, TrainingContext, WithOwnWeights

GRID, ORDERS = 3, 30
SHUFFLED_SHARE = 0.4


@cache
def tile_orders() -> np.ndarray:
    """The first order leaves the tiles in place, and each later one is as unlike the others as can be."""
    candidates = np.random.default_rng(0).permuted(np.tile(np.arange(GRID**2), (5000, 1)), axis=1)
    chosen = np.arange(GRID**2)[None]
    while len(chosen) <= ORDERS:
        distances = (candidates[:, None] != chosen).sum(axis=2).min(axis=1)
        chosen = np.vstack([chosen, candidates[distances.argmax()]])
    return chosen


def shuffled(images: Tensor, orders: Tensor) -> Tensor:
    """Moves each image's tiles. Pixels that fill no whole tile are replaced by copies of the edge."""
    count, channels, side, _ = images.shape
    tile, spare = divmod(side, GRID)
    tiles = images[:, :, : side - spare, : side - spare].reshape(count, channels, GRID, tile, GRID, tile)
    tiles = tiles.permute(0, 2, 4, 1, 3, 5).flatten(1, 2)
    tiles = tiles[torch.arange(count, device=images.device)[:, None], orders].unflatten(1, (GRID, GRID))
    whole = tiles.permute(0, 3, 1, 4, 2, 5).reshape(count, channels, side - spare, side - spare)
    return pad(whole, (0, spare, 0, spare), mode="replicate")


class Jigsaw(WithOwnWeights, name="jigsaw"):
    orders: Tensor

    def __init__(self, context: TrainingContext):
        super().__init__(context)
        self.head = nn.Linear(context.sizes.features, ORDERS + 1)
        self.register_buffer("orders", torch.from_numpy(tile_orders()))

    def loss(self, batch: Batch, share_done: float) -> Tensor:
        count = int(SHUFFLED_SHARE * len(batch.labels))
        # A batch is shuffled, so consecutive orders from a random start go to random images.
        places = torch.arange(len(batch.labels), device=batch.labels.device)
        answers = torch.where(places < count, (places + int(self.rng.integers(ORDERS))) % ORDERS + 1, 0)
        puzzles = shuffled(batch.inputs[:count], self.orders[answers[:count]])
        features, logits = self.context.forward(torch.cat([puzzles, batch.inputs[count:]]))
        solving = cross_entropy(self.head(features.float()), answers)
        return self.losses(logits[count:], batch.labels[count:], "mean") + self.weight * solving
