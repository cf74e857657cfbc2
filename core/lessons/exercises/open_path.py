"""Is this path open?"""

from collections.abc import Collection, Iterator

import networkx as nx

from ...causal.graph import Graph
from ...causal.open_paths import spell
from ...causal.pictures import Highlight
from ...words import listing
from .exercise import LETTERS, Drawing, Exercise, Marking, random_questions


class OpenPath(Exercise):
    title = "Is this path open?"
    summary = "Follow a path through chains, forks and colliders."

    def __init__(self, seed: int) -> None:
        super().__init__(seed)
        self.choices = {"open": "Open", "blocked": "Blocked"}
        # The answer is drawn first, because most random paths are blocked.
        is_open = self.rng.random() < 0.5
        for graph, first, last in random_questions(self.rng):
            self._draw(graph, first, last)
            if self.path and all(passes for passes, _ in self._stops()) == is_open:
                break
        held = f"We hold {listing(self.given)} still." if self.given else "We hold nothing still."
        self.text = f"A path is open if it passes every chain, fork and collider on its way. {held}"
        self.question = f"Is the path {spell(self.dag, self.path)} open?"
        self._tags = dict.fromkeys(self.given, "held still")
        marks = Highlight(ringed=self.path, tags=self._tags)
        self.drawing = Drawing(self.graph, marks, "The nodes of the path have a ring.")

    def _draw(self, graph: Graph, first: str, last: str) -> None:
        self.graph, self.dag = graph, graph.digraph()
        paths = sorted(nx.all_simple_paths(self.dag.to_undirected(), first, last, cutoff=4))
        self.path = tuple(self.rng.choice([path for path in paths if len(path) > 3] or [[]]))
        others = [name for name in LETTERS if name not in (first, last)]
        self.given = sorted(self.rng.sample(others, self.rng.choice([0, 1, 1, 2])))

    def _stops(self) -> Iterator[tuple[bool, str]]:
        """For each node within the path, whether the path passes it, and why."""
        for before, name, after in zip(self.path, self.path[1:], self.path[2:], strict=False):
            arrivals = self.dag.has_edge(before, name) + self.dag.has_edge(after, name)
            shape = f"{name} is {('a fork', 'in a chain', 'a collider')[arrivals]}"
            effects = [one for one in self.given if one in nx.descendants(self.dag, name)]
            if arrivals < 2 and name in self.given:
                yield False, f"{shape} and is held still, which blocks it."
            elif arrivals < 2:
                yield True, f"{shape} and is left free."
            elif name in self.given:
                yield True, f"{shape} and is held still, which opens it."
            elif effects:
                yield True, f"{shape}, and holding its effect {effects[0]} still opens it."
            else:
                yield False, f"{shape}, which blocks it: neither {name} nor any effect of it is held still."

    def mark(self, chosen: Collection[str]) -> Marking:
        passed, reasons = zip(*self._stops(), strict=True)
        if all(passed):
            drawn = Drawing(self.graph, Highlight([self.path], tags=self._tags), "The open path is coloured.")
            return Marking("open" in chosen, " ".join(["The path is open.", *reasons]), drawn)
        blocks = [name for name, passes in zip(self.path[1:-1], passed, strict=True) if not passes]
        why = " ".join(reason for passes, reason in self._stops() if not passes)
        marks = Highlight([], [self.path], blocks, self._tags)
        drawn = Drawing(self.graph, marks, "The path is coloured, and what blocks it has a ring.")
        return Marking("blocked" in chosen, f"The path is blocked. {why}", drawn)
