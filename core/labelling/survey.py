"""A survey compares a new site's pictures with the labelled ones. It trains nothing."""

from collections.abc import Hashable, Iterator
from typing import TYPE_CHECKING

from ..data.images import Dataset, Pixels
from ..data.splits import sample
from ..trials.cost import Work
from ..trials.trial import DomainSizes, Hooks, Result, Trial
from .differences import Difference

if TYPE_CHECKING:
    from torch import Tensor

LABELLED_IMAGES, SIDE, AT_ONCE = 2000, 64, 500


class Surveyed(Result):
    differences: tuple[Difference, ...]


class Survey(Trial):
    result_type = Surveyed

    # This is the fingerprint of the new site's pictures.
    site: str

    def work(self, sizes: DomainSizes) -> Iterator[tuple[Hashable, Work]]:
        yield self, Work("survey", 1)

    def perform(self, dataset: Dataset, hooks: Hooks) -> Surveyed:
        import torch

        from .comparing import Comparison

        most = max(LABELLED_IMAGES // len(self.domains), 1)
        images, new = sample(dataset.training_images(self.domains), most, self.seed), dataset.new_site
        labelled = torch.cat(
            [_floats(dataset, images[at : at + AT_ONCE].pixels()) for at in range(0, len(images), AT_ONCE)]
        )
        differences = Comparison(images, labelled, _floats(dataset, new[:AT_ONCE])).differences()
        return Surveyed(differences=tuple(differences))


def _floats(dataset: Dataset, pixels: Pixels) -> "Tensor":
    from ..augment.preparation import resized, with_channels

    return resized(with_channels(pixels, dataset.channels).copy(), min(dataset.side, SIDE)) / 255
