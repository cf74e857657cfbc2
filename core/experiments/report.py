"""Everything a run has found so far. Pages and commands read this and compute nothing of their own."""

from typing import Literal

from pydantic import Field

from ..augment.recipe import Recipe
from ..selection.guarded.findings import Findings
from ..selection.scores import Score
from ..value import Value
from .trial import CurvePoint


class Candidate(Value):
    recipe: Recipe
    accuracies: tuple[float, ...]  # of the domain classifier, one for each finished seed

    @property
    def score(self) -> Score | None:
        return Score.of(self.accuracies) if self.accuracies else None


class Selection(Value):
    candidates: tuple[Candidate, ...]  # no augmentation first
    chance: float
    seeds: int
    folds: int = 1  # over which each accuracy is a mean
    findings: Findings | None = None  # the guarded rule's, so far
    # The rest is empty until every trial is in. The first three are by the run's rule.
    selected: tuple[Recipe, ...] = ()
    recipe: Recipe | None = None
    verdict: str = ""
    paper_selected: tuple[Recipe, ...] = ()
    paper_verdict: str = ""
    # By candidate: why the guarded rule kept or dropped it.
    reasons: dict[str, str] = Field(default_factory=dict)
    # In a generated world: what was planted, and how the selection compares.
    planted: tuple[str, ...] | None = None
    against_truth: str = ""


class Training(Value):
    method: str
    recipe: Recipe
    seeds: int
    accuracies: tuple[float, ...]  # on the held-out domain (with none, on validation), for each finished seed
    trials: tuple[str, ...] = ()  # the keys of those seeds' results
    model: str | None = None  # the key of the first seed's, whose model is kept
    validation: tuple[float, ...]
    curves: tuple[tuple[CurvePoint, ...], ...]  # one for each seed begun
    diverged: int = 0  # seeds, which the lists above leave out
    weight: float | None = None  # of the method's objective
    tried: tuple[tuple[float, float], ...] = ()  # each weight, and its validation accuracy
    domain_readouts: tuple[float, ...] = ()

    @property
    def is_done(self) -> bool:
        return len(self.accuracies) + self.diverged == self.seeds

    @property
    def score(self) -> Score | None:
        """None once a seed has diverged: the mean of the others would flatter the method."""
        return Score.of(self.accuracies) if self.accuracies and not self.diverged else None


class Fold(Value):
    """The work for one held-out domain, or for none."""

    held_out: str | None
    held_out_title: str = ""
    selection: Selection | None = None
    trainings: tuple[Training, ...] = ()
    verdict: str = ""


class Progress(Value):
    activity: str
    share_done: float
    seconds_left: float


class Report(Value):
    version: Literal[1] = 1
    device: str
    notes: tuple[str, ...] = ()
    class_names: tuple[str, ...] = ()
    domain_names: tuple[str, ...] = ()
    domain_unit: str = ""
    domain_sizes: tuple[int, ...] = ()
    fingerprint: str = ""  # of the data
    versions: dict[str, str] = Field(default_factory=dict)
    is_imported: bool = False  # from a bundle, and so never taken for a result of ours
    folds: tuple[Fold, ...]
    verdict: str = ""
    progress: Progress
