"""The Rule contract: the trials that a rule wants next, given the results so far, and then its decision."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any, ClassVar

from ..augment.recipe import Recipe
from ..training.plan import Member
from ..trials.fold_setup import FoldSetup
from ..trials.trial import Results, Stage, Trial, Underway
from ..words import listing
from .selection import Selection


@dataclass(frozen=True)
class Evidence:
    """One thing that a rule looked at. `chart` names a chart in `charts.selections`, or is empty."""

    heading: str
    chart: str = ""
    verdict: str = ""
    caption: str = ""


@dataclass(frozen=True)
class ModelChoice:
    """The members of the final model, and why they vote as they do. The first learns from the recipe."""

    members: tuple[Member, ...]
    reason: str = ""
    # The best member had this accuracy at domains that were left out, if it was tested on any.
    expected: float | None = None

    @property
    def title(self) -> str:
        titles = [one.plan.title for one in self.members if one.weight]
        return f"vote of {listing(f'the {one}' for one in titles)}" if titles[1:] else titles[0]


class Rule:
    """A rule is built anew from the same setup when a run resumes, so it must keep no state but its setup.

    The class methods explain a stored selection, for which there is no setup any more.
    """

    title: ClassVar[str] = "A rule that this version lacks"
    # This is its name in a sentence.
    subject: ClassVar[str] = "The rule"
    usual_candidates: ClassVar[str] = "paper"
    # A rule that tests finds in its setup a short training, frozen models, and splits to test them on.
    tests: ClassVar[bool] = False

    def __init__(self, setup: FoldSetup):
        self.setup = setup

    def stages(self, results: Results) -> Iterator[Stage]:
        """A stage's results are in `results` before the next stage is taken.

        The time estimate takes all stages at once. Where results are missing, yield trials like the real
        ones.
        """
        raise NotImplementedError

    def selection(self, results: Results, underway: Mapping[Trial, Underway]) -> Selection:
        """This is asked for often. The selection is final once it has a verdict and a recipe."""
        raise NotImplementedError

    def model_stage(self, recipe: Recipe, results: Results, *, is_selected: bool) -> Stage:
        """The trials that it needs before it can put the model for a recipe together."""
        return {}

    def model(self, recipe: Recipe, results: Results, *, is_selected: bool) -> ModelChoice:
        return ModelChoice((Member(plan=self.setup.plans.training, recipe=recipe),))

    @classmethod
    def evidence(cls, selection: Selection) -> list[Evidence]:
        """What decided comes first. Pages fold the rest away."""
        return [Evidence("What was selected?", verdict=selection.verdict)]

    @classmethod
    def picks(cls, selection: Selection) -> dict[str, tuple[Recipe, ...]]:
        """What this rule selected, and what each rule that it builds on did, by their names in a sentence."""
        return {cls.subject: selection.selected}

    @classmethod
    def summary(cls, selection: Selection) -> dict[str, Any]:
        """The keys that this rule adds to a selection's JSON."""
        return {}
