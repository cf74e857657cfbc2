"""What a graph says about shortcuts and independence, before any data is drawn."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Literal

import networkx as nx

from ..errors import LabError
from ..words import counted, listing
from .features import Features, features, what_to_add
from .graph import Graph
from .open_paths import Path, open_paths, reached, spell

Status = Literal["incomplete", "open", "closed", "clear"]


@dataclass(frozen=True)
class Analysis:
    status: Status
    verdict: str
    advice: str = ""
    missing: list[str] = field(default_factory=list)
    # These paths from a feature of the domain to the label are still open.
    spurious_paths: list[Path] = field(default_factory=list)
    # These paths would be open without the treatments.
    closed_paths: list[Path] = field(default_factory=list)
    all_paths_listed: bool = True
    augment: list[str] = field(default_factory=list)
    # These features are treated or should be augmented, but they also carry the label's signal.
    carry_label: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)


@lru_cache(maxsize=8)
def analyse(graph: Graph) -> Analysis:
    """Finds the domain's features that a model would use to predict the label.

    A model sees all its features at once, so paths are judged given the other features: those that
    the domain does not cause and that are not augmented. When no path is open, the best predictor
    puts no weight on the domain's features, and a new domain cannot mislead it through them.
    """
    if missing := what_to_add(graph):
        return Analysis("incomplete", "This graph is not ready for an answer yet.", missing=missing)
    seen, labels = features(graph), graph.with_role("label")
    before, after = graph.influences(intervened=False), graph.influences(intervened=True)
    selected = [name for name in graph.selected if name not in labels]
    kept = [*(name for name in seen.of_label if name not in seen.augmented), *selected]
    exposed = [name for name in seen.of_domain if name not in seen.augmented]

    augment = [name for name in exposed if _tied(after, name, labels, kept)]
    still_open = open_paths(after, augment, labels, kept)
    once_open = open_paths(before, seen.of_domain, labels, [*seen.of_label, *selected])
    closed = [path for path in once_open.paths if path[0] not in augment or not _is_open(after, path, kept)]

    treated = [name for name in seen.gains if name in seen.augmented or graph.node(name).intervened]
    # The domain loses its arrows and stays a node, because it may be among the selected ones.
    past_domain, domains = before.copy(), graph.with_role("domain")
    past_domain.remove_edges_from([*before.in_edges(domains), *before.out_edges(domains)])
    carry_label = [name for name in (*augment, *treated) if _tied(past_domain, name, labels, kept)]

    status: Status = "open" if augment else "closed" if once_open.paths else "clear"
    paths = still_open if augment else once_open
    count = counted(len(paths.paths), "open path" if augment else "path")
    count = count if paths.complete else f"at least {count}"
    verdict, advice = _in_words(graph, seen, status, count, augment, some_closed=bool(closed))
    return Analysis(
        status=status,
        verdict=verdict,
        advice=advice,
        spurious_paths=still_open.paths,
        closed_paths=closed,
        all_paths_listed=paths.complete,
        augment=augment,
        carry_label=carry_label,
        warnings=_warnings(graph, seen, carry_label),
    )


def _tied(dag: "nx.DiGraph[str]", name: str, others: Collection[str], given: Collection[str]) -> bool:
    neighbours = any(one in others for one in nx.all_neighbors(dag, name))
    return neighbours or not nx.is_d_separator(dag, {name}, set(others), set(given) - {name})


def _is_open(dag: "nx.DiGraph[str]", path: Path, given: Collection[str]) -> bool:
    """Whether a path that was open stays so, after arrows were cut and features dropped from `given`."""
    if not nx.is_path(dag.to_undirected(as_view=True), list(path)):
        return False
    colliders = (b for a, b, c in zip(path, path[1:], path[2:], strict=False) if {a, c} <= set(dag.pred[b]))
    return reached(dag.reverse(copy=False), given).issuperset(colliders)


def _few(graph: Graph, names: Sequence[str]) -> str:
    if len(names) > 6:
        return listing([*names[:5], f"{len(names) - 5} more"])
    return listing(graph.node(name).called for name in names)


def _in_words(
    graph: Graph, seen: Features, status: Status, count: str, augment: list[str], *, some_closed: bool
) -> tuple[str, str]:
    treatments = []
    if intervened := [node.name for node in graph.nodes if node.intervened]:
        treatments.append(f"intervening on {_few(graph, intervened)}")
    if seen.augmented:
        treatments.append(f"augmenting {_few(graph, seen.augmented)}")
    treating = listing(treatments)
    treating = treating[:1].upper() + treating[1:]

    if status == "open":
        verdict = f"A model can take a shortcut: the site’s features are tied to the class by {count}."
        if treating:
            verdict += f" {treating} {'closes only some paths' if some_closed else 'does not close it'}."
        return verdict, f"Augment {_few(graph, augment)}."
    if status == "closed":
        verdict = f"The shortcut is closed. {treating} shuts {count} from the site’s features to the class."
        caveat = " This holds if the augmentation is strong enough to drown the feature."
        return verdict, f"Nothing is left to augment.{caveat if seen.augmented else ''}"
    advice = "Nothing needs augmenting."
    if seen.of_domain:
        return "There is no shortcut: no open path ties the site’s features to the class.", advice
    verdict = "There is no shortcut: the model sees no feature caused by the site, except through the class."
    return verdict, f"{advice} If the site does change the data, draw an arrow from it to a feature."


def _warnings(graph: Graph, seen: Features, carry_label: list[str]) -> list[str]:
    warnings = []
    if carry_label:
        warnings.append(
            f"The class also shows in {_few(graph, carry_label)}, by a path that avoids the site. "
            "Augmenting or intervening there throws that signal away too."
        )
    if graph.selected:
        warnings.append(
            f"Cases are selected on {_few(graph, graph.selected)}, so every path is judged with that given. "
            "Simulations and generated pictures still draw all cases."
        )
    marked = [node.name for node in graph.nodes if node.treatment == "augmented"]
    if idle := [name for name in marked if name not in seen.gains and name not in seen.bundles]:
        warnings.append(
            f"Augmenting {_few(graph, idle)} does nothing: augmentation changes only what the model sees. "
            "Augment a feature, or intervene instead."
        )
    dag = graph.digraph()
    unseen = [name for name in graph.with_role("feature") if name not in seen.gains]
    if unused := [name for name in unseen if not nx.descendants(dag, name).intersection(seen.gains)]:
        warnings.append(
            f"The model does not see {_few(graph, unused)}: nothing leads from there to the input."
        )
    return warnings


@dataclass(frozen=True)
class Independence:
    independent: bool
    answer: str


def independence(graph: Graph, first: str, second: str, given: Sequence[str] = ()) -> Independence:
    """Whether two nodes are d-separated given others, once the interventions are made."""
    nodes = [graph.node(name) for name in (first, second, *given)]
    if first == second or first in given or second in given:
        raise LabError("Choose two different nodes, and leave both out of those that are given.")
    given = [*given, *(name for name in graph.selected if name not in (first, second, *given))]
    dag = graph.influences(intervened=True)
    independent = nx.is_d_separator(dag, {first}, {second}, set(given))
    condition = f" given {listing(given)}" if given else ""
    if independent:
        answer = f"Yes: {first} and {second} are independent{condition}. No path between them is open."
    else:
        answer = f"No: {first} and {second} are dependent{condition}."
        for path in open_paths(dag, [first], [second], given, limit=1).paths:
            answer += f" The path {spell(dag, path)} is open."
    if hidden := [node.name for node in nodes[2:] if node.hidden]:
        answer += f" Real data could not be split by {listing(hidden)}, which nobody observes."
    return Independence(independent, answer)
