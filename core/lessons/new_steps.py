"""Steps made from what a user has on the other pages: a graph, a simulation, a recipe or a run."""

from typing import Any

from ..augment.recipe import parse_candidates
from ..causal import files
from ..causal.features import features, what_to_add
from ..causal.graph import Graph
from ..causal.scm import Settings
from ..data.catalogue import open_dataset
from ..errors import LabError
from ..experiments.methods import method_of
from ..experiments.spec import RunSpec
from .lesson import ALWAYS, OUTCOMES, Ask, GraphAsk, RunSettings, Step

QUESTIONS: dict[Ask, str] = {
    "independence": "Do {} and {} go together?",
    "shortcut": "Can a model take a shortcut here?",
    "new-domain": "What will a model’s errors be like at a new site?",
    "treatment": "At a new site, what does this treatment do to the errors?",
}


def from_graph(graph: Graph) -> Step:
    if len(graph.nodes) < 2:
        raise LabError("A step needs a graph of at least two nodes. Draw one on the Causal graph page.")
    # The marks move from the graph into the step, which can then compare the graph with and without them.
    marked = {
        field: tuple(node.name for node in graph.nodes if node.treatment == treatment)
        for field, treatment in (("augment", "augmented"), ("intervene", "noise"))
    }
    nodes = [node if node.treatment == "fixed" else node.but(treatment="none") for node in graph.nodes]
    bare = graph.but(nodes=nodes)
    text = next((name for name, one in files.presets().items() if one == bare), files.to_json(bare))
    step = Step.checked(
        title=graph.title or "A causal graph",
        text=graph.note,
        question="",
        ask="shortcut",
        graph=text,
        **marked,
    )
    return asking(step, "independence" if what_to_add(graph) else "shortcut")


def from_simulation(graph: Graph, settings: Settings) -> Step:
    if missing := what_to_add(graph):
        raise LabError(f"The drawn graph cannot be simulated yet. {' '.join(missing)}")
    step = from_graph(graph).but(settings=settings)
    can_treat = step.augment or step.intervene or features(graph).of_domain
    return asking(step, "treatment" if can_treat else "new-domain")


def asking(step: Step, ask: GraphAsk) -> Step:
    """The same graph with another kind of question. What the new kind needs is filled in."""
    changes: dict[str, Any] = {"ask": ask}
    graph = step.untreated
    if ask == "independence" and not step.between:
        changes["between"] = graph.names[0], graph.names[-1]
    if ask == "treatment" and not (step.augment or step.intervene):
        changes["augment"] = features(graph).of_domain or graph.names[:1]
    spare = step.spare_explain | step.explain
    explain = {key: spare.pop(key) for key in (*OUTCOMES[ask], ALWAYS) if key in spare}
    return revised(step, explain=explain, spare_explain=spare, **changes)


def revised(step: Step, **changes: Any) -> Step:
    """A question that the author has not reworded follows the change."""

    def usual_question(one: Step) -> str:
        return QUESTIONS.get(one.ask, "").format(*one.between or "ab")

    changed = step.but(**changes)
    is_usual = changed.question in ("", usual_question(step))
    return changed.but(question=usual_question(changed)) if is_usual else changed


def from_scoreboard(tried: list[str], data: str, hold_out: str | None) -> Step:
    dataset = open_dataset(data)
    site = dataset.test_domain or (hold_out if hold_out in dataset.domain_names else dataset.domain_names[-1])
    return Step.checked(
        title="What shall we try?",
        text="We train the same small network with each recipe, and score it at a site that was left out.",
        question="Which recipe should we try, to do best at the left-out site?",
        ask="scoreboard",
        run=RunSettings.checked(data=data, hold_out=site, tries=tried),
    )


def from_run(title: str, spec: RunSpec) -> list[Step]:
    """A step for each question that this run answers. They reuse its finished trials."""
    usual = spec.candidates == parse_candidates("paper")
    settings = spec.model_dump(include=set(RunSettings.model_fields)) | {
        "candidates": ("paper",) if usual else [one.text for one in spec.candidates]
    }

    def step(ask: Ask, question: str, *methods: str) -> Step:
        has_recipe = spec.recipe and any(method_of(name).takes_users_recipe for name in methods)
        recipe = spec.recipe.text if spec.recipe and has_recipe else None
        run = settings | {"methods": methods, "recipe": recipe}
        return Step.checked(title=title, text="", question=question, ask=ask, run=run)

    steps = []
    if spec.methods and not spec.all_domains:
        first, *others = spec.methods
        baseline = method_of(first).subject
        for other in others:
            question = f"How will a model with {method_of(other).subject} do, beside one with {baseline}?"
            steps.append(step("comparison", question, first, other))
        question = f"With {baseline}, how will a model do at the left-out site, beside its training sites?"
        steps.append(step("unseen-domain", question, first))
    if spec.selects:
        steps.append(step("selection", "Which augmentation will SDA choose?"))
    return steps
