"""Trains the members of an ensemble, and joins them into one model."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn

from ..data.images import Dataset, ImageSet, Indices
from ..data.splits import sample
from ..models import familiarity, voting
from ..models.card import Card, MemberCard
from ..models.model import Model
from ..training.loop import Epoch
from .kinds import learner_for
from .network_trial import EnsembleTrial
from .trial import Hooks, Underway

# A model that has no image to be tested on is calibrated as if it had this accuracy.
UNTESTED_ACCURACY = 0.75


class Voters:
    """`first` is the trial's own network. A member without a say is trained too, to show what it gives."""

    def __init__(self, trial: EnsembleTrial, dataset: Dataset, hooks: Hooks):
        self._trial, self._dataset = trial, dataset
        self.first = first = learner_for(trial, dataset, hooks)
        quietly = replace(hooks, watch=lambda *_: hooks.watch((trial,), Underway(so_far=first.so_far)))
        spared = np.setdiff1d(first.validation_images.groups, first.training_images.groups).tolist()
        others = (trial.but(plan=one.plan, recipe=one.recipe) for one in trial.others)
        self.learners = [first, *(learner_for(one, dataset, quietly, spared=spared) for one in others)]
        self.voting = [own for own, member in zip(self.learners, trial.members, strict=True) if member.weight]

    def fit(self, on_epoch: Callable[[Epoch], None] = lambda _: None) -> float:
        """Gives the first network's accuracy on its validation images, or raises Diverged."""
        score = self.first.fit(on_epoch)
        self._votes = {one: one.vote() for one in self.learners}
        weights = [member.weight for member in self._trial.members if member.weight]
        votes = [self._votes[one] for one in self.voting]
        self.head = voting.joined(votes, weights, self.first.is_known, self._expected())
        return score

    def _expected(self) -> float:
        """Only the first repeat's model is kept, and the answers of the others need no calibration."""
        if self._trial.expected is not None:
            return self._trial.expected
        marks = None if self._trial.repeat else self.first.stand_in()
        # One right and one wrong answer are added, since a few images without an error do not rule one out.
        return (marks.is_right.sum() + 1) / (len(marks.rows) + 2) if marks else UNTESTED_ACCURACY

    def answers(self, images: ImageSet, folder: Path) -> tuple[Tensor, list[Indices]]:
        """Gives the logits of the whole, and each member's own answers."""
        features = {one: one.features(one.feeder.for_scoring(images, folder)) for one in self.learners}
        alone = [
            vote(features[one]).masked_fill(~one.is_known, -torch.inf) for one, vote in self._votes.items()
        ]
        whole = self.head(torch.cat([features[one] for one in self.voting], dim=1))
        return whole, [one.argmax(dim=1).numpy() for one in alone]

    def model(self) -> Model:
        dataset, encoders = self._dataset, [one.encoder() for one in self.voting]
        members = [
            MemberCard.of(
                one.plan, one.trial.recipe, dataset.side, None if one.plan.is_frozen else _blueprint(own)
            )
            for one, own in zip(self.voting, encoders, strict=True)
        ]
        card = Card.checked(
            classes=dataset.class_names,
            channels=dataset.channels,
            stored_side=dataset.side,
            view=dataset.view,
            recipe=self._trial.recipe,
            members=members,
        )
        known = sample(
            self.first.feeder.pool, -(-familiarity.IMAGES // len(self._trial.domains)), self._trial.seed
        )
        return Model(card, encoders, self.head, familiarity.described(known.pixels(), dataset.channels))


def _blueprint(encoder: nn.Sequential) -> dict | None:
    return getattr(encoder[0], "blueprint", None)
