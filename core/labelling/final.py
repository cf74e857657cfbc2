"""The last trial: it trains on every labelled site, adapts to the new one, and labels its pictures."""

from collections.abc import Hashable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from pydantic import Field

from ..data.images import Dataset, ImageSet
from ..errors import LabError
from ..models.predictions import MOST_ADAPTED_TO, Adaptation
from ..models.stored import MISTAKES
from ..training.plan import Diverged
from ..training.pretrained import Unavailable
from ..trials.cost import Work
from ..trials.network_trial import EnsembleTrial
from ..trials.trial import DomainSizes, Hooks, Result, Underway

if TYPE_CHECKING:
    from torch import Tensor

    from ..models.model import Model
    from ..trials.voters import Voters


class Labelled(Result):
    """It has a class and a confidence for each row of the new site, or none if its model cannot be had."""

    labels: tuple[int, ...] = ()
    confidences: tuple[float, ...] = ()
    # These rows are unlike anything among the labelled images.
    strangers: tuple[int, ...] = ()
    adaptation: Adaptation = "none"
    # If the pictures allowed less adaptation than was wanted, this says why.
    held_back: str = ""
    # For each taught row, this is the class that the model gave it before it was taught.
    untaught: dict[int, int] = Field(default_factory=dict)

    @property
    def is_lasting(self) -> bool:
        return bool(self.labels)


class Labelling(EnsembleTrial):
    result_type = Labelled
    needs_validation = False

    site: str
    pictures: int
    adapts: bool
    # Each pair is a row of the new site, and the class that a person gave it.
    taught: tuple[tuple[int, int], ...]
    # A draft labels only the pictures that it adapts to, and leaves no model.
    is_draft: bool

    def work(self, sizes: DomainSizes) -> Iterator[tuple[Hashable, Work]]:
        yield from super().work(sizes)
        yield from self.scoring_work(self.site, self._count)

    def left_a_model(self, result: Labelled) -> bool:
        return not self.is_draft

    def perform(self, dataset: Dataset, hooks: Hooks) -> Labelled:
        import torch

        from ..models import adapter, familiarity, self_training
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
        pixels, model = dataset.new_site[: self._count], voters.model()

        def features_of(model: "Model", start: int = 0) -> list["Tensor"]:
            hooks.watch((self,), Underway(1))
            return _features(voters, model, dataset, start)

        def logits_of(model: "Model") -> "Tensor":
            starts = range(0, len(pixels), MOST_ADAPTED_TO)
            return torch.cat([model.head(torch.cat(features_of(model, start), dim=1)) for start in starts])

        adapted = adapter.Adapted(model, "none", "it was asked not to")
        if self.adapts:
            adapted = adapter.adapted(model, pixels[:MOST_ADAPTED_TO], features_of)
        model, logits = adapted.model, logits_of(adapted.model)
        if untaught := {row: int(logits[row].argmax()) for row, _ in self.taught if not self.is_draft}:
            rows, labels = map(list, zip(*self.taught, strict=True))
            features = [model.features_by(member, pixels[rows]) for member in model.members]
            model = model.but(head=self_training.corrected(model.head, features, torch.tensor(labels)))
            logits = logits_of(model)
        if not self.is_draft:
            hooks.keep(
                self.digest(), model.as_file(model.card, {MISTAKES: torch.from_numpy(pixels[:0].copy())})
            )
        assert model.familiar is not None
        confidences, answers = logits.softmax(dim=1).max(dim=1)
        return Labelled(
            labels=tuple(answers.tolist()),
            confidences=tuple(round(one, 4) for one in confidences.tolist()),
            strangers=tuple(
                familiarity.strangers(model.familiar, familiarity.described(pixels, dataset.channels))
            ),
            adaptation=adapted.adaptation,
            held_back=adapted.held_back,
            untaught=untaught,
        )

    @property
    def _count(self) -> int:
        return min(self.pictures, MOST_ADAPTED_TO) if self.is_draft else self.pictures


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
