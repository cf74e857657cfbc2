"""A graph while its text is being read. It remembers lines, so that every refusal can name one."""

import math
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from itertools import count, pairwise
from typing import Any

from ..errors import LabError
from ..mistakes import short
from ..words import listing
from . import layout
from .graph import USUAL_ROLE, CycleError, Edge, Graph, Node, check_acyclic, check_size

# An attribute that is written without a value has None.
Attributes = Mapping[str, str | None]

# Repeated arrows count too, because an arrow between two groups stands for one between every pair.
MAX_ARROWS = 20_000
# DAGitty has several words for each of its marks.
FLAGS = {
    **dict.fromkeys(("exposure", "e", "source"), "exposure"),
    **dict.fromkeys(("outcome", "o", "target"), "outcome"),
    **dict.fromkeys(("latent", "l", "unobserved", "u"), "hidden"),
    **dict.fromkeys(("adjusted", "a"), "adjusted"),
    **dict.fromkeys(("selected", "s"), "selected"),
}
# These fields of a node are written as attributes of the same name.
FIELDS = ("role", "treatment", "value", "shows", "augmentation")


@contextmanager
def on_line(line: int) -> Iterator[None]:
    try:
        yield
    except LabError as error:
        raise LabError(f"Line {line}: {error}") from None


class Sketch:
    def __init__(self) -> None:
        self.is_dot = False
        self.nodes: dict[str, Node] = {}
        self._adjusted: list[str] = []
        self._points: dict[str, layout.Point] = {}
        self._edges: dict[tuple[str, str], tuple[Edge, int]] = {}
        self._two_headed: dict[tuple[str, ...], int] = {}
        self._arrows_read = 0

    def node(self, text: str, attributes: Attributes) -> str:
        """Adds the node with these attributes if it is new, and gives its name."""
        node = Node.checked(name=text)
        if node.name not in self.nodes:
            self.nodes[node.name] = node
            check_size(len(self.nodes))
            self.describe(node.name, attributes)
        return node.name

    def describe(self, name: str, attributes: Attributes) -> None:
        """An exposure becomes the domain and an outcome the label, unless the node is given a role as well.

        An unknown attribute with a value is about drawing, such as a colour, and is passed over.
        """
        flags = set()
        for key, value in attributes.items():
            if key in FLAGS and value in (None, "1", "true", "yes"):
                flags.add(FLAGS[key])
            elif value is None or (key in FLAGS and not self.is_dot):
                raise LabError(
                    f"Cannot tell what “{short(key)}” says of {name}. A node can be marked exposure, "
                    "outcome, latent, adjusted or selected, with no value."
                )
        if flags.issuperset(USUAL_ROLE):
            raise LabError(f"{name} cannot be both the exposure and the outcome.")
        fields: dict[str, Any] = {key: attributes[key] for key in FIELDS if key in attributes}
        fields |= dict.fromkeys(flags & {"hidden", "selected"}, True)
        for mark, role in USUAL_ROLE.items():
            if mark in flags:
                fields |= {"mark": mark} if "role" in fields else {"role": role}
        if (label := attributes.get("label")) is not None and not (self.is_dot and label in (name, "\\N")):
            fields["description"] = re.sub(r"\\[nlr]", " ", label) if self.is_dot else label
        self.nodes[name] = self.nodes[name].but(**fields)
        if "adjusted" in flags:
            self._adjusted.append(name)
        if (position := attributes.get("pos")) is not None:
            self._place(name, position.removesuffix("!"))

    def _place(self, name: str, position: str) -> None:
        try:
            x, y = map(float, position.split(","))
        except ValueError:
            x = y = math.nan
        if not abs(x) + abs(y) < 1e12:
            raise LabError(f"The position of {name} must be two numbers, such as 0.5,-1.2.")
        # DOT's second coordinate grows upwards.
        self._points[name] = x, -y if self.is_dot else y

    def arrow(self, left: str, sign: str, right: str, line: int, strength: str = "1") -> None:
        """The sign is "->", "<-" or "<->"."""
        self._arrows_read += 1
        if self._arrows_read > MAX_ARROWS:
            raise LabError(f"The text lists more than {MAX_ARROWS:,} arrows.")
        if left == right:
            raise CycleError([left, left])
        if sign == "<->":
            self._two_headed.setdefault(tuple(sorted((left, right))), line)
        else:
            source, target = (left, right) if sign == "->" else (right, left)
            edge = Edge.checked(source=source, target=target, strength=strength)
            self._edges.setdefault(edge.ends, (edge, line))

    def graph(self, title: str = "", note: str = "", data: str = "") -> Graph:
        try:
            check_acyclic(self._edges)
        except CycleError as error:
            with on_line(max(self._edges[ends][1] for ends in pairwise(error.cycle))):
                raise
        for pair, line in self._two_headed.items():
            with on_line(line):
                self._common_cause(pair)
        if names := listing(dict.fromkeys(self._adjusted))[:600]:
            note = f"DAGitty’s mark “adjusted” is not used here. It was on {names}. {note}"[:1000]
        at = layout.stretched(self._points)
        nodes = [node.but(position=at.get(name)) for name, node in self.nodes.items()]
        edges = [edge for edge, _ in self._edges.values()]
        return Graph.checked(title=title, note=note, data=data, nodes=nodes, edges=edges)

    def _common_cause(self, pair: tuple[str, ...]) -> None:
        name = next(f"U{number}" for number in count(1) if f"U{number}" not in self.nodes)
        self.node(name, {"role": "confounder", "latent": None, "label": "common cause"})
        self._edges |= {(name, end): (Edge(source=name, target=end), 0) for end in pair}
        if all(end in self._points for end in pair):
            first, second = (self._points[end] for end in pair)
            self._points[name] = layout.beside(first, second, self._points.values())
