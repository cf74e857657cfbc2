"""What the guarded rule found, as plain values. Nothing here imports torch."""

from typing import Literal

from ..augment.recipe import Recipe
from ..value import Value

Outcome = Literal["searching", "selected", "alike", "unhidden", "too-few"]


class Weighing(Value):
    """The shares of the domain signal that a recipe removes, and of the label signal that it loses."""

    recipe: Recipe
    removed: float
    removed_error: float
    lost: float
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
    # A part imitates if it can turn one domain into another.
    imitates: bool
    # It adds this much to the share of the domain signal that the other parts remove.
    adds: float


class Findings(Value):
    outcome: Outcome = "searching"
    images: int
    # Each aspect explains this share of the domain, once the label is known.
    signal: dict[str, float]
    marked_aspects: tuple[str, ...]
    # An effect must reach this many standard errors, which grows with the number of effects tried.
    bar: float
    # `alone` weighs each candidate as it was listed, and `tried` weighs other strengths and combinations.
    alone: tuple[Weighing, ...] = ()
    tried: tuple[Weighing, ...] = ()
    parts: tuple[Part, ...] = ()
    chosen: Weighing | None = None

    @property
    def recipe(self) -> Recipe:
        return self.chosen.recipe if self.chosen else Recipe()

    def weighing_of(self, candidate: Recipe) -> Weighing | None:
        return next((one for one in self.alone if one.recipe == candidate), None)
