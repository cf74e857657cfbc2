"""CoRe (Heinze-Deml and Meinshausen 2021): pictures of one thing should get the same logits."""

import numpy as np
import torch
from torch import Tensor

from ...augment.apply import augment
from ...augment.recipe import Recipe
from ..algorithm import Algorithm, Batch, TrainingContext

# Without groups, an image is paired with a copy that this recipe has changed.
PAIRING = Recipe.parse("wobble+colour-jitter")
PAIRED_SHARE, DRAWN_PAIRS = 0.25, 2**14


class Core(Algorithm, name="core"):
    """Each batch gains pairs, since shuffling would hardly ever bring a group's images together."""

    pairs: Tensor

    def __init__(self, context: TrainingContext):
        super().__init__(context)
        self.register_buffer("pairs", torch.from_numpy(self._drawn_pairs()))
        self._generator = torch.Generator().manual_seed(context.seed)

    def _drawn_pairs(self) -> np.ndarray:
        """Pairs of places that share a group and a label. Mere copies of one picture make no group."""
        images = self.train_feed.images
        if images.are_groups_copies:
            return np.empty((0, 2), np.int64)
        order = np.lexsort((self.rng.random(len(images)), images.labels, images.groups))
        pairs = np.stack([order[:-1], order[1:]], axis=1)
        pairs = pairs[(np.diff(images.groups[order]) == 0) & (np.diff(images.labels[order]) == 0)]
        pairs = self.rng.permutation(pairs)[:DRAWN_PAIRS]
        differ = [not np.array_equal(*images[pair].pixels()) for pair in pairs[:20]]
        return pairs if any(differ) else pairs[:0]

    def loss(self, batch: Batch, share_done: float) -> Tensor:
        size = len(batch.labels)
        count = max(int(PAIRED_SHARE * size), 1)
        if len(self.pairs):
            places = torch.arange(count, device=self.pairs.device) + int(self.rng.integers(len(self.pairs)))
            more = self.train_feed.inputs(self.pairs[places % len(self.pairs)].T.flatten())
        else:
            more = augment(batch.inputs[:count], PAIRING, self._generator)
        logits = self.context.forward(torch.cat([batch.inputs, more]))[1]
        first, second = logits[size:].chunk(2) if len(self.pairs) else (logits[:count], logits[size:])
        # The variance of two values is a quarter of their squared gap.
        variance = (first - second).square().sum(dim=1).mean() / 4
        return self.losses(logits[:size], batch.labels, "mean") + self.weight * variance
