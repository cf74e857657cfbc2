"""Can the domains still be told apart? Their means, their colours, and a map."""

import math
from dataclasses import dataclass

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn.functional import adaptive_avg_pool2d, one_hot

from ..data.images import Indices, Pixels
from .pictures import as_pixels

MIN_IMAGES_PER_DOMAIN = 10
LEVELS = 24
THUMBNAIL_SIDE = 8
# Added to the covariance of standardised features: there are about as many of them as images.
RIDGE = 0.3

Floats = NDArray[np.float32]


@dataclass(frozen=True)
class DomainView:
    """Domains are numbered from 0. The map's points are images that played no part in drawing it."""

    mean_images: Pixels  # (domains, C, H, W)
    histograms: Floats  # (domains, C, LEVELS), shares of the pixels
    points: Floats  # (images, 2)
    point_domains: Indices
    accuracy: float  # of naming each point's domain, averaged over the domains

    @property
    def chance(self) -> float:
        return 1 / len(self.mean_images)

    @property
    def beats_chance(self) -> bool:
        counts = np.bincount(self.point_domains)
        spread = math.sqrt(self.chance * (1 - self.chance) * (1 / counts).sum()) / len(counts)
        return self.accuracy > self.chance + 2.5 * spread


def view(images: Tensor, domain_of: Indices) -> DomainView:
    """`images` are sorted by domain."""
    domains = torch.from_numpy(domain_of)
    shares = one_hot(domains).float()
    shares /= shares.sum(dim=0)
    histograms = _histograms(images.flatten(2), LEVELS)
    is_shown = torch.arange(len(images)) % 2 == 1
    points, named = _map(_features(images, histograms), domains, is_shown)
    hits = (named == domains[is_shown]).float()
    return DomainView(
        mean_images=as_pixels(torch.einsum("nd,nchw->dchw", shares, images).clamp_(0, 1)),
        histograms=torch.einsum("nd,ncl->dcl", shares, histograms).numpy(),
        points=points.numpy(),
        point_domains=domains[is_shown].numpy(),
        accuracy=float((domains[is_shown].bincount(hits) / domains[is_shown].bincount()).mean()),
    )


def verdict(before: DomainView, after: DomainView) -> str:
    figures = (
        f"A simple classifier names the domain of {before.accuracy:.0%} of the images before and "
        f"{after.accuracy:.0%} after; guessing gives {before.chance:.0%}."
    )
    if not before.beats_chance:
        return f"This quick check cannot tell the domains apart even before the recipe. {figures}"
    if not after.beats_chance:
        return f"No: the clouds merge. {figures}"
    if after.accuracy - after.chance < (before.accuracy - before.chance) * 0.6:
        return f"Less easily: the clouds overlap, but have not merged. {figures}"
    return f"Yes: the recipe leaves most of what marks the domain. {figures}"


def _histograms(values: Tensor, bins: int, weights: Tensor | None = None) -> Tensor:
    """Along the last axis, of values from 0 to 1."""
    places = (values * bins).long().clamp_(0, bins - 1)
    amounts = torch.ones(()).expand_as(values) if weights is None else weights
    return torch.zeros(*values.shape[:-1], bins).scatter_add_(-1, places, amounts) / values.shape[-1]


def _features(images: Tensor, histograms: Tensor) -> Tensor:
    """Layout, colour, and the strength and direction of edges."""
    grey = images.mean(dim=1)
    # Edges at every second pixel, because a slider waits for this, and neighbours say much the same.
    down = grey[:, 2::2, 1:-1:2] - grey[:, :-2:2, 1:-1:2]
    across = grey[:, 1:-1:2, 2::2] - grey[:, 1:-1:2, :-2:2]
    strength, direction = down.hypot(across).flatten(1), (down.atan2(across).flatten(1) / math.pi) % 1
    colour = images - grey[:, None]
    parts = [
        adaptive_avg_pool2d(grey, THUMBNAIL_SIDE),
        histograms.unflatten(2, (8, -1)).sum(dim=3).sqrt(),
        colour.mean(dim=(2, 3)),
        colour.abs().mean(dim=(2, 3)),
        _histograms(direction, 12, strength),
        _histograms(strength.sqrt(), 8).sqrt(),
    ]
    return torch.cat([part.flatten(1) for part in parts], dim=1)


def _map(features: Tensor, domains: Tensor, is_shown: Tensor) -> tuple[Tensor, Tensor]:
    """Fisher's discriminant, fitted to the images that are not shown: the view that parts domains best."""
    features = ((features - features.mean(dim=0)) / (features.std(dim=0) + 1e-3)).double()
    fitted, members = features[~is_shown], one_hot(domains[~is_shown]).double()
    centres = (members.T @ fitted) / members.sum(dim=0)[:, None]
    residuals = fitted - members @ centres
    variances, axes = torch.linalg.eigh(residuals.T @ residuals / len(fitted))
    whiten = axes / (variances + RIDGE).sqrt()
    centres, shown = centres @ whiten, features[is_shown] @ whiten
    # Two domains give one direction; the second is then some other direction at right angles.
    directions = torch.linalg.svd(centres - centres.mean(dim=0)).Vh[:2]
    return (shown @ directions.T).float(), torch.cdist(shown, centres).argmin(dim=1)
