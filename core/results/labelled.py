"""What a run that labels a new site has found so far. It is stored as part of the run's report."""

from typing import Literal

from pydantic import Field

from ..augment.recipe import Recipe
from ..labelling.differences import Difference
from ..models.predictions import Adaptation, Prediction
from ..value import Value

ALIKE = (
    "No clear difference was found in light, contrast, colour, sharpness or angle. Subtler ones may exist."
)


class Estimate(Value):
    accuracy: float = Field(ge=0, le=1)
    interval: tuple[float, float]
    source: Literal["left-out sites", "checked pictures"]
    pictures: int


class LabelledSite(Value):
    title: str
    pictures: int
    skipped: tuple[tuple[str, str], ...] = ()
    # The differences are None until the new pictures have been compared with the labelled ones.
    differences: tuple[Difference, ...] | None = None
    # The draft holds the labels that one member gives to some of the pictures, until the run ends.
    draft: tuple[Prediction, ...] = ()
    drafted_by: str = ""

    # The remaining fields are filled when the run ends. The predictions are in the order of the site's rows.
    predictions: tuple[Prediction, ...] = ()
    recipe: Recipe | None = None
    adaptation: Adaptation | None = None
    # The method says in sentences what was done, and why.
    method: str = ""
    # Only a report of version 2 has an estimate of its own, from left-out sites.
    estimate: Estimate | None = None
    # A model of version 2 could be retrained on checked files. This keeps each one's class from before that.
    untaught: dict[str, str] = Field(default_factory=dict)
    model: str | None = None

    @property
    def about_draft(self) -> str:
        return f"These are first labels, from the {self.drafted_by} alone. Better ones are on their way."

    @property
    def sentences(self) -> list[str]:
        return [one.sentence for one in self.differences or ()]
