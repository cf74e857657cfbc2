"""The paper's figure and tables, and the runs that each one takes."""

from dataclasses import dataclass
from typing import Any, Literal

from ..augment.recipe import parse_candidates
from ..data.catalogue import COLORED, ROTATED, open_dataset
from ..errors import LabError
from ..experiments.methods import METHODS, ON_PIXELS, PAPERS_TABLE
from ..experiments.spec import Device, Effort, RunSpec, Tuning
from ..selection.paper import PaperRule
from ..selection.rules import rule_of
from ..value import Value
from ..words import listing
from .published import published

ROTATED_TITLE, COLORED_TITLE, PACS_TITLE = DATA_TITLES = ("Rotated MNIST", "Colored MNIST", "PACS")
FIGURE = "figure-5"


class Reproduction(Value):
    """How to run the paper's experiments. Without `pacs`, a data set's name, its part is left out."""

    effort: Effort = "quick"
    # The paper's rule is always shown. Any other rule that is named here is shown beside it.
    rule: str = "guarded"
    seed: int = 0
    seeds: int | None = None
    device: Device = "auto"
    scheduler: str | None = None
    pacs: str | None = None
    # The settings below apply to PACS alone.
    model: str = "auto"
    tuning: Tuning | None = None
    size: int | None = None
    images_per_domain: int | None = None


@dataclass(frozen=True)
class Exhibit:
    name: str
    question: str
    kind: Literal["simulation", "accuracy", "selection"]
    data: tuple[str, ...] = ()
    # These methods are trained beside SDA.
    methods: tuple[str, ...] = ()
    candidates: str = "paper"
    hold_out: str | None = None

    @property
    def title(self) -> str:
        return "Figure 5" if self.name == FIGURE else f"Table {self.name}"

    def methods_in(self, how: Reproduction) -> tuple[str, ...]:
        possible = (
            name for name in self.methods if not (how.tuning == "frozen" and METHODS[name].needs_pixels)
        )
        return (*possible, "sda-paper", *(["sda"] if rule_of(how.rule) is not PaperRule else []))

    def specs(self, how: Reproduction) -> dict[str, list[RunSpec]]:
        """Gives the specs to run on each data set, by its title."""
        names = {ROTATED_TITLE: ROTATED, COLORED_TITLE: COLORED, PACS_TITLE: how.pacs}
        return {title: self._specs_on(name, title, how) for title in self.data if (name := names[title])}

    def _specs_on(self, data: str, title: str, how: Reproduction) -> list[RunSpec]:
        shared = {"effort", "seed", "seeds", "device", "scheduler"}
        if title == PACS_TITLE:
            shared |= {"model", "tuning", "size", "images_per_domain"}
            _check_is_pacs(data)
        settings: dict[str, Any] = how.model_dump(include=shared)
        spec = RunSpec.checked(
            data=data, rule="paper", candidates=parse_candidates(self.candidates), **settings
        )
        if self.kind == "accuracy":
            return [spec.but(methods=self.methods_in(how), rule=how.rule, authors_ranges=True)]
        dataset = open_dataset(data, how.seed)
        fixed = self.hold_out or dataset.test_domain
        return [spec.but(hold_out=domain) for domain in ([fixed] if fixed else dataset.domain_names)]


def _check_is_pacs(data: str) -> None:
    dataset = open_dataset(data)
    if [name[0].upper() for name in dataset.domain_names] != list("ACPS"):
        raise LabError(
            f"{dataset.title} is not PACS: its sites are {listing(dataset.domain_names[:6])}, and those of "
            "PACS are art painting, cartoon, photo and sketch."
        )


EXHIBITS = {
    exhibit.name: exhibit
    for exhibit in (
        Exhibit(FIGURE, "Does augmenting the domain’s features lower the error?", "simulation"),
        Exhibit(
            "1",
            "Which method reads digits at an unseen angle?",
            "accuracy",
            (ROTATED_TITLE,),
            ("erm", "dann", "cdann"),
        ),
        Exhibit(
            "2",
            "Which method knows objects in an unseen style?",
            "accuracy",
            (PACS_TITLE,),
            (*PAPERS_TABLE, ON_PIXELS),
        ),
        Exhibit(
            "3",
            "Which method sees past a colour that lies?",
            "accuracy",
            (COLORED_TITLE,),
            ("erm", "irm", "irm-published", "rex", "rex-published"),
        ),
        Exhibit("4", "Why not use every augmentation at once?", "accuracy", DATA_TITLES, ("all",)),
        Exhibit(
            "5",
            "Can SDA choose how far to rotate?",
            "selection",
            (ROTATED_TITLE,),
            candidates=",".join(published("5").values),
            hold_out="0",
        ),
        Exhibit("6", "How well does each augmentation hide the domain?", "selection", DATA_TITLES),
    )
}


def find(text: str) -> Exhibit:
    """Finds an exhibit by its name or its title, as in 1, table-1 or figure5."""

    def squeezed(words: str) -> str:
        return "".join(filter(str.isalnum, words)).lower()

    for exhibit in EXHIBITS.values():
        if squeezed(text) in (exhibit.name, squeezed(exhibit.title)):
            return exhibit
    raise LabError(f"The paper has no “{text}” to reproduce. Choose from {listing(EXHIBITS)}.")
