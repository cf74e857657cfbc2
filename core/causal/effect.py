"""What a drawing says about measuring the effect of its exposure on its outcome."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

from ..words import counted, listing
from .adjustment import MAX_SETS, Adjustment
from .graph import Graph
from .open_paths import Listing, Path


@dataclass(frozen=True)
class Effect:
    exposures: list[str]
    outcomes: list[str]
    # This is `[[]]` where no adjustment is needed, and `[]` where no set of observed nodes will do.
    adjustment_sets: list[list[str]]
    all_sets_listed: bool
    causal_arrows: list[Path]
    verdict: str


@dataclass(frozen=True)
class Attempt:
    """What comes of adjusting for some nodes, or for none."""

    is_right: bool
    biasing: Listing
    verdict: str


@lru_cache(maxsize=8)
def effect(graph: Graph, limit: int = MAX_SETS) -> Effect | None:
    """The total effect, once the interventions are made. It is None without an exposure and an outcome."""
    exposures, outcomes = graph.marked("exposure"), graph.marked("outcome")
    if not exposures or not outcomes:
        return None
    rule, hidden = _adjustment(graph), graph.hidden
    sets = rule.minimal_sets(hidden, limit + 1)

    question = f"the effect of {listing(exposures)} on {listing(outcomes)}"
    if sets == [[]]:
        verdict = f"No adjustment is needed to measure {question}: no biasing path is open."
    elif sets:
        verdict = f"To measure {question}, adjust for {listing(sets[0])}."
        if others := len(sets) - 1:
            many = "At least " if len(sets) > limit else ""
            verdict += f" {many}{counted(others, 'other minimal set')} would do too."
    else:
        verdict = f"No set of observed nodes removes the bias from {question}."
        for names in rule.minimal_sets(limit=1):
            unseen = listing(name for name in names if name in hidden)
            verdict += f" Adjusting would work if you could observe {unseen}."
    if graph.selected:
        verdict += f" The data hold only cases that are selected on {listing(graph.selected)}"
        verdict += ", and the effect is that among them." if sets else "."
    if not rule.causal_arrows:
        verdict += " No causal path leads there, so the true effect is nil."
    if unseen := listing(name for name in (*exposures, *outcomes) if name in hidden):
        verdict += f" Real data would also have to show {unseen}, which nobody observes."
    return Effect(exposures, outcomes, sets[:limit], len(sets) <= limit, rule.causal_arrows, verdict)


def attempt(graph: Graph, given: Sequence[str] = ()) -> Attempt:
    rule = _adjustment(graph)
    doing, forbidden = f"Adjusting for {listing(given) or 'nothing'}", rule.forbidden
    if is_right := rule.will_do(given):
        verdict = f"{doing} leaves no bias."
    elif harmful := listing(name for name in given if name in forbidden):
        verdict = f"Do not adjust for {harmful}: what lies on a causal path, or after it, carries the effect."
    elif harmful := listing(name for name in graph.selected if name in forbidden):
        verdict = f"{doing} cannot undo the selection on {harmful}, which carries the effect."
    else:
        verdict = f"{doing} leaves a biasing path open."
    return Attempt(is_right, rule.biasing_paths(given), verdict)


def _adjustment(graph: Graph) -> Adjustment:
    dag = graph.influences(intervened=True)
    return Adjustment(dag, graph.marked("exposure"), graph.marked("outcome"), graph.selected)
