"""What the guarded rule found, as plain values. Nothing here imports torch."""

from typing import Literal

from ...augment.recipe import Recipe
from ...value import Value

Outcome = Literal["searching", "selected", "alike", "unhidden", "too-few"]


class Weighing(Value):
    """Shares of what untouched images tell, each with its standard error."""

    recipe: Recipe
    removed: float  # of the domain signal
    removed_error: float
    lost: float  # of the label signal
    lost_error: float

    @property
    def is_idle(self) -> bool:
        return abs(self.removed) + abs(self.lost) < 1e-4

    @property
    def worth(self) -> float:
        return self.removed - max(self.lost, 0)


class Part(Value):
    """A candidate that is kept, at the strength that it is kept at."""

    candidate: Recipe
    tuned: Recipe
    imitates: bool  # it can turn one domain into another
    adds: float  # to the share of domain signal removed


class Findings(Value):
    outcome: Outcome = "searching"
    images: int
    # For each aspect, how much of the domain it explains once the label is known.
    signal: dict[str, float]
    marked_aspects: tuple[str, ...]
    # How many standard errors an effect must reach, given how many were tried.
    bar: float
    alone: tuple[Weighing, ...] = ()  # each candidate as it was listed
    tried: tuple[Weighing, ...] = ()  # other strengths, and combinations
    parts: tuple[Part, ...] = ()
    chosen: Weighing | None = None

    @property
    def recipe(self) -> Recipe:
        return self.chosen.recipe if self.chosen else Recipe()

    def weighing_of(self, candidate: Recipe) -> Weighing | None:
        return next((one for one in self.alone if one.recipe == candidate), None)
