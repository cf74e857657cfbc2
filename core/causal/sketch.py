"""A graph while its text is being read. It remembers lines, so that every refusal can name one."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count, pairwise
from typing import Any

from ..errors import LabError
from ..words import listing
from . import layout
from .graph import CycleError, Edge, Graph, Node, check_acyclic, check_size

# Repeated arrows count too, because an arrow between two groups stands for one between every pair.
MAX_ARROWS = 20_000


@contextmanager
def on_line(line: int) -> Iterator[None]:
    try:
        yield
    except LabError as error:
        raise LabError(f"Line {line}: {error}") from None


class Sketch:
    def __init__(self) -> None:
        self.nodes: dict[str, Node] = {}
        # DAGitty marks these nodes as adjusted.
        self.adjusted: list[str] = []
        self._points: dict[str, layout.Point] = {}
        self._edges: dict[tuple[str, str], tuple[Edge, int]] = {}
        self._two_headed: dict[tuple[str, ...], int] = {}
        self._arrows_read = 0

    def node(self, text: str) -> str:
        """Adds the node if it is new, and gives its name."""
        node = Node.checked(name=text)
        self.nodes.setdefault(node.name, node)
        check_size(len(self.nodes))
        return node.name

    def change(self, name: str, **fields: Any) -> None:
        self.nodes[name] = self.nodes[name].but(**fields)

    def place(self, name: str, position: str, *, grows_upwards: bool = False) -> None:
        try:
            x, y = map(float, position.split(","))
        except ValueError:
            x = y = math.nan
        if not abs(x) + abs(y) < 1e12:
            raise LabError(f"The position of {name} must be two numbers, such as 0.5,-1.2.")
        self._points[name] = x, -y if grows_upwards else y

    def arrow(self, source: str, target: str, line: int, strength: str = "1") -> None:
        self._count(source, target)
        edge = Edge.checked(source=source, target=target, strength=strength)
        self._edges.setdefault(edge.ends, (edge, line))

    def two_headed_arrow(self, first: str, second: str, line: int) -> None:
        self._count(first, second)
        self._two_headed.setdefault(tuple(sorted((first, second))), line)

    def graph(self, title: str = "", note: str = "", data: str = "") -> Graph:
        try:
            check_acyclic(self._edges)
        except CycleError as error:
            with on_line(max(self._edges[ends][1] for ends in pairwise(error.cycle))):
                raise
        for pair, line in self._two_headed.items():
            with on_line(line):
                self._common_cause(pair)
        if self.adjusted:
            names = listing(dict.fromkeys(self.adjusted))[:600]
            unused = f"DAGitty’s mark “adjusted” is not used here. It was on {names}."
            note = f"{unused} {note}"[:1000]
        at = layout.stretched(self._points)
        return Graph.checked(
            title=title,
            note=note,
            data=data,
            nodes=[node.but(position=at.get(name)) for name, node in self.nodes.items()],
            edges=[edge for edge, _ in self._edges.values()],
        )

    def _count(self, first: str, second: str) -> None:
        self._arrows_read += 1
        if self._arrows_read > MAX_ARROWS:
            raise LabError(f"The text lists more than {MAX_ARROWS:,} arrows.")
        if first == second:
            raise CycleError([first, first])

    def _common_cause(self, pair: tuple[str, ...]) -> None:
        name = self.node(next(f"U{number}" for number in count(1) if f"U{number}" not in self.nodes))
        self.change(name, role="confounder", hidden=True, description="common cause")
        self._edges |= {(name, end): (Edge(source=name, target=end), 0) for end in pair}
        if all(end in self._points for end in pair):
            first, second = (self._points[end] for end in pair)
            self._points[name] = layout.beside(first, second, self._points.values())
