"""A linear discriminant in closed form. On a few hundred images it beats a head that is trained by steps."""

import torch
from torch import Tensor, nn

from .. import ridge

# There are few images for the size of the covariance, so this many mean variances are added to its diagonal.
SHRINKAGE = 1.5


def linear_layer(weight: Tensor, bias: Tensor) -> nn.Linear:
    # On "meta", it draws no weights from the global generator, which another thread may hold.
    linear = nn.Linear(weight.shape[1], len(weight), device="meta")
    linear.load_state_dict({"weight": weight.float().contiguous(), "bias": bias.float()}, assign=True)
    return linear.requires_grad_(False)


def spreads(features: Tensor) -> Tensor:
    """Each feature's spread has a floor, so that one which is nearly constant is not blown up."""
    own = features.std(dim=0, correction=0)
    return own + 0.05 * own.mean() + 1e-6


def fitted(features: Tensor, labels: Tensor, shares: Tensor, classes: int) -> nn.Linear:
    """`shares` is each image's weight. All classes are equally likely."""
    centre, spread = features.double().mean(dim=0), spreads(features.double())
    features = (features - centre) / spread
    members = (labels == torch.arange(classes)[:, None]) * shares
    means = members @ features / members.sum(dim=1, keepdim=True).clamp_min(1e-12)
    residuals = features - means[labels]
    covariance = residuals.T @ (residuals * shares[:, None])
    slopes = ridge.slopes(covariance, means.T, SHRINKAGE * float(covariance.diagonal().mean()) + 1e-6).T
    return linear_layer(slopes / spread, -((means / 2 + centre / spread) * slopes).sum(dim=1))
