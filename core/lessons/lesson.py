"""What a lesson's file may say."""

from functools import cached_property
from typing import Any, Literal, Self

from pydantic import Field, model_validator

from ..augment.recipe import Recipe
from ..causal import files
from ..causal.edits import change_node
from ..causal.graph import Graph
from ..errors import LabError
from ..experiments.arguments import make_spec
from ..experiments.spec import Effort, RunSpec
from ..value import Value
from ..words import listing

Ask = Literal[
    "independence", "shortcut", "new-domain", "treatment", "selection", "paper-selection", "comparison"
]

NOTHING, ALWAYS = "nothing", "always"
# Each kind of step has these outcomes, which are offered as predictions in these words.
OUTCOMES: dict[Ask, dict[str, str]] = {
    "independence": {"yes": "Yes, they go together", "no": "No, they are unrelated"},
    "shortcut": {"yes": "Yes, there is a shortcut", "no": "No, there is none"},
    "new-domain": {"better": "Smaller errors", "same": "About the same", "worse": "Larger errors"},
    "treatment": {"better": "Smaller errors", "same": "About the same", "worse": "Larger errors"},
    "comparison": {"better": "More accurate", "same": "No clear difference", "worse": "Less accurate"},
}
RUN_ASKS = ("selection", "paper-selection", "comparison")


class RunSettings(Value):
    """The fields are named as the flags of `sda-lab compare`."""

    data: str
    hold_out: str | int | None = None
    methods: tuple[str, ...] = ()
    candidates: tuple[str, ...] = ("paper",)
    recipe: str | None = None
    rule: str = "guarded"
    effort: Effort = "quick"
    seed: int = 0
    seeds: int | None = None
    images_per_domain: int | None = None

    def spec(self) -> RunSpec:
        # Parsing the recipe here keeps a lesson from naming a file to read.
        recipe = Recipe.parse(self.recipe).text if self.recipe else None
        given: dict[str, Any] = dict(self) | {"methods": self.methods or None, "recipe": recipe}
        return make_spec(**given)


class Step(Value):
    title: str
    text: str
    question: str
    ask: Ask
    # A graph is given as a preset's name or as DAGitty's text.
    graph: str | None = None
    between: tuple[str, str] | None = None
    given: tuple[str, ...] = ()
    augment: tuple[str, ...] = ()
    intervene: tuple[str, ...] = ()
    run: RunSettings | None = None
    # Explanations are kept by outcome, so that none is shown beside a result that it does not fit.
    explain: dict[str, str] = Field(default_factory=dict)

    @cached_property
    def untreated(self) -> Graph:
        assert self.graph
        if self.graph not in files.presets() and "{" not in self.graph:
            raise LabError(
                f"“{self.graph}” is neither DAGitty’s text nor one of {listing(files.presets(), 'or')}."
            )
        return files.presets().get(self.graph) or files.read_graph(self.graph)

    @cached_property
    def treated(self) -> Graph:
        graph = self.untreated
        for treatment, names in (("augmented", self.augment), ("noise", self.intervene)):
            for name in names:
                graph = change_node(graph, name, treatment=treatment)
        return graph

    @property
    def choices(self) -> dict[str, str]:
        if self.ask in OUTCOMES:
            return OUTCOMES[self.ask]
        assert self.run
        return {one.text: one.title for one in self.run.spec().candidates} | {NOTHING: "None of them"}

    @model_validator(mode="after")
    def _check(self) -> Self:
        needed = (
            {"run"}
            if self.ask in RUN_ASKS
            else {"graph", "between"}
            if self.ask == "independence"
            else {"graph"}
        )
        if missing := sorted(name for name in needed if not getattr(self, name)):
            raise LabError(f"The step “{self.title}” asks for {self.ask}, so it needs {listing(missing)}.")
        if self.run and len(self.run.spec().methods) != (2 if self.ask == "comparison" else 0):
            raise LabError(
                f"In the step “{self.title}”, a comparison takes two methods, and a selection none."
            )
        if self.ask == "treatment" and not (self.augment or self.intervene):
            raise LabError(f"The step “{self.title}” needs a node to augment or to intervene on.")
        if self.graph:
            graph = self.treated
            for name in (*(self.between or ()), *self.given):
                graph.node(name)
        if unknown := self.explain.keys() - {ALWAYS, *self.choices}:
            raise LabError(
                f"The step “{self.title}” explains {listing(sorted(unknown))}, which cannot come out of it. "
                f"Choose from {listing([*self.choices, ALWAYS])}."
            )
        return self


class Lesson(Value):
    version: Literal[1] = 1
    title: str
    summary: str = ""
    # Lessons are listed by this, and then by their titles.
    order: float = 100
    step: tuple[Step, ...] = Field(min_length=1, max_length=50)
