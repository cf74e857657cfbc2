"""Finds how a new site's pictures differ from the labelled ones.

Each picture is compared with the labelled image whose shape is most like it, so that another mix of classes
is not taken for another look.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import torch
from torch import Tensor

from ..augment.apply import augment
from ..augment.recipe import Recipe
from ..data.images import ImageSet
from ..preview.traits import NOTICEABLE, Traits, noise, traits
from . import likeness
from .differences import Difference, KindName

SHOWN_PAIRS = 4
# Turns are looked for among this many pictures.
MOST_MATCHED = 300
# A difference must be this many standard errors from none.
ERRORS = 3
# A person just notices a turn of this many degrees, and a turn ranks as no larger than the second.
NOTICEABLE_DEGREES, LARGEST_TURN = 5, 90
BLURS = (0.5, 1, 1.5, 2, 3, 4, 6, 8)
# More detail counts as noise if flat areas have gained this much, and otherwise as a sharper picture.
LEAST_NOISE = 0.02


@dataclass(frozen=True, eq=False)
class Comparison:
    """`labelled` and `new` are floats of one size. The first are those of `images`, in order."""

    images: ImageSet
    labelled: Tensor
    new: Tensor

    def differences(self) -> list[Difference]:
        """The largest comes first."""
        return sorted([*self._turns(), *self._of_traits()], key=lambda one: -one.size)

    @cached_property
    def _matches(self) -> likeness.Matches:
        return likeness.matches(self.new[:MOST_MATCHED], self.labelled)

    @cached_property
    def _are_turned(self) -> bool:
        # Copies and images of one group are far too alike to serve as each other's control.
        groups = np.random.default_rng(0).permutation(np.unique(self.images.groups))
        is_control = torch.from_numpy(
            np.isin(self.images.groups, groups[: min(len(groups) // 4, MOST_MATCHED)])
        )
        if not is_control.any():
            return False
        control = likeness.matches(self.labelled[is_control][:MOST_MATCHED], self.labelled[~is_control])
        # A round subject often seems turned, so each picture is held against the class that it looks like.
        labels = torch.from_numpy(self.images.labels)
        own, classes = labels[is_control][:MOST_MATCHED], int(labels.max()) + 1
        shares = (own[control.is_turned].bincount(minlength=classes) + 0.25) / (
            own.bincount(minlength=classes) + 1
        )
        return likeness.are_turned(self._matches, shares[labels[self._matches.nearest]], len(own))

    @cached_property
    def _partners(self) -> Tensor:
        return self._matches.nearest if self._are_turned else self._matches.places[:, 0]

    def _pairs(self, unfitness: Tensor) -> tuple[tuple[int, int], ...]:
        shown = unfitness.argsort(stable=True)[:SHOWN_PAIRS].tolist()
        return tuple((int(self.images.rows[int(self._partners[row])]), row) for row in shown)

    def _turns(self) -> Iterator[Difference]:
        if not self._are_turned:
            return
        angle = likeness.common_angle(self._matches)
        yield Difference(
            kind="turns" if angle is None else "turn",
            amount=angle or 0,
            size=min(abs(angle or LARGEST_TURN), LARGEST_TURN) / NOTICEABLE_DEGREES,
            is_outside=True,
            pairs=self._pairs(self._matches.distances.amin(dim=1) + 10 * ~self._matches.is_turned),
        )

    def _of_traits(self) -> Iterator[Difference]:
        old, new = traits(self.labelled), traits(self.new[:MOST_MATCHED])
        shift = Traits(
            *(
                (after - before[self._partners]).median(dim=0).values
                for before, after in zip(old, new, strict=True)
            )
        )
        towards = torch.nn.functional.normalize(shift.cast, dim=0)
        measures: dict[KindName, tuple[Tensor, Tensor]] = {
            "light": (old.light, new.light),
            "saturation": (old.saturation, new.saturation),
            "cast": (old.cast @ towards, new.cast @ towards),
        }
        # Detail is measured against contrast, so a site that is merely flatter would seem to have more.
        if shift.detail < 0 or shift.detail + shift.relative_spread > NOTICEABLE["detail"] / 2:
            measures["detail"] = (old.detail, new.detail)
        if shift.spread * shift.relative_spread > 0:
            is_plain = shift.spread.abs() < shift.relative_spread.abs()
            measures["contrast"] = (
                (old.spread, new.spread) if is_plain else (old.relative_spread, new.relative_spread)
            )
        for kind, (before, after) in measures.items():
            gaps = after - before[self._partners]
            gap, error = float(gaps.median()), float(gaps.std(correction=0)) * (2 / len(gaps)) ** 0.5
            if abs(gap) >= max(NOTICEABLE[kind], ERRORS * error):
                hue = math.degrees(math.atan2(towards[1], towards[0]))
                imitation = self._imitating_detail(gap) if kind == "detail" else ""
                yield Difference(
                    kind="noise" if imitation and gap > 0 else kind,
                    amount=hue if kind == "cast" else math.exp(gap),
                    size=abs(gap) / NOTICEABLE[kind],
                    is_outside=self._beyond_every_cell(before, float(after.median())) > NOTICEABLE[kind] / 2,
                    imitation=imitation,
                    pairs=self._pairs((gaps - gap).abs() / abs(gap) + self._matches.distances[:, 0]),
                )

    def _beyond_every_cell(self, values: Tensor, value: float) -> float:
        """How far the value lies beyond the medians of all classes at all labelled sites."""
        _, cells = np.unique(np.stack([self.images.domains, self.images.labels]), axis=1, return_inverse=True)
        medians = [float(values[cells.ravel() == cell].median()) for cell in np.unique(cells)]
        return max(min(medians) - value, value - max(medians))

    def _imitating_detail(self, gap: float) -> str:
        """The blur or the noise that changes the labelled images' detail as much.

        Nothing imitates sharpness.
        """
        some = self.labelled[self._partners[:48]]
        if gap > 0:
            added = min(max(noise(self.new[:48]) ** 2 - noise(some) ** 2, 0) ** 0.5, 0.5)
            return f"noise:{added:.2f}..{added:.2f}" if added >= LEAST_NOISE else ""

        def miss(text: str) -> float:
            changed = augment(some, Recipe.parse(text), torch.Generator().manual_seed(0))
            return abs(float((traits(changed).detail - traits(some).detail).median()) - gap)

        return min((f"blur:{one}..{one}" for one in BLURS), key=miss)
