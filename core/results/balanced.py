"""A method's balanced accuracy on a held-out domain: its interval, and whether it differs from another's."""

import math
from collections.abc import Mapping, Sequence
from statistics import fmean

import numpy as np
from pydantic import Field

from .. import balance
from ..scores import Score, luck
from ..trials.marks import Marks
from ..trials.standing import Standing
from ..value import Value

# A class is missed if the model gets fewer than this share of its images right.
MISSED_BELOW = 0.5
# One training cannot show its own luck, which is then taken to be this standard deviation. Seeds of the
# default model differ by about that at real sites.
USUAL_LUCK_OF_TRAINING = 0.02


class Balanced(Value):
    by_seed: tuple[float, ...] = Field(min_length=1)
    # The measured mean is over the seeds, and its variance is over the test images.
    measured: balance.Measured
    # No answer that ignores the image can score more than `guessing`.
    guessing: float
    images: int
    # Each missed class is given by its name, with the share of it that the model got right.
    missed: dict[str, float] = Field(default_factory=dict)
    # For each other method that was scored on the same images, this is the variance of the gap to it.
    gap_variances: dict[str, float] = Field(default_factory=dict)

    @property
    def score(self) -> Score:
        return Score.of(self.by_seed)

    @property
    def interval(self) -> tuple[float, float]:
        return balance.interval(self.measured)

    @property
    def beats_guessing(self) -> bool:
        return self.interval[0] > self.guessing

    @property
    def seems_to_have_learnt(self) -> bool:
        """Whether it is nearer to perfect than to guessing, however wide its interval."""
        return self.score.mean > (1 + self.guessing) / 2

    def __str__(self) -> str:
        low, high = self.interval
        return f"{self.score.mean:.1%} ({low * 100:.0f} to {high * 100:.0f})"

    def clearly_differs(self, other: "Balanced", others_name: str = "") -> bool:
        return abs(self.score.mean - other.score.mean) > self.luck_beside(other, others_name)

    def luck_beside(self, other: "Balanced", others_name: str) -> float:
        """The gap that passes a two-sided test at 5%, against the luck of test images and seeds together."""
        unpaired = self.measured.variance + other.measured.variance
        gap, groups = self.score.mean - other.score.mean, min(self.measured.groups, other.measured.groups)
        # A few groups can all show the same gap by luck, so one that shows none is counted in with them.
        parts = [(self.gap_variances.get(others_name, unpaired) + (gap / groups) ** 2, groups)]
        return luck([*parts, self._luck_of_training, other._luck_of_training])

    @property
    def _luck_of_training(self) -> tuple[float, float]:
        error = self.score.standard_error
        return (USUAL_LUCK_OF_TRAINING**2, math.inf) if error is None else (error**2, len(self.by_seed))


def average(parts: Sequence[Balanced]) -> Balanced:
    """One method's mean over held-out domains. It names no missed class, since each domain has its own."""
    shared = set.intersection(*(set(one.gap_variances) for one in parts))
    return Balanced(
        by_seed=tuple(map(fmean, zip(*(one.by_seed for one in parts), strict=True))),
        measured=balance.average([one.measured for one in parts]),
        guessing=fmean(one.guessing for one in parts),
        images=sum(one.images for one in parts),
        gap_variances={
            name: sum(one.gap_variances[name] for one in parts) / len(parts) ** 2 for name in shared
        },
    )


def of_methods(marks: Mapping[str, Sequence[Marks]], class_names: Sequence[str]) -> dict[str, Balanced]:
    """`marks` holds each method's marks, with an entry for each seed."""
    standings, found = {name: Standing.of((0, seed) for seed in seeds) for name, seeds in marks.items()}, {}
    for name, own in standings.items():
        by_seed = tuple(balance.accuracy(seed.is_right, seed.labels) for seed in marks[name])
        recalls = {
            class_names[one]: float(own.hits[own.labels == one].mean()) for one in np.unique(own.labels)
        }
        worst_first = sorted(recalls, key=recalls.__getitem__)
        found[name] = Balanced(
            by_seed=by_seed,
            measured=own.measured._replace(mean=fmean(by_seed)),
            guessing=1 / len(recalls),
            images=len(own.rows),
            missed={one: recalls[one] for one in worst_first if recalls[one] < MISSED_BELOW},
            gap_variances={
                other: lead.variance
                for other, theirs in standings.items()
                if other != name and np.array_equal(own.rows, theirs.rows) and (lead := own.lead_over(theirs))
            },
        )
    return found
