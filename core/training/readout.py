"""How well the domain can be read from what a network has learnt."""

import torch
from torch import Tensor

from .. import ridge
from .feed import Feed
from .loop import Trainer

RIDGE = 0.01


def domain_readout(trainer: Trainer, fitted_on: Feed, scored_on: Feed) -> float | None:
    """A fresh ridge classifier's accuracy, as a mean over domains: guessing gives one over their number."""
    known, unknown = (_features(trainer, feed) for feed in (fitted_on, scored_on))
    names, domains, counts = fitted_on.domains.cpu().unique(return_inverse=True, return_counts=True)
    if len(names) < 2 or not known.isfinite().all():
        return None
    balance = (1 / (counts[domains] * len(names)))[:, None].double()
    mean, spread = (balance * known).sum(0), known.std(0).clamp_min(1e-3)
    known, unknown = (known - mean) / spread, (unknown - mean) / spread
    targets = domains[:, None] == torch.arange(len(names))
    slopes = ridge.slopes(known.T @ (balance * known), known.T @ (balance * targets), RIDGE)
    truth = scored_on.domains.cpu()
    is_right = (names[(unknown @ slopes).argmax(1)] == truth).double()
    return float(torch.stack([is_right[truth == domain].mean() for domain in truth.unique()]).mean())


def _features(trainer: Trainer, feed: Feed) -> Tensor:
    return torch.cat([features.cpu() for features, _ in trainer.outputs(feed)]).double()
