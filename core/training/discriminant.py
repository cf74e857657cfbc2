"""A linear discriminant in closed form, which on a few hundred images beats a head that is trained by
steps."""

import torch
from torch import Tensor, nn

from .. import ridge

# The covariance of the standardised features is shrunk by this much, as there are few images for its size.
SHRINKAGE = 0.3
# A discriminant is far surer of itself than a network trained with label smoothing. Dividing its logits by
# this gives the two about an equal say.
TEMPERATURE = 4
# A class with no training image gets this logit, so that it is never the answer.
NEVER = -1e4


def fitted(features: Tensor, labels: Tensor, shares: Tensor, classes: int) -> nn.Linear:
    """`features` is (views, N, F), and `shares` is each image's weight. All classes are equally likely."""
    views = len(features)
    features, labels, shares = (
        features.flatten(0, 1).double(),
        labels.repeat(views),
        shares.repeat(views) / views,
    )
    spread = features.std(dim=0)
    spread += 0.05 * spread.mean() + 1e-6
    features = features / spread
    totals = torch.zeros(classes, dtype=torch.double).index_add_(0, labels, shares)
    sums = torch.zeros(classes, len(spread), dtype=torch.double).index_add_(
        0, labels, features * shares[:, None]
    )
    means = sums / totals.clamp_min(1e-12)[:, None]
    residuals = features - means[labels]
    slopes = ridge.slopes(residuals.T @ (residuals * shares[:, None]), means.T, SHRINKAGE).T
    offsets = torch.where(totals > 0, -(means * slopes).sum(dim=1) / 2 / TEMPERATURE, NEVER)
    # On "meta", it draws no weights from the global generator, which another thread may hold.
    linear = nn.Linear(len(spread), classes, device="meta")
    linear.load_state_dict(
        {"weight": (slopes / spread / TEMPERATURE).float(), "bias": offsets.float()}, assign=True
    )
    return linear.requires_grad_(False)
