"""What to adjust for to measure an exposure's effect on an outcome, and what else a graph implies."""

from collections import deque
from collections.abc import Collection, Iterator
from itertools import combinations, islice
from typing import NamedTuple

import networkx as nx

from ..words import listing
from .open_paths import Listing, open_paths

MAX_SETS = 50
MAX_INDEPENDENCES = 200


class Implied(NamedTuple):
    """Two nodes that the graph makes independent, given others of which none is needless."""

    first: str
    second: str
    given: list[str]

    def __str__(self) -> str:
        condition = f" given {listing(self.given)}" if self.given else ""
        return f"{self.first} and {self.second} are independent{condition}"


def on_causal_paths(
    dag: "nx.DiGraph[str]", exposures: Collection[str], outcomes: Collection[str]
) -> set[str]:
    """The nodes that lie on a causal path from an exposure to an outcome, without the exposures."""
    onwards = _without_arrows_into(dag, exposures)
    caused = {name for exposure in exposures for name in nx.descendants(onwards, exposure)}
    return caused & {*outcomes, *(name for outcome in outcomes for name in nx.ancestors(onwards, outcome))}


def _without_arrows_into(dag: "nx.DiGraph[str]", names: Collection[str]) -> "nx.DiGraph[str]":
    cut = dag.copy()
    cut.remove_edges_from(list(dag.in_edges(names)))
    return cut


def back_door_graph(
    dag: "nx.DiGraph[str]", exposures: Collection[str], outcomes: Collection[str]
) -> "tuple[nx.DiGraph[str], set[str]]":
    """The graph without the first arrow of each causal path, and the nodes that must not be adjusted for.

    A set that avoids those nodes is an adjustment set exactly if it d-separates the exposures from the
    outcomes in that graph. This is the adjustment criterion, which extends Pearl's back-door criterion.
    """
    onwards, mediating = _without_arrows_into(dag, exposures), on_causal_paths(dag, exposures, outcomes)
    forbidden = {name for layer in nx.bfs_layers(onwards, list(mediating)) for name in layer}
    back_doors = dag.copy()
    back_doors.remove_edges_from([ends for ends in dag.out_edges(exposures) if ends[1] in mediating])
    return back_doors, forbidden


def is_adjustment_set(
    dag: "nx.DiGraph[str]", exposures: Collection[str], outcomes: Collection[str], given: Collection[str]
) -> bool:
    back_doors, forbidden = back_door_graph(dag, exposures, outcomes)
    return not forbidden.union(exposures, outcomes).intersection(given) and nx.is_d_separator(
        back_doors, set(exposures), set(outcomes), set(given)
    )


def adjustment_sets(
    dag: "nx.DiGraph[str]",
    exposures: Collection[str],
    outcomes: Collection[str],
    hidden: Collection[str] = (),
    limit: int = MAX_SETS,
    selected: Collection[str] = (),
) -> list[list[str]]:
    """The minimal adjustment sets, smallest first: `[[]]` if none is needed, and `[]` if none will do.

    The `selected` nodes are adjusted for whether one likes it or not, and are not listed.
    """
    back_doors, forbidden = back_door_graph(dag, exposures, outcomes)
    if forbidden.union(exposures, outcomes).intersection(selected):
        return []
    allowed = set(dag) - forbidden - {*hidden, *exposures, *outcomes, *selected}
    found = islice(
        _minimal_separators(back_doors, set(exposures), set(outcomes), allowed, set(selected)), limit
    )
    return sorted((sorted(names) for names in found), key=lambda names: (len(names), names))


def _minimal_separators(
    dag: "nx.DiGraph[str]", first: set[str], second: set[str], allowed: set[str], given: set[str]
) -> Iterator[frozenset[str]]:
    """Every minimal d-separator. NetworkX has a function to find one, but none to list them.

    Minimal d-separators are the minimal separators of the moral graph of the ancestors. Each of those is
    reached from the one nearest to `first` by moving its nodes to that side, so every step is polynomial.
    """
    ends = first | second | given
    moral = nx.moral_graph(dag.subgraph(ends.union(*(nx.ancestors(dag, name) for name in ends))))
    moral.remove_nodes_from(given)

    def reached(start: set[str], avoiding: Collection[str]) -> set[str]:
        rest = nx.restricted_view(moral, avoiding, ())
        return {name for layer in nx.bfs_layers(rest, list(start)) for name in layer}

    def nearest(side: set[str]) -> frozenset[str] | None:
        side = reached(side, allowed - side)
        if side & second:
            return None
        return frozenset(nx.node_boundary(moral, reached(second, nx.node_boundary(moral, side))))

    if (start := nearest(first)) is None:
        return
    seen, queue = {start}, deque([start])
    yield start
    while queue:
        separator = queue.popleft()
        side = reached(first, separator)
        for name in sorted(separator):
            if (moved := nearest(side | {name})) is not None and moved not in seen:
                seen.add(moved)
                queue.append(moved)
                yield moved


def biasing_paths(
    dag: "nx.DiGraph[str]",
    exposures: Collection[str],
    outcomes: Collection[str],
    given: Collection[str] = (),
) -> Listing:
    """The open paths from an exposure to an outcome that are not causal, shortest first."""
    return open_paths(dag, list(exposures), outcomes, given, only_biasing=True)


def implied_independences(
    dag: "nx.DiGraph[str]",
    hidden: Collection[str] = (),
    limit: int = MAX_INDEPENDENCES,
    selected: Collection[str] = (),
) -> list[Implied]:
    """One statement for each pair of observed nodes that some observed nodes make independent."""
    observed = [name for name in dag if name not in hidden and name not in selected]
    allowed = {*observed, *selected}

    def statements() -> Iterator[Implied]:
        for first, second in combinations(observed, 2):
            if not dag.has_edge(first, second) and not dag.has_edge(second, first):
                given = nx.find_minimal_d_separator(
                    dag, first, second, included=set(selected), restricted=allowed
                )
                if given is not None:
                    yield Implied(first, second, sorted(given))

    return list(islice(statements(), limit))
