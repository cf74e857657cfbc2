"""What to adjust for to measure an exposure's effect on an outcome, and what else a graph implies."""

from collections import deque
from collections.abc import Collection, Iterator, Sequence
from itertools import combinations, islice
from typing import NamedTuple

import networkx as nx

from ..words import listing
from .open_paths import Listing, Path, open_paths, reached

MAX_SETS = 50
MAX_INDEPENDENCES = 200


class Adjustment:
    """The adjustment criterion, which extends Pearl's back-door criterion.

    A set of nodes will do exactly if it holds no `forbidden` one, and d-separates the exposures from the
    outcomes once the first arrow of each causal path is removed. The `selected` nodes are always adjusted
    for, whether one likes it or not.
    """

    def __init__(
        self,
        dag: "nx.DiGraph[str]",
        exposures: Sequence[str],
        outcomes: Sequence[str],
        selected: Collection[str] = (),
    ) -> None:
        self.dag, self.exposures, self.outcomes, self.selected = dag, exposures, outcomes, set(selected)
        onwards = dag.copy()
        onwards.remove_edges_from(dag.in_edges(exposures))
        on_paths = reached(onwards, exposures) & reached(onwards.reverse(copy=False), outcomes)
        self.causal_arrows: list[Path] = [ends for ends in onwards.edges if on_paths.issuperset(ends)]
        self.forbidden = reached(onwards, on_paths.difference(exposures))
        self._barred = self.forbidden.union(exposures, outcomes)
        self._back_doors = dag.copy()
        self._back_doors.remove_edges_from(ends for ends in onwards.edges(exposures) if ends[1] in on_paths)

    def will_do(self, given: Collection[str]) -> bool:
        known = self.selected.union(given)
        return self._barred.isdisjoint(known) and nx.is_d_separator(
            self._back_doors, set(self.exposures), set(self.outcomes), known
        )

    def biasing_paths(self, given: Collection[str] = ()) -> Listing:
        """The open paths from an exposure to an outcome that are not causal, shortest first."""
        known = self.selected.union(given)
        return open_paths(self.dag, self.exposures, self.outcomes, known, only_biasing=True)

    def minimal_sets(self, hidden: Collection[str] = (), limit: int = MAX_SETS) -> list[list[str]]:
        """Gives the smallest first, with `[[]]` if none is needed, and `[]` if none will do."""
        if self._barred & self.selected:
            return []
        found = islice(self._separators(set(self.dag).difference(self._barred, hidden, self.selected)), limit)
        return sorted(map(sorted, found), key=lambda names: (len(names), names))

    def _separators(self, allowed: set[str]) -> Iterator[frozenset[str]]:
        """Every minimal d-separator. NetworkX has a function to find one, but none to list them.

        Minimal d-separators are the minimal separators of the moral graph of the ancestors. Each is reached
        from the one nearest to the exposures by moving its nodes to that side, so every step is polynomial.
        """
        first, second, dag = set(self.exposures), set(self.outcomes), self._back_doors
        moral = nx.moral_graph(dag.subgraph(reached(dag.reverse(copy=False), first | second | self.selected)))
        moral.remove_nodes_from(self.selected)

        def side_of(start: set[str], avoiding: Collection[str]) -> set[str]:
            return reached(nx.restricted_view(moral, avoiding, ()), start)

        def nearest(side: set[str]) -> frozenset[str] | None:
            side = side_of(side, allowed - side)
            if side & second:
                return None
            return frozenset(nx.node_boundary(moral, side_of(second, nx.node_boundary(moral, side))))

        if (start := nearest(first)) is None:
            return
        seen, queue = {start}, deque([start])
        yield start
        while queue:
            separator = queue.popleft()
            side = side_of(first, separator)
            for name in sorted(separator):
                if (moved := nearest(side | {name})) is not None and moved not in seen:
                    seen.add(moved)
                    queue.append(moved)
                    yield moved


class Implied(NamedTuple):
    """Two nodes that the graph makes independent, given others of which none is needless."""

    first: str
    second: str
    given: list[str]

    def __str__(self) -> str:
        condition = f" given {listing(self.given)}" if self.given else ""
        return f"{self.first} and {self.second} are independent{condition}"


def implied_independences(
    dag: "nx.DiGraph[str]", hidden: Collection[str] = (), selected: Collection[str] = ()
) -> list[Implied]:
    """One statement for each pair of observed nodes that some observed nodes make independent."""
    observed = [name for name in dag if name not in hidden and name not in selected]
    allowed, found = {*observed, *selected}, list[Implied]()
    for first, second in combinations(observed, 2):
        if len(found) < MAX_INDEPENDENCES and second not in nx.all_neighbors(dag, first):
            given = nx.find_minimal_d_separator(dag, first, second, included={*selected}, restricted=allowed)
            if given is not None:
                found.append(Implied(first, second, sorted(given)))
    return found
