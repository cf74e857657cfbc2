"""A causal graph as a value: named nodes with roles, and arrows that never close a cycle."""

from collections import Counter
from collections.abc import Iterable
from typing import Annotated, Literal, Self

import networkx as nx
from pydantic import AfterValidator, Field, model_validator

from ..errors import LabError
from ..value import Value, omitted_by_default
from ..words import one_line

MAX_NODES = 100
MAX_NAME = 100
MAX_STRENGTH = 10.0
POSITION = "two numbers of at most a million, such as [200, 100]"
GRAPH_TEXTS = ("title", "note", "data")

Role = Literal["domain", "label", "confounder", "feature", "input", "other"]
Treatment = Literal["none", "fixed", "noise", "augmented"]
Mark = Literal["exposure", "outcome"]
Look = Literal["hue", "rotation", "position", "size", "exposure", "mirror", "blur", "noise"]

# Pages call these roles by other words, and give "other" no caption.
ROLE_CAPTIONS = {"domain": "site", "label": "class", "other": ""}
# Until some node has a mark, the nodes of this role stand in for it.
USUAL_ROLE: dict[Mark, Role] = {"exposure": "domain", "outcome": "label"}


def _name(text: str) -> str:
    name = one_line(text).strip()
    if not name:
        raise LabError("A node needs a name.")
    if len(name) > MAX_NAME:
        raise LabError(f"The name “{name[:20]}…” is too long: the limit is {MAX_NAME} characters.")
    return name


Name = Annotated[str, AfterValidator(_name)]
Caption = Annotated[str, Field(max_length=200), AfterValidator(one_line)]
Coordinate = Annotated[float, Field(ge=-1e6, le=1e6)]


class CycleError(LabError):
    """Arrows would form a cycle. `cycle` lists its nodes in order, with the first again at the end."""

    def __init__(self, cycle: list[str]) -> None:
        super().__init__(f"The arrows {' → '.join(cycle)} would form a cycle, and nothing can cause itself.")
        self.cycle = cycle


class Node(Value):
    name: Name
    role: Role = "other"
    hidden: bool = False
    treatment: Treatment = "none"
    # The "fixed" treatment sets every dimension of the node to this value.
    value: float = Field(default=0.0, ge=-1e6, le=1e6)
    description: Caption = ""
    shows: Look | None = None  # A feature stands for this look when the graph generates images.
    # This names the step of a recipe that changes the feature in real images.
    augmentation: Caption = omitted_by_default("")
    mark: Mark | None = omitted_by_default(None)
    # Only cases with one value of such a node come to be in the data, so it is always given.
    selected: bool = omitted_by_default(False)
    # The second coordinate grows downwards, as on a screen.
    position: tuple[Coordinate, Coordinate] | None = Field(default=None, description=POSITION)

    @property
    def intervened(self) -> bool:
        return self.treatment in ("fixed", "noise")

    @property
    def called(self) -> str:
        """The node as a sentence names it: its description, if it has one, and then its symbol."""
        return f"{self.description} ({self.name})" if self.description else self.name


class Edge(Value):
    source: Name
    target: Name
    strength: float = Field(default=1.0, ge=-MAX_STRENGTH, le=MAX_STRENGTH)

    @property
    def ends(self) -> tuple[str, str]:
        return self.source, self.target


class Graph(Value):
    """A directed acyclic graph. New fields need a default, so that older files keep opening."""

    version: Literal[1] = 1
    title: Caption = ""
    note: Annotated[str, Field(max_length=1000), AfterValidator(one_line)] = ""
    # This names the data set that the graph is about.
    data: Caption = omitted_by_default("")
    nodes: tuple[Node, ...] = ()
    edges: tuple[Edge, ...] = ()

    @model_validator(mode="after")
    def _check(self) -> Self:
        check_size(len(self.nodes))
        names = Counter(self.names)
        for name, count in names.items():
            if count > 1:
                raise LabError(f"There is already a node named {name}.")
        for (source, target), count in Counter(edge.ends for edge in self.edges).items():
            for end in (source, target):
                if end not in names:
                    raise LabError(f"The arrow {source} → {target} names {end}, which is not a node.")
            if count > 1:
                raise LabError(f"There is already an arrow {source} → {target}.")
        check_acyclic(edge.ends for edge in self.edges)
        return self

    @property
    def names(self) -> list[str]:
        return [node.name for node in self.nodes]

    @property
    def hidden(self) -> list[str]:
        return [node.name for node in self.nodes if node.hidden]

    @property
    def selected(self) -> list[str]:
        return [node.name for node in self.nodes if node.selected]

    def node(self, name: str) -> Node:
        for node in self.nodes:
            if node.name == name:
                return node
        raise LabError(f"The graph has no node named {name}.")

    def with_role(self, role: Role) -> list[str]:
        return [node.name for node in self.nodes if node.role == role]

    def marked(self, mark: Mark) -> list[str]:
        """The exposures or the outcomes."""
        return [node.name for node in self.nodes if node.mark == mark] or [
            node.name for node in self.nodes if node.role == USUAL_ROLE[mark] and not node.mark
        ]

    def digraph(self) -> "nx.DiGraph[str]":
        """The graph for NetworkX, with every arrow that is drawn."""
        dag: nx.DiGraph[str] = nx.DiGraph()
        dag.add_nodes_from(self.names)
        dag.add_edges_from((*edge.ends, {"strength": edge.strength}) for edge in self.edges)
        return dag

    def influences(self, *, intervened: bool) -> "nx.DiGraph[str]":
        """The arrows along which variation flows, before or after the interventions.

        An intervention cuts the arrows into its node. A fixed node is a constant, so nothing
        varies along the arrows out of it either. Augmentation cuts nothing: it changes the copy
        that the model sees, and the world stays as it was.
        """
        dag = self.digraph()
        dag.remove_edges_from(edge.ends for edge in self.edges if edge.strength == 0)
        for node in self.nodes:
            if intervened and node.intervened:
                dag.remove_edges_from(list(dag.in_edges(node.name)))
                if node.treatment == "fixed":
                    dag.remove_edges_from(list(dag.out_edges(node.name)))
        return dag


def check_size(nodes: int) -> None:
    if nodes > MAX_NODES:
        raise LabError(f"A graph can have at most {MAX_NODES} nodes.")


def check_acyclic(arrows: Iterable[tuple[str, str]]) -> None:
    dag = nx.DiGraph(list(arrows))
    if nx.is_directed_acyclic_graph(dag):
        return
    # Any arrow inside a strongly connected group lies on a cycle; find_cycle is slow on dense graphs.
    group = {
        name: number for number, names in enumerate(nx.strongly_connected_components(dag)) for name in names
    }
    source, target = next(ends for ends in dag.edges if group[ends[0]] == group[ends[1]])
    raise CycleError([source, *nx.shortest_path(dag, target, source)])
