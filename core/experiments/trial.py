"""A trial is the unit of work. Its result depends on its fields alone, so it can be reused and resumed."""

from dataclasses import dataclass
from typing import Literal

from ..augment.recipe import Recipe
from ..selection.guarded.findings import Findings
from ..training.plan import ENGINE, Plan
from ..value import Value


class Guard(Value):
    """What the guarded rule searches, and how hard."""

    candidates: tuple[Recipe, ...]
    side: int
    images: int
    images_per_domain: int | None
    seeds: int


class Trial(Value):
    """It trains one network or, with a `guard`, runs the guarded rule's whole search."""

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
    guard: Guard | None = None
    # It only tries a method's weight, so its validation accuracy is all that is wanted.
    is_tuning: bool = False


class CurvePoint(Value):
    epoch: int
    epochs: int = 0  # in all
    loss: float
    validation: float
    held_out: float


class TrialResult(Value):
    validation: float = 0
    held_out: float | None = None
    curve: tuple[CurvePoint, ...] = ()
    # (domain, label, prediction, images), over the validation images and the held-out domain.
    tallies: tuple[tuple[int, int, int, int], ...] = ()
    findings: Findings | None = None
    diverged: bool = False
    # How well a fresh linear classifier names the training domain from the learnt features.
    domain_readout: float | None = None


@dataclass(frozen=True)
class Underway:
    """How far a trial has come."""

    share_done: float = 0.0
    curve: tuple[CurvePoint, ...] = ()
    findings: Findings | None = None
