"""Adversarial mixing (Gowal et al. 2020): training on each image in the hardest of other images' styles.

The authors use StyleGAN. Our generator is a small autoencoder, whose style is the mean and the spread of its
channels. It changes colour, contrast and fine texture, and cannot move a shape.
"""

from collections.abc import Sequence
from functools import cached_property

import torch
from torch import Tensor, nn
from torch.nn.functional import mse_loss

from ..algorithm import Algorithm, Batch, Phase, TrainingContext, statistics_kept
from ..optimisers import AdamW

WIDTH, STYLES = 12, 2
GENERATOR_LENGTH, GENERATOR_RATE = 0.4, 0.01


class Generator(nn.Module):
    def __init__(self, channels: int):
        super().__init__()
        self.encoder = nn.Sequential(
            nn.Conv2d(channels, WIDTH, 3, padding=1, padding_mode="replicate"), nn.LeakyReLU(0.3)
        )
        self.decoder = nn.Conv2d(WIDTH, channels, 1)

    def parted(self, images: Tensor) -> tuple[Tensor, Tensor]:
        """Gives the content, and the style as (N, 2, WIDTH, 1, 1)."""
        code = self.encoder(images - 0.5)
        mean = code.mean(dim=(2, 3), keepdim=True)
        spread = code.var(dim=(2, 3), keepdim=True).add(1e-4).sqrt()
        return (code - mean) / spread, torch.stack([mean, spread], dim=1)

    def forward(self, content: Tensor, style: Tensor) -> Tensor:
        return self.decoder(content * style[:, 1] + style[:, 0]) + 0.5


class AdversarialMixing(Algorithm, name="adversarial-mixing"):
    """The weight is the share of each batch that is redrawn."""

    def __init__(self, context: TrainingContext):
        super().__init__(context)
        self.generator = Generator(self.train_feed.images.store.shape[1])

    @cached_property
    def _optimiser(self) -> AdamW:
        return AdamW(self.generator.parameters())

    def phases(self) -> Sequence[Phase]:
        return [Phase(self.fit_generator, GENERATOR_LENGTH), Phase(self.step)]

    def fit_generator(self, batch: Batch, share_done: float) -> Tensor:
        loss = mse_loss(self.generator(*self.generator.parted(batch.inputs)), batch.inputs)
        loss.backward()
        self._optimiser.step(GENERATOR_RATE * (1 - share_done))
        self._optimiser.clear()
        return loss.detach()

    def loss(self, batch: Batch, share_done: float) -> Tensor:
        count = max(round(self.weight * len(batch.labels)), 1)
        inputs = torch.cat([self.hardest(batch, count), batch.inputs[count:]])
        return super().loss(batch._replace(inputs=inputs), share_done)

    @torch.no_grad()
    def hardest(self, batch: Batch, count: int) -> Tensor:
        content, styles = self.generator.parted(batch.inputs)
        # A batch is shuffled, so an image's neighbours lend it random styles from any domain.
        redrawn = [self.generator(content[:count], styles.roll(one + 1, 0)[:count]) for one in range(STYLES)]
        drawn = torch.stack(redrawn).clamp_(0, 1)
        with statistics_kept(self.context.network):
            logits = self.context.forward(drawn.flatten(0, 1))[1]
        losses = self.losses(logits, batch.labels[:count].repeat(STYLES))
        worst, places = losses.view(STYLES, count).argmax(dim=0), torch.arange(count, device=drawn.device)
        lenders = batch.inputs[(places - worst - 1) % len(styles)]
        self.made = [batch.inputs[:count], lenders, drawn[worst, places]]
        return self.made[-1]
