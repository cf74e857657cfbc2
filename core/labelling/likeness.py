"""Which labelled image each new picture is most like, and whether it is more like it once it is turned."""

from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn.functional import adaptive_avg_pool2d, normalize

from ..augment.apply import augment
from ..augment.recipe import Recipe

THUMBNAIL_SIDE = 16
# Smaller turns come first, so that they win a tie.
ANGLES = torch.tensor(sorted(range(-170, 181, 10), key=abs))
UPRIGHT = ANGLES.abs() <= 10
# A picture counts as turned if some turn brings it this much nearer to a labelled one.
NEARER = 0.75
# A site counts as turned if this much more of its pictures are than of the labelled images.
MORE_TURNED = 0.25
# A site has one angle if this share of its turned pictures lies within this many degrees of it.
AGREEING, AGREEING_DEGREES = 0.35, 15


class Matches(NamedTuple):
    """For each picture and each of ANGLES by which it may be turned: the nearest image, and how far it is."""

    places: Tensor
    distances: Tensor

    @property
    def is_turned(self) -> Tensor:
        return self.distances.amin(dim=1) < NEARER * self.distances[:, UPRIGHT].amin(dim=1)

    @property
    def nearest(self) -> Tensor:
        """The place of the nearest image at any angle."""
        return self.places.gather(1, self.distances.argmin(dim=1, keepdim=True))[:, 0]

    @property
    def angles(self) -> Tensor:
        return ANGLES[self.distances.round(decimals=3).argmin(dim=1)]


def matches(pictures: Tensor, labelled: Tensor) -> Matches:
    """Only shapes are compared, and not light or colour."""
    known, grey = _shapes(labelled), adaptive_avg_pool2d(pictures.mean(dim=1, keepdim=True), 32)
    nearest = [
        torch.cdist(
            _shapes(augment(grey, Recipe.parse(f"rotation:{-a}..{-a}"), torch.Generator())), known
        ).min(1)
        for a in ANGLES.tolist()
    ]
    return Matches(*(torch.stack([one[part] for one in nearest], dim=1) for part in (1, 0)))


def are_turned(new: Matches, by_chance: Tensor, controls: int) -> bool:
    """For each picture, `by_chance` is the share of labelled images like it that seem turned, among
    `controls`."""
    error = (0.25 / len(new.places) + 0.25 / controls) ** 0.5
    return bool((new.is_turned.float() - by_chance).mean() >= max(MORE_TURNED, 2.5 * error))


def common_angle(new: Matches) -> int | None:
    apart = (new.angles[new.is_turned, None] - ANGLES + 180) % 360 - 180
    votes = (apart.abs() <= AGREEING_DEGREES).float().mean(dim=0) + (apart == 0).float().mean(dim=0) / 100
    # A symmetric subject gives two angles the same right, and the smaller is the likelier.
    near = (apart[:, int((votes >= 0.8 * votes.max()).int().argmax())]).abs() <= 2 * AGREEING_DEGREES
    return int(new.angles[new.is_turned][near].mode().values) if votes.max() >= AGREEING else None


def _shapes(images: Tensor) -> Tensor:
    """The disc that every turn keeps within the frame."""
    axis = torch.linspace(-1, 1, THUMBNAIL_SIDE)
    disc = adaptive_avg_pool2d(images.mean(dim=1), THUMBNAIL_SIDE)[:, axis[:, None].hypot(axis) < 0.95]
    return normalize(disc - disc.mean(dim=1, keepdim=True))
