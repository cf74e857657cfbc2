"""Everything a run has found so far. Pages and commands read this and compute nothing of their own."""

from typing import Any, Final, Literal

from pydantic import Field, model_validator

from ..augment.recipe import Recipe
from ..scores import Score
from ..selection.measured_graph import MeasuredGraph
from ..selection.selection import Selection
from ..trials.final import CurvePoint
from ..value import Value
from . import earlier
from .balanced import Balanced
from .labelled import LabelledSite

REPORT_VERSION: Final = 3


class MemberScore(Value):
    """A member of an ensemble: its share of the vote, and its balanced accuracy by itself."""

    title: str
    weight: float
    accuracy: float


class Training(Value):
    """One method's final trials for one held-out domain. Each list has an entry for each finished seed."""

    method: str
    recipe: Recipe
    seeds: int
    # These accuracies are on the held-out domain or, if there is none, on the validation images.
    accuracies: tuple[float, ...]
    # These keys name the seeds' stored results, and `model` names the first seed's stored model.
    trials: tuple[str, ...] = ()
    model: str | None = None
    validation: tuple[float, ...]
    # A seed has a curve as soon as it has begun.
    curves: tuple[tuple[CurvePoint, ...], ...]
    # This many seeds diverged, and the lists leave them out.
    diverged: int = 0
    # `weight` is the strength that was chosen, and `tried` pairs each strength with its validation accuracy.
    weight: float | None = None
    tried: tuple[tuple[float, float], ...] = ()
    domain_readouts: tuple[float, ...] = ()
    # A report of version 1 has no balanced accuracy, and nor has a method of which a seed diverged.
    balanced: Balanced | None = None
    model_title: str = ""
    model_reason: str = ""
    # The first of an ensemble's members is the one that learns from the recipe.
    members: tuple[MemberScore, ...] = ()
    # On the scoreboard, these are a domain classifier's accuracy under the recipe, and that of guessing.
    site_told: tuple[float, float] | None = None

    @property
    def is_done(self) -> bool:
        return len(self.accuracies) + self.diverged == self.seeds

    @property
    def score(self) -> Score | None:
        """There is none once a seed has diverged, because the mean of the others would flatter the method."""
        return Score.of(self.accuracies) if self.accuracies and not self.diverged else None


class Fold(Value):
    """The work for one held-out domain, or for none."""

    held_out: str | None
    held_out_title: str = ""
    selection: Selection | None = None
    trainings: tuple[Training, ...] = ()
    graph: MeasuredGraph | None = None
    # The first answer is shown until there is a verdict.
    first_answer: str = ""
    verdict: str = ""


class Progress(Value):
    activity: str
    share_done: float
    seconds_left: float


class Report(Value):
    version: Literal[1, 2, 3] = REPORT_VERSION
    device: str
    notes: tuple[str, ...] = ()
    # The warnings are those of the notes that are about the data. A page puts them beside the answer.
    warnings: tuple[str, ...] = ()
    class_names: tuple[str, ...] = ()
    domain_names: tuple[str, ...] = ()
    domain_unit: str = ""
    domain_sizes: tuple[int, ...] = ()
    fingerprint: str = ""
    versions: dict[str, str] = Field(default_factory=dict)
    # A report from a bundle is marked, so that it is never taken for one that was computed here.
    is_imported: bool = False
    folds: tuple[Fold, ...]
    new_site: LabelledSite | None = None
    verdict: str = ""
    progress: Progress

    @model_validator(mode="before")
    @classmethod
    def _migrate(cls, fields: Any) -> Any:
        is_version_2 = isinstance(fields, dict) and fields.get("version") == 2
        return earlier.from_version_2(fields) if is_version_2 else fields

    @property
    def is_balanced(self) -> bool:
        return self.version > 1

    @property
    def is_finished(self) -> bool:
        return all(fold.trainings and all(one.is_done for one in fold.trainings) for fold in self.folds)
