"""What the engine finds for a step. No lesson states its own result."""

from functools import lru_cache
from typing import NamedTuple

import networkx as nx
import numpy as np

from ..causal.analysis import analyse, independence
from ..causal.findings import direction
from ..causal.graph import Graph
from ..causal.samples import Cloud
from ..causal.scm import Array, Settings
from ..causal.simulation import Estimate, Simulation
from ..errors import LabError
from ..experiments.methods import TRY
from ..results import verdicts
from ..results.report import Report
from ..scores import Score, clearly_differ
from ..words import listing
from .lesson import ALWAYS, NOTHING, Step

CASES, CASES_TO_PICK_FROM = 300, 30_000
OWN_NOISE = 0.6
# Seeds share their test images, so a gap in accuracy below this could be the luck of those images.
CLEAR_GAP = 0.03
# The key is -1 if the error is clearly lower, 1 if it is clearly higher, and 0 otherwise.
CHANGES = {-1: "better", 0: "same", 1: "worse"}


class Answer(NamedTuple):
    # There can be several outcomes, because a rule can select several candidates.
    outcomes: tuple[str, ...]
    sentence: str
    cloud: Cloud | None = None
    errors: tuple[tuple[str, Estimate], ...] = ()


def explanation(step: Step, answer: Answer) -> list[str]:
    return [step.explain[key] for key in (*answer.outcomes, ALWAYS) if key in step.explain]


def in_words(step: Step, answer: Answer) -> str:
    return listing(step.choices.get(outcome, outcome).lower() for outcome in answer.outcomes) or "no answer"


def of_graph(step: Step) -> Answer:
    if step.ask == "independence":
        assert step.between
        return _independence(step.treated, *step.between, step.given)
    if step.ask == "shortcut":
        analysis = analyse(step.treated)
        if analysis.missing:
            raise LabError(" ".join([analysis.verdict, *analysis.missing]))
        return Answer(("yes" if analysis.status == "open" else "no",), analysis.verdict)
    if step.ask == "new-domain":
        return _new_domain(step.treated, step.settings)
    return _treatment(step.untreated, step.treated, step.settings)


def of_run(step: Step, report: Report) -> Answer:
    """`report` is that of the step's finished run."""
    if step.ask == "unseen-domain":
        return _unseen_domain(report)
    if step.ask == "scoreboard":
        figures = {name: one.score.mean for name, one in verdicts.averages(report.folds).items() if one}
        best = sorted(figures, key=figures.__getitem__)[-1:]
        return Answer(tuple(name.removeprefix(TRY) for name in best), report.verdict)
    if step.ask == "comparison":
        (_, first), (name, second) = verdicts.averages(report.folds).items()
        if not (first and second):
            return Answer((), report.verdict)
        is_clear = first.clearly_differs(second, name)
        change = int(np.sign(first.score.mean - second.score.mean)) if is_clear else 0
        return Answer((CHANGES[change],), report.verdict)
    selection = report.folds[0].selection
    assert selection
    by_paper = step.ask == "paper-selection"
    selected = selection.paper_selected if by_paper else selection.selected
    return Answer(
        tuple(recipe.text for recipe in selected) or (NOTHING,),
        selection.paper_verdict if by_paper else selection.verdict,
    )


def _unseen_domain(report: Report) -> Answer:
    trainings = [fold.trainings[0] for fold in report.folds]
    if not all(training.score for training in trainings):
        return Answer((), report.verdict)
    seen = Score.of(np.mean([training.validation for training in trainings], axis=0).tolist())
    unseen = Score.of(np.mean([training.accuracies for training in trainings], axis=0).tolist())
    gap = seen.mean - unseen.mean
    sentence = (
        f"On fresh pictures from the training sites, the model is right {seen.mean:.0%} of the time. At the "
        f"left-out site, it is right {unseen.mean:.0%} of the time."
    )
    is_clear = abs(gap) >= CLEAR_GAP and clearly_differ(seen, unseen)
    return Answer((CHANGES[int(np.sign(gap)) if is_clear else 0],), sentence)


@lru_cache(maxsize=32)
def _independence(graph: Graph, first: str, second: str, given: tuple[str, ...]) -> Answer:
    is_independent = independence(graph, first, second, given).independent
    dag, rng = graph.influences(intervened=True), np.random.default_rng(0)
    values: dict[str, Array] = {}
    # Each node is the sum of its causes and some luck: the simulator's random weights could hide an arrow.
    for name in nx.lexicographical_topological_sort(dag):
        causes = sum(values[cause] for cause in dag.predecessors(name))
        value = rng.normal(0, OWN_NOISE, CASES_TO_PICK_FROM) + causes
        values[name] = value / value.std()
    distance = sum((values[name] ** 2 for name in given), np.zeros(CASES_TO_PICK_FROM))
    rows = np.argsort(distance, kind="stable")[:CASES]
    across, up = values[first][rows], values[second][rows]
    cases = f"{CASES} simulated cases" + (f" with about the same {listing(given)}" if given else "")
    cloud = Cloud(cases, across, up, float(np.corrcoef(across, up)[0, 1]))
    relation = "are unrelated" if is_independent else "go together"
    sentence = (
        f"The graph says that {first} and {second} {relation}. In {cases}, their correlation is "
        f"{cloud.correlation:z.2f}. Chance alone gives up to ±{cloud.chance:.2f}."
    )
    return Answer(("no" if is_independent else "yes",), sentence, cloud)


@lru_cache(maxsize=32)
def _new_domain(graph: Graph, settings: Settings) -> Answer:
    score = Simulation(graph, settings).erm
    sentence = (
        f"The error is {score.training.mean:.2f} where the model was trained, and {score.test.mean:.2f} at "
        "a new site."
    )
    errors = (("Where it was trained", score.training), ("At a new site", score.test))
    return Answer((CHANGES[direction(score.tests, score.trainings)],), sentence, errors=errors)


@lru_cache(maxsize=32)
def _treatment(untreated: Graph, treated: Graph, settings: Settings) -> Answer:
    before, simulation = Simulation(untreated, settings).erm, Simulation(treated, settings)
    after = simulation.augmented if simulation.features.augmented else simulation.erm
    sentence = f"At a new site, the error goes from {before.test.mean:.2f} to {after.test.mean:.2f}."
    errors = (("Before, at a new site", before.test), ("After, at a new site", after.test))
    return Answer((CHANGES[direction(after.tests, before.tests)],), sentence, errors=errors)
