"""What a rule has found so far. It is stored as part of a run's report."""

from collections.abc import Sequence

from pydantic import Field

from ..augment.recipe import Recipe
from ..scores import Score
from ..value import Value
from .findings import Findings


class Candidate(Value):
    recipe: Recipe
    # The domain classifier has one accuracy for each seed that has finished.
    accuracies: tuple[float, ...]

    @property
    def score(self) -> Score | None:
        return Score.of(self.accuracies) if self.accuracies else None


class Contender(Value):
    """A recipe on a model, with its balanced accuracy on training domains that it did not learn from."""

    recipe: Recipe
    model: str
    accuracy: float | None = None
    error: float = 0
    is_selected: bool = False


class Shortlist(Value):
    contenders: tuple[Contender, ...] = ()
    guessing: float | None = None
    # The outcome is empty until it is decided. docs/rules.md lists its values.
    outcome: str = ""
    model: str = ""
    # This says what the contenders were scored on.
    scored_on: str = "training sites that they had not seen"


class Character(Value):
    """Both figures are ratios to those of no augmentation."""

    recipe: Recipe
    # This is a clean model's accuracy on augmented validation images.
    affinity: float
    # This is the final training loss under the augmentation.
    diversity: float


class Selection(Value):
    # Every rule decides these, which stay empty until all of its trials are in.
    selected: tuple[Recipe, ...] = ()
    recipe: Recipe | None = None
    verdict: str = ""
    # A reason says why a candidate, given by its text, was kept or dropped.
    reasons: dict[str, str] = Field(default_factory=dict)

    # The paper's rule fills these. No augmentation is its first candidate, and each of its accuracies is a
    # mean over `folds` sets of domains.
    candidates: tuple[Candidate, ...] = ()
    chance: float = 0
    seeds: int = 0
    folds: int = 1
    paper_selected: tuple[Recipe, ...] = ()
    paper_verdict: str = ""

    # The guarded rule fills this while it searches.
    findings: Findings | None = None

    # The tested rule fills this as its trials come in.
    shortlist: Shortlist | None = None

    # A run that was asked for affinity and diversity fills this.
    characters: tuple[Character, ...] = ()

    # In a generated world, these say what was planted and how the selection compares with that.
    planted: tuple[str, ...] | None = None
    against_truth: str = ""

    def reasons_for(self, candidates: Sequence[Recipe]) -> list[tuple[Recipe, str]]:
        """Pairs each candidate that has a reason with it. Those that were kept come first."""
        in_order = sorted(candidates, key=lambda one: one not in self.selected)
        return [(one, self.reasons[one.text]) for one in in_order if one.text in self.reasons]
