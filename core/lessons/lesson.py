"""What a lesson's file may say."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from typing import Literal, Self

from pydantic import Field, model_validator

from ..augment.recipe import NONE, Recipe
from ..causal import files
from ..causal.edits import change_node
from ..causal.graph import Graph
from ..causal.scm import Settings
from ..data.imports import library
from ..data.names import BLOOD, DIGITS
from ..data.worlds.world import World
from ..errors import LabError
from ..experiments.arguments import make_spec
from ..experiments.methods import TRY, method_of
from ..experiments.spec import Effort, RunSpec, Tuning
from ..mistakes import Mistake
from ..runs import scoreboard
from ..training.pretrained import KNOWN
from ..value import Value
from ..words import listing

GraphAsk = Literal["independence", "shortcut", "new-domain", "treatment"]
Ask = Literal[GraphAsk, "selection", "paper-selection", "unseen-domain", "comparison", "scoreboard"]

MAX_STEPS = 50
STEPS = f"from 1 to {MAX_STEPS} steps, each under a line that reads [[step]]"
NOTHING, ALWAYS = "nothing", "always"
ERRORS = {"better": "Smaller errors", "same": "No clear difference", "worse": "Larger errors"}
ACCURACIES = {"better": "More accurate", "same": "No clear difference", "worse": "Less accurate"}
# Each kind of step has these outcomes, which are offered as predictions in these words.
OUTCOMES: dict[Ask, dict[str, str]] = {
    "independence": {"yes": "Yes, they go together", "no": "No, they are unrelated"},
    "shortcut": {"yes": "Yes, there is a shortcut", "no": "No, there is none"},
    "new-domain": ERRORS,
    "treatment": ERRORS,
    "unseen-domain": ACCURACIES,
    "comparison": ACCURACIES,
}
# These kinds of step take a run with this many methods. None stands for any number of tried recipes.
RUN_ASKS: dict[Ask, int | None] = {
    "selection": 0,
    "paper-selection": 0,
    "unseen-domain": 1,
    "comparison": 2,
    "scoreboard": None,
}
# As a run's data, this is the blood cells if they have been downloaded, and else the digit collections.
REAL = "real-images"


@contextmanager
def _blaming(field: str) -> Iterator[None]:
    try:
        yield
    except LabError as error:
        raise Mistake(f"“{field}” cannot be used. {error}", field) from None


@lru_cache(maxsize=128)
def _graph(text: str, augment: tuple[str, ...], intervene: tuple[str, ...]) -> Graph:
    if text not in files.presets() and "{" not in text:
        raise LabError(f"“{text}” is neither DAGitty’s text nor one of {listing(files.presets(), 'or')}.")
    graph = files.presets().get(text) or files.read_graph(text)
    for treatment, names in (("augmented", augment), ("noise", intervene)):
        for name in names:
            graph = change_node(graph, name, treatment=treatment)
    return graph


class RunSettings(Value):
    """The fields are named as the flags of `sda-lab compare`."""

    # This may also name a preset graph. The images are then that graph's world, with this `confounding`.
    data: str
    confounding: float | None = Field(default=None, ge=0, le=1)
    hold_out: str | int | None = None
    methods: tuple[str, ...] = ()
    candidates: tuple[str, ...] = ("paper",)
    recipe: str | None = None
    rule: str = "guarded"
    effort: Effort = "quick"
    seed: int = 0
    seeds: int | None = None
    images_per_domain: int | None = None
    model: str = "auto"
    tuning: Tuning | None = None
    size: int | None = None
    folds: bool | None = None
    authors_ranges: bool = False
    # These recipes, or "sda", are tried as on the scoreboard. Only `data` and `hold_out` then apply.
    tries: tuple[str, ...] = Field(default=(), max_length=scoreboard.MOST_ATTEMPTS)

    @property
    def world(self) -> World | None:
        if self.data not in files.presets():
            return None
        given = {} if self.confounding is None else {"confounding": round(self.confounding, 2)}
        return World.checked(graph=files.presets()[self.data], **given)

    def spec(self) -> RunSpec:
        if self.data == REAL:
            data, site = (BLOOD, "Tecom") if library.stored(BLOOD) else (DIGITS, "UCI")
            return self.but(data=data, hold_out=site).spec()
        if self.tries:
            if self.hold_out is None:
                raise LabError("“tries” needs a site to leave out, as “hold_out”.")
            return scoreboard.spec(self.data, self.hold_out, [NONE, *self.tries])
        # A lesson may come from anyone, so it can name neither any model to download nor a recipe's file.
        if self.model not in (models := ("auto", "scratch", *KNOWN)):
            raise LabError(f"In a lesson, the model must be {listing(models, 'or')}.")
        Recipe.parse(self.recipe or NONE)
        if not self.world and self.confounding is not None:
            raise LabError("“confounding” goes with “data” that names a preset graph.")
        given = self.model_dump(exclude={"confounding", "tries"})
        given.update(methods=self.methods or None, recipe=self.recipe or None)
        return make_spec(**given)


class Step(Value):
    title: str
    text: str
    question: str
    ask: Ask
    # A graph is given as a preset's name, as DAGitty's text or as JSON.
    graph: str | None = None
    between: tuple[str, str] | None = Field(default=None, description='two nodes, such as ["rain", "skids"]')
    given: tuple[str, ...] = ()
    augment: tuple[str, ...] = ()
    intervene: tuple[str, ...] = ()
    settings: Settings = Settings(repeats=200)
    run: RunSettings | None = None
    # Explanations are kept by outcome, so that none is shown beside a result that it does not fit.
    explain: dict[str, str] = Field(default_factory=dict, description='lines such as explain.always = "…"')
    # These explanations were written for another kind of step, and return if it becomes that kind again.
    spare_explain: dict[str, str] = Field(default_factory=dict)

    @property
    def untreated(self) -> Graph:
        assert self.graph
        return _graph(self.graph, (), ())

    @property
    def treated(self) -> Graph:
        assert self.graph
        return _graph(self.graph, self.augment, self.intervene)

    @property
    def choices(self) -> dict[str, str]:
        if self.ask in OUTCOMES:
            return OUTCOMES[self.ask]
        assert self.run
        if self.ask == "scoreboard":
            return {name.removeprefix(TRY): method_of(name).title for name in self.run.spec().methods}
        return {one.text: one.title for one in self.run.spec().candidates} | {NOTHING: "None of them"}

    @property
    def trains(self) -> bool:
        return self.ask in RUN_ASKS

    @model_validator(mode="after")
    def _check(self) -> Self:
        needed = ["run"] if self.trains else ["graph", "between"] if self.ask == "independence" else ["graph"]
        if missing := [name for name in needed if not getattr(self, name)]:
            raise Mistake(f"A step that asks for {self.ask} needs {listing(missing)}.", "ask")
        if self.ask == "treatment" and not (self.augment or self.intervene):
            raise Mistake("A step that asks for treatment needs a node to augment or to intervene on.", "ask")
        if self.run:
            self._check_run(self.run)
        if self.graph:
            self._check_nodes()
        if unknown := self.explain.keys() - {ALWAYS, *self.choices}:
            outcome, allowed = min(unknown), listing([*self.choices, ALWAYS])
            raise Mistake(f"“{outcome}” cannot come of this step. Choose from {allowed}.", "explain", outcome)
        return self

    def _check_run(self, run: RunSettings) -> None:
        with _blaming("run"):
            count = len(run.spec().methods)
        wanted = RUN_ASKS.get(self.ask, 0)
        if wanted is None and not (run.tries and count > 1):
            raise Mistake("A step that asks for scoreboard needs recipes in “tries”.", "run")
        if wanted not in (None, count):
            methods = ("no methods", "one method", "two methods")[wanted or 0]
            raise Mistake(f"A step that asks for {self.ask} takes {methods}, and this has {count}.", "run")

    def _check_nodes(self) -> None:
        with _blaming("graph"):
            names = self.untreated.names
        for field in ("between", "given", "augment", "intervene"):
            if unknown := [name for name in getattr(self, field) or () if name not in names]:
                wrong = f"“{field}” names “{unknown[0]}”, but the graph has no such node."
                raise Mistake(f"{wrong} Choose from {listing(names)}.", field)


class Draft(Value):
    """A lesson that is being written, and may have no step yet. New fields need a default."""

    version: Literal[1] = 1
    title: str
    summary: str = ""
    # Lessons are listed by this, and then by their titles.
    order: float = 100
    # The last step ends with a link to the page at this address.
    onward: str | None = None
    step: tuple[Step, ...] = Field(default=(), max_length=MAX_STEPS, description=STEPS)


class Lesson(Draft):
    step: tuple[Step, ...] = Field(min_length=1, max_length=MAX_STEPS, description=STEPS)
