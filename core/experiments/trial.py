"""A trial is the unit of work. Its result depends on its fields alone, so it can be reused and resumed."""

from typing import Literal

from ..augment.recipe import Recipe
from ..training.plan import ENGINE, Plan
from ..value import Value


class Trial(Value):
    engine: int = ENGINE
    fingerprint: str
    predicts: Literal["domain", "label"]
    domains: tuple[str, ...]
    held_out: str | None = None
    recipe: Recipe
    plan: Plan
    seed: int
    repeat: int
    device: str


class CurvePoint(Value):
    epoch: int
    loss: float
    validation: float
    held_out: float


class TrialResult(Value):
    validation: float
    held_out: float | None = None
    curve: tuple[CurvePoint, ...] = ()
    # (domain, label, prediction, images), over the validation images and the held-out domain.
    tallies: tuple[tuple[int, int, int, int], ...] = ()
