"""The last trial: it trains on every labelled site, adapts to the new one, and labels its pictures."""

from collections.abc import Callable, Hashable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from ..data.images import Dataset, ImageSet, Pixels
from ..errors import LabError
from ..models.predictions import MOST_ADAPTED_TO, Adaptation
from ..models.stored import MISTAKES, SITE_CHANCES, SITE_FEATURES
from ..training.plan import Diverged
from ..training.pretrained import Unavailable
from ..trials.cost import Work
from ..trials.network_trial import EnsembleTrial
from ..trials.trial import DomainSizes, Hooks, Result, Underway

if TYPE_CHECKING:
    from torch import Tensor

    from ..models.model import Model
    from ..trials.voters import Voters

# A review learns from this many of the main directions in a site's features.
DIRECTIONS = 192


class Labelled(Result):
    """It has a class and a confidence for each row of the new site, or none if its model cannot be had."""

    labels: tuple[int, ...] = ()
    confidences: tuple[float, ...] = ()
    # These rows are unlike anything among the labelled images.
    strangers: tuple[int, ...] = ()
    adaptation: Adaptation = "none"
    # If the pictures allowed less adaptation than was wanted, this says why.
    held_back: str = ""

    @property
    def is_lasting(self) -> bool:
        return bool(self.labels)


class Labelling(EnsembleTrial):
    result_type = Labelled
    needs_validation = False

    site: str
    pictures: int
    adapts: bool
    # A draft labels only the pictures that it adapts to, and leaves no model.
    is_draft: bool

    def work(self, sizes: DomainSizes) -> Iterator[tuple[Hashable, Work]]:
        yield from super().work(sizes)
        yield from self.scoring_work(self.site, self._count)

    def left_a_model(self, result: Labelled) -> bool:
        return not self.is_draft

    def perform(self, dataset: Dataset, hooks: Hooks) -> Labelled:
        from ..trials.voters import Voters

        try:
            voters = Voters(self, dataset, hooks)
            voters.fit()
        except Diverged:
            raise LabError(
                "Training diverged: its loss is no longer a number. Try another seed or model."
            ) from None
        except Unavailable:
            if self.is_draft:
                return Labelled()
            raise

        def features_of(model: "Model", start: int) -> list["Tensor"]:
            hooks.watch((self,), Underway(1))
            return _features(voters, model, dataset, start)

        pixels = dataset.new_site[: self._count]
        labelled, model, tensors = labelled_by(voters.model(), pixels, features_of, adapts=self.adapts)
        if not self.is_draft:
            hooks.keep(self.digest(), model.as_file(model.card, tensors))
        return labelled

    @property
    def _count(self) -> int:
        return min(self.pictures, MOST_ADAPTED_TO) if self.is_draft else self.pictures


def labelled_by(
    model: "Model", pixels: Pixels, features_of: Callable[["Model", int], list["Tensor"]], *, adapts: bool
) -> tuple[Labelled, "Model", dict[str, "Tensor"]]:
    """Also gives the model as it adapted, and the tensors that its file keeps for a review.

    `features_of` gives each member's features of the MOST_ADAPTED_TO pictures from a row on.
    """
    import torch

    from ..models import adapter, familiarity, self_training

    adapted = adapter.Adapted(model, features_of(model, 0), "none", "it was asked not to")
    if adapts:
        adapted = adapter.adapted(model, pixels[:MOST_ADAPTED_TO], adapted.features)
    model, joined, reduced, logits = adapted.model, torch.cat(adapted.features, dim=1), [], []
    # A site's pictures are in no order, so the first ones stand for all.
    centre, scales = joined.mean(dim=0), self_training.scales(adapted.features)
    directions = torch.linalg.svd((joined - centre) * scales, full_matrices=False).Vh[:DIRECTIONS]
    for start in range(0, len(pixels), MOST_ADAPTED_TO):
        joined = torch.cat(features_of(model, start), dim=1) if start else joined
        reduced.append(torch.nn.functional.normalize((joined - centre) * scales @ directions.T).half())
        logits.append(model.head(joined))
    chances = torch.cat(logits).softmax(dim=1)
    confidences, labels = chances.max(dim=1)
    described = familiarity.described(pixels, model.channels)
    labelled = Labelled(
        labels=tuple(labels.tolist()),
        confidences=tuple(round(one, 4) for one in confidences.tolist()),
        strangers=() if model.familiar is None else tuple(familiarity.strangers(model.familiar, described)),
        adaptation=adapted.adaptation,
        held_back=adapted.held_back,
    )
    no_mistakes = torch.from_numpy(pixels[:0].copy())
    return (
        labelled,
        model,
        {SITE_FEATURES: torch.cat(reduced), SITE_CHANCES: chances.half(), MISTAKES: no_mistakes},
    )


def _features(voters: "Voters", model: "Model", dataset: Dataset, start: int) -> list["Tensor"]:
    """Each member's features of a part of the site. A frozen member's are cached beside its pixels."""
    from ..augment.preparation import with_channels

    pixels = dataset.new_site[start : start + MOST_ADAPTED_TO]
    rows = np.arange(len(pixels))
    images = ImageSet(with_channels(pixels, dataset.channels), rows, 0 * rows, 0 * rows, rows)
    folder = Path(getattr(dataset.new_site, "filename", "")).with_name(
        f"site-features-{dataset.channels}-{start}"
    )
    return [
        learner.features(learner.feeder.for_scoring(images, folder))
        if member.is_frozen
        else model.features_by(member, pixels)
        for learner, member in zip(voters.voting, model.members, strict=True)
    ]
