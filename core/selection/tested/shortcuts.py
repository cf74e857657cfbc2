"""Looks for a shortcut that all training domains share, which leaving one of them out cannot show.

Such a mark follows the label in every domain, only more faithfully in some. It tells the domain in opposite
ways for different classes, so one slope for all classes sees nothing where a slope for each class does.
"""

from collections.abc import Hashable, Iterator

from ...data.images import Dataset
from ...data.splits import sample
from ...trials.cost import Work
from ...trials.trial import DomainSizes, Hooks, Result, Trial
from ..guarded.constants import LEAST_SIGNAL
from .constants import SHARED_SLOPES

# A shortcut's signal is faint, so it takes many images. Colour and layout show even on small ones.
IMAGES, SIDE = 9000, 28


class Shortcuts(Result):
    aspects: tuple[str, ...]


class ShortcutCheck(Trial):
    result_type = Shortcuts

    images_per_domain: int | None

    def work(self, sizes: DomainSizes) -> Iterator[tuple[Hashable, Work]]:
        yield self, Work("guard", 0.3)

    def perform(self, dataset: Dataset, hooks: Hooks) -> Shortcuts:
        import torch

        from ...preview.descriptors import ASPECTS
        from ..guarded.sample import Sample
        from ..guarded.signal import by_shared_and_own_slopes

        most = min(max(IMAGES // len(self.domains), 1), self.images_per_domain or IMAGES)
        images = sample(dataset.training_images(self.domains), most, self.seed)
        looked_at, found = Sample.of(images, min(dataset.side, SIDE), lambda: None), []
        for aspect, features in zip(ASPECTS, looked_at.described(lambda same: same), strict=True):
            shared, own = by_shared_and_own_slopes(
                looked_at, features, torch.Generator().manual_seed(self.seed)
            )
            if own >= LEAST_SIGNAL and shared < SHARED_SLOPES * own:
                found.append(aspect)
        return Shortcuts(aspects=tuple(found))
